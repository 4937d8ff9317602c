// Launching a user's kernel: its arguments, its shape and its shared memory.
#include <map>
#include <random>

#include "tests/support/devices.hpp"
#include "tests/support/portable_kernels.hpp"

namespace triptych::testing {
namespace {

using ::testing::ElementsAre;
using Floats = std::vector<float>;

constexpr const char* common_source = R"(
typedef struct { float x, y; int id; } Particle;
typedef float real;

KERNEL void scale(float factor, GLOBAL const float* in, GLOBAL float* out, int n) {
  FOR_EACH(i, n) out[i] = factor * in[i];
}
KERNEL void push(GLOBAL Particle* particles, Particle by, int n) {
  FOR_EACH(i, n) { particles[i].x += by.x; particles[i].y += by.y; particles[i].id += by.id; }
}
KERNEL void widen(GLOBAL long* out, char c, unsigned char b, short s, unsigned int u, long l) {
  FOR_EACH(i, 1) { out[0] = c; out[1] = b; out[2] = s; out[3] = u; out[4] = l; }
}
KERNEL void brighten(GLOBAL const unsigned char* in, GLOBAL unsigned int* out, int n) {
  FOR_EACH(i, n) out[i] = in[i] * 16777216u;
}
struct Incomplete;
KERNEL void rows(GLOBAL real out[][2], GLOBAL struct Incomplete* unused) {}
KERNEL void fill(GLOBAL real* out, real value) {
  FOR_EACH(i, 1) if (out) out[0] = value;
}
)";

constexpr const char* cuda_blocks = R"(
__global__ void reverse(int* data) {
  extern __shared__ int stage[];
  stage[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = stage[blockDim.x - 1 - threadIdx.x];
}
extern "C" __global__ void number(int* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  out[(z * 6 + y) * 8 + x] = 100 * z + 10 * y + x;
}
__global__ void __launch_bounds__(32) narrow(float4* data) {
  __shared__ float4 stage[32];
  stage[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = stage[31 - threadIdx.x];
}
)";

constexpr const char* opencl_blocks = R"(
kernel void reverse(global int* data, local int* stage) {
  stage[get_local_id(0)] = data[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_local_id(0)] = stage[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void number(global int* out) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  out[(z * 6 + y) * 8 + x] = 100 * z + 10 * y + x;
}
kernel __attribute__((reqd_work_group_size(32, 1, 1))) void narrow(global float4* data) {
  local float4 stage[32];
  stage[get_local_id(0)] = data[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_local_id(0)] = stage[31 - get_local_id(0)];
}
)";

struct Particle {
  float x, y;
  int id;
  bool operator==(const Particle&) const = default;
};

class Launching : public DeviceTest {
 protected:
  static Kernel kernel(const char* name) {
    static std::map<std::string, Module> modules;
    if (!modules.contains(GetParam())) {
      const Language language = compute().device().language;
      std::string source = common_source;
      if (language != Language::cpp)
        source += language == Language::cuda ? cuda_blocks : opencl_blocks;
      modules[GetParam()] = compute().compile(source, portable(compute()));
    }
    return modules[GetParam()].kernel(name);
  }

  template <class... Arguments>
  static void expect_refused(const std::string& words, const char* name, const Launch& shape,
                             const Arguments&... arguments) {
    expect_error(ErrorCode::invalid_argument, words,
                 [&] { compute().launch(kernel(name), shape, arguments...); });
  }
};

TEST_P(Launching, RunsBetweenTheLibrarysOperations) {
  const auto x = compute().upload(Floats{1, 2, 3}), y = compute().allocate<float>(3);
  compute().add(x, x, y);
  compute().launch(kernel("scale"), {.grid = {std::size_t{1}}, .block = {32}}, 0.25F, y, y,
                   y.size());
  EXPECT_EQ(compute().sum(y), 3.0F);
}

TEST_P(Launching, TakesStructsAndArraysOfThem) {
  const auto particles = compute().upload(std::vector<Particle>{{1, 2, 3}, {4, 5, 6}});
  compute().launch(kernel("push"), over(2), particles, Particle{0.5F, -1, 10}, 2);
  EXPECT_THAT(compute().download(particles),
              ElementsAre(Particle{1.5F, 1, 13}, Particle{4.5F, 4, 16}));
  EXPECT_THAT(compute().download(particles.view(1, 1)), ElementsAre(Particle{4.5F, 4, 16}));

  struct Shorter {
    float x, y;
  };
  expect_refused("that has 12 bytes", "push", over(2), particles, Shorter{}, 2);
  expect_refused("points to has 12 bytes", "push", over(2), compute().allocate<Shorter>(3),
                 Particle{}, 2);
}

TEST_P(Launching, TakesBytesAndUnsignedWords) {
  const auto bytes = compute().upload(std::vector<std::uint8_t>{1, 255});
  const auto words = compute().allocate<std::uint32_t>(2);
  compute().launch(kernel("brighten"), over(2), bytes, words, 2);
  EXPECT_THAT(compute().download(words), ElementsAre(0x01000000U, 0xff000000U));
}

TEST_P(Launching, ConvertsAnIntegerExactlyWhenItFits) {
  const auto out = compute().allocate<std::int64_t>(5);
  constexpr std::array<std::pair<std::int64_t, std::int64_t>, 5> ranges{
      {{-128, 127}, {0, 255}, {INT16_MIN, INT16_MAX}, {0, UINT32_MAX}, {INT64_MIN, INT64_MAX}}};
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  for (int round = 0; round < 200; ++round) {
    std::vector<std::int64_t> values(5);
    const std::size_t varied = random() % values.size();
    const auto near_a_power = static_cast<std::int64_t>((1ULL << random() % 40) + random() % 3) - 1;
    values[varied] = random() % 2 == 0 ? near_a_power : -near_a_power;
    const auto launch = [&] {
      compute().launch(kernel("widen"), over(1), out, values[0], values[1], values[2], values[3],
                       values[4]);
    };
    if (values[varied] < ranges.at(varied).first || values[varied] > ranges.at(varied).second) {
      expect_error(ErrorCode::invalid_argument, "argument " + std::to_string(varied + 2), launch);
      continue;
    }
    launch();
    ASSERT_EQ(compute().download(out), values);
  }
  expect_refused("cannot hold it", "widen", over(1), out, 0, 0, 0, 0, UINT64_MAX);
}

TEST_P(Launching, SaysWhichArgumentIsWrongAndStaysUsable) {
  const auto x = compute().upload(Floats{4});
  const auto other = open(GetParam());
  expect_refused("takes 4 argument(s), but got 3", "scale", over(1), 1.0F, x, x);
  expect_refused("takes 4 argument(s), but got 5", "scale", over(1), 1.0F, x, x, 1, 1);
  expect_refused("argument 1 of scale(", "scale", over(1), x, 1.0F, x, 1);
  expect_refused("is the double 0.1", "scale", over(1), 0.1, x, x, 1);
  expect_refused("pass a float", "scale", over(1), 2, x, x, 1);
  expect_refused("pass an integer", "scale", over(1), 1.0F, x, x, 1.0F);
  expect_refused("pass a view", "scale", over(1), 1.0F, 0, x, 1);
  expect_refused("a view of i32", "scale", over(1), 1.0F, compute().allocate<int>(1), x, 1);
  expect_refused("a view of f64", "scale", over(1), 1.0F, compute().allocate<double>(1), x, 1);
  expect_refused("never allocated", "scale", over(1), 1.0F, x, View<float>(), 1);
  expect_refused("another Compute, on " + GetParam(), "scale", over(1), 1.0F, x,
                 other->allocate<float>(1), 1);
  expect_error(ErrorCode::invalid_argument, "compiled by another Compute",
               [&] { other->launch(kernel("fill"), over(1), nullptr, 1.0F); });
  expect_error(ErrorCode::invalid_argument, "Kernel is empty",
               [&] { compute().launch(Kernel(), {}); });
  compute().launch(kernel("scale"), over(1), 0.5F, x, x, 1);
  EXPECT_THAT(compute().download(x), ElementsAre(2));
}

TEST_P(Launching, SeesThroughATypedef) {
  const auto out = compute().allocate<float>(1);
  expect_refused("pass a float", "fill", over(1), out, 1);
  expect_refused("a view of f64", "rows", over(1), compute().allocate<double>(2), nullptr);
  expect_refused("a view of i32", "fill", over(1), compute().allocate<int>(1), 1.0F);
  compute().launch(kernel("fill"), over(1), nullptr, 1.0F);
  compute().launch(kernel("fill"), over(1), out, 7.0F);
  EXPECT_THAT(compute().download(out), ElementsAre(7));
}

TEST_P(Launching, RefusesShapesThatAGpuCannotRun) {
  const auto x = compute().allocate<float>(1);
  expect_refused("is 2048 threads", "fill", {.block = {64, 32}}, x, 1.0F);
  expect_refused("at least 1", "fill", {.block = 0}, x, 1.0F);
  expect_refused("the grid is -1x1x1", "fill", {.grid = -1}, x, 1.0F);
  expect_refused("keep its extents within", "fill", {.grid = {(1LL << 32) + 1}}, x, 1.0F);
  expect_refused("keep its extents within", "fill", {.grid = {1, 65536}}, x, 1.0F);
}

TEST_P(Launching, DoesNothingOverAnEmptyArray) {
  const auto x = compute().upload(Floats{3}), none = compute().allocate<float>(0);
  compute().launch(kernel("fill"), over(0), x, 1.0F);
  compute().launch(kernel("scale"), over(1), 1.0F, none, none, 0);
  EXPECT_THAT(compute().download(x), ElementsAre(3));
}

TEST_P(Launching, GivesAViewWithAnOffsetAsAPointerOrSaysWhyNot) {
  const std::size_t aligned = std::max<std::size_t>(2, compute().device().view_alignment / 4);
  const auto x = compute().upload(Floats(3 * aligned, 1));
  compute().launch(kernel("scale"), over(2), 5.0F, x.view(aligned, 2), x.view(2 * aligned, 2), 2);
  Floats expected(3 * aligned, 1);
  expected[2 * aligned] = expected[2 * aligned + 1] = 5;
  if (compute().device().view_alignment > 4) {
    expect_refused("starts 4 bytes into its buffer", "fill", over(1), x.view(1, 1), 9.0F);
  } else {
    compute().launch(kernel("fill"), over(1), x.view(1, 1), 9.0F);
    expected[1] = 9;
  }
  EXPECT_EQ(compute().download(x), expected);
}

TRIPTYCH_ON_EVERY_DEVICE(Launching);

class LaunchingBlocks : public Launching {};

TEST_P(LaunchingBlocks, CountsTheGridInBlocksOnThreeAxes) {
  const auto out = compute().allocate<int>({4, 6, 8});
  compute().launch(kernel("number"), {.grid = {2, 3, 2}, .block = {4, 2, 2}}, out);
  const std::vector<int> numbers = compute().download(out);
  for (int i = 0; i < 4 * 6 * 8; ++i) ASSERT_EQ(numbers[i], i / 48 * 100 + i / 8 % 6 * 10 + i % 8);
}

TEST_P(LaunchingBlocks, GivesAllTheSharedMemoryThatTheDeviceHasAndNoMore) {
  const auto data = compute().upload(std::vector{1, 2, 3, 4});
  const std::size_t most =
      compute().device().max_shared_bytes - kernel("reverse").info().shared_bytes;
  expect_refused("ask for less", "reverse", {.block = 4, .shared_bytes = most + 1}, data);
  compute().launch(kernel("reverse"), {.block = 4, .shared_bytes = most / 16 * 16}, data);
  EXPECT_THAT(compute().download(data), ElementsAre(4, 3, 2, 1));
  if (compute().device().language == Language::opencl) {
    expect_refused("takes LocalMemory", "reverse", {.block = 4}, data);
    compute().launch(kernel("reverse"), {.block = 4}, data, LocalMemory{16});
    EXPECT_THAT(compute().download(data), ElementsAre(1, 2, 3, 4));
  }
}

TEST_P(LaunchingBlocks, KnowsWhatAKernelNeeds) {
  const Kernel bounded = kernel("narrow");
  const KernelInfo& narrow = bounded.info();
  EXPECT_EQ(narrow.max_block_threads, 32U);
  EXPECT_THAT(narrow.parameters, ElementsAre("float4*"));
  // NVIDIA's OpenCL adds a word of its own, and PoCL 5 reports 0 for every kernel.
  if (narrow.shared_bytes > 0 || compute().device().kind == DeviceKind::gpu) {
    EXPECT_THAT(narrow.shared_bytes, ::testing::AllOf(::testing::Ge(512U), ::testing::Le(528U)));
  }
  const bool is_cuda = compute().device().language == Language::cuda;
  if (is_cuda || compute().device().driver.starts_with("NVIDIA")) {
    EXPECT_GT(narrow.registers.value_or(0), 3U);
  }
  EXPECT_EQ(kernel("narrow").resident_blocks(32).value_or(0) > 0, is_cuda);

  const auto data = compute().allocate<float>(132);
  expect_refused("block of 64", "narrow", {.block = {8, 8}}, data);
  expect_refused("starts 8 bytes into its buffer", "narrow", {.block = 32}, data.view(2, 128));
}

std::vector<std::string> devices_with_blocks() {
  std::vector<std::string> ids = device_ids();
  std::erase_if(ids, [](const std::string& id) { return shared_compute(id).device().on_host; });
  return ids;
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(LaunchingBlocks);
INSTANTIATE_TEST_SUITE_P(On, LaunchingBlocks, ::testing::ValuesIn(devices_with_blocks()),
                         [](const auto& each) { return identifier(each.param); });

}  // namespace
}  // namespace triptych::testing
