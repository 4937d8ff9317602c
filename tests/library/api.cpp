// The public interface as a client uses it, and misuses it.
#include <algorithm>
#include <cmath>
#include <future>
#include <limits>

#include "tests/support/devices.hpp"
#include "tests/support/every_variant.hpp"

namespace triptych::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

class Api : public DeviceTest {};

TEST_P(Api, ChainsOperationsWithoutCopies) {
  const auto x = compute().upload(Floats{3, 5, 8}), y = compute().upload(Floats{4, 12, 15});
  const auto d = compute().allocate<float>(3);
  compute().distance(x, y, d, {.variant = "textbook"});
  EXPECT_THAT(compute().download(d), ElementsAre(5, 13, 17));
  compute().subtract(d, x, d);
  compute().hadamard(d, y, d);
  compute().add(d, d, d);
  EXPECT_EQ(compute().sum(d), 2 * (2 * 4 + 8 * 12 + 9 * 15));
}

TEST_P(Api, MultipliesAndTransposesViews) {
  const auto all = compute().upload(Floats{9, 1, 2, 3, 4, 5, 6});
  const View<float> a = all.view(1, {2, 3});
  const auto turned = compute().allocate<float>({3, 2}),
             product = compute().allocate<float>({2, 2});
  compute().transpose(a, turned);
  compute().matmul(a, turned, product);
  EXPECT_THAT(compute().download(product), ElementsAre(14, 32, 32, 77));
}

TEST_P(Api, WrapsIntegersAndSumsThemIn64Bits) {
  constexpr std::int32_t most = std::numeric_limits<std::int32_t>::max();
  const auto a = compute().upload(std::vector{most, most, most});
  EXPECT_EQ(compute().sum(a), 3LL * most);
  compute().add(a, a, a);
  EXPECT_THAT(compute().download(a), Each(-2));
}

TEST_P(Api, SumsMoreFloatsThanAFloatCanCount) {
  const auto tenths = compute().upload(Floats(20'000'000, 0.1F));
  for (const Variant& variant : own_variants(compute(), Op::sum, DType::f32)) {
    EXPECT_NEAR(compute().sum(tenths, {variant.name}), 2e7 * 0.1F, 2.0) << variant.name;
  }
}

TEST_P(Api, HelloReportsEveryThreadInOrder) {
  const Dim3 grid{3, 2, 2}, block{4, 3, 2};
  std::vector<ThreadId> expected;
  for (std::uint32_t b = 0; b < 12; ++b) {
    for (std::uint32_t t = 0; t < 24; ++t)
      expected.push_back({{b % 3, b / 3 % 2, b / 6}, {t % 4, t / 4 % 3, t / 12}});
  }
  for (const Variant& variant : compute().variants()) {
    if (variant.op != Op::hello) continue;
    EXPECT_TRUE(compute().hello(grid, block, {variant.name}) == expected) << variant.name;
  }
}

TEST_P(Api, RefusesLaunchesThatAGpuCannotMake) {
  constexpr auto bad = ErrorCode::invalid_argument;
  expect_error(bad, "4096 threads", [] { compute().hello({1}, {16, 16, 16}); });
  expect_error(bad, "at least 1", [] { compute().hello({0}, {1}); });
  expect_error(bad, "65535", [] { compute().hello({1, 65536}, {1}); });
}

TEST_P(Api, RefusesArraysThatDoNotSuit) {
  constexpr auto bad = ErrorCode::invalid_argument;
  const auto line = compute().allocate<float>(6), wide = compute().allocate<float>({2, 3});
  const auto square = compute().allocate<float>({2, 2});
  expect_error(bad, "shapes 6 and 2x3 differ", [&] { compute().add(line, wide, line); });
  expect_error(bad, "make it f32 of shape 6", [&] { compute().add(line, line, wide); });
  expect_error(bad, "cannot multiply shapes 2x3 and 2x3",
               [&] { compute().matmul(wide, wide, square); });
  expect_error(bad, "needs a matrix", [&] { compute().transpose(line, wide); });
  expect_error(bad, "overlaps an input", [&] { compute().transpose(square, square); });
  expect_error(bad, "overlaps part", [&] { compute().copy(line.view(0, 4), line.view(1, 4)); });
  expect_error(bad, "does not fit", [&] { line.view(4, 3); });
  expect_error(bad, "sigma is -1", [&] { compute().blur(line, wide.view(0, 6), {.sigma = -1}); });
  expect_error(bad, "host array has 2", [&] { compute().upload(Floats{1, 2}, {2, 2}); });
  expect_error(bad, "make them agree", [&] { compute().write(std::vector<double>(6), line); });
}

TEST_P(Api, NamesTheOperationTheDeviceAndTheChoices) {
  const auto a = compute().allocate<float>(1);
  try {
    compute().add(a, a, a, {.variant = "fastest"});
    FAIL() << "an unknown variant ran";
  } catch (const Error& error) {
    EXPECT_EQ(error.operation(), "add");
    EXPECT_EQ(error.device(), compute().device().id);
    EXPECT_THAT(error.cause(), ::testing::ContainsRegex("'fastest'.*textbook,.* tuned"));
  }
  expect_error(ErrorCode::invalid_argument, "no configuration 'huge'",
               [&] { compute().add(a, a, a, {.configuration = "huge"}); });
}

TEST_P(Api, NeverFallsBackFromAVariantThatCannotRun) {
  const auto a = compute().allocate<std::int32_t>({1, 1}),
             c = compute().allocate<std::int32_t>({1, 1});
  int yardsticks = 0;
  for (const Variant& variant : compute().variants()) {
    if (variant.op != Op::matmul || variant.kind != VariantKind::yardstick) continue;
    expect_error(ErrorCode::unsupported, variant.name,
                 [&] { compute().matmul(a, a, c, {variant.name}); });
    ++yardsticks;
  }
  EXPECT_GT(yardsticks, 0);
}

TEST_P(Api, RefusesBuffersThatAreNotItsOwn) {
  Buffer<float> orphan = open(GetParam())->upload(Floats{1, 2});  // outlives its Compute
  expect_error(ErrorCode::invalid_argument, "another Compute", [&] { compute().download(orphan); });
  orphan = {};
  expect_error(ErrorCode::invalid_argument, "never allocated", [&] { compute().download(orphan); });
}

TEST_P(Api, KeepsMemoryAliveForItsViews) {
  const View<float> tail = compute().upload(Floats{1, 2, 3}).view(1, 2);
  EXPECT_THAT(compute().download(tail), ElementsAre(2, 3));
}

TEST_P(Api, IsUsableAfterRunningOutOfMemory) {
  expect_error(ErrorCode::out_of_memory, "there is room for",
               [] { compute().allocate<float>(1LL << 50); });
  EXPECT_EQ(compute().sum(compute().upload(Floats{1, 2})), 3);
}

TEST_P(Api, SeparateObjectsWorkOnSeparateThreads) {
  const auto work = [](const std::string& id, float value) {
    const auto own = open(id);
    const auto a = own->upload(Floats(1000, value));
    for (int i = 0; i < 5; ++i) own->add(a, a, a);
    return own->download(a);
  };
  auto other = std::async(std::launch::async, work, GetParam(), 1.0F);
  EXPECT_THAT(work(GetParam(), 2.0F), Each(64));
  EXPECT_THAT(other.get(), Each(32));
}

TEST_P(Api, TimeWaitsForTheWork) {
  const auto a = compute().upload(Floats(1 << 16, 1));
  EXPECT_GT(compute().time([&] { compute().add(a, a, a); }), 0);
  EXPECT_THAT(compute().download(a), Each(2));
}

TRIPTYCH_ON_EVERY_DEVICE(Api);

// A result must not go into a container that is about to be destroyed.
static_assert(!std::is_constructible_v<HostOutput, Floats>);
static_assert(std::is_constructible_v<HostOutput, Floats&>);
static_assert(std::is_constructible_v<HostOutput, std::span<float>>);
static_assert(std::is_constructible_v<HostInput, Floats>);

TEST(Open, TellsABadNameFromAMissingDevice) {
  for (const char* name : {"gpu", "cuda:", "cuda:-1", "opencl:x", ""}) {
    expect_error(ErrorCode::invalid_argument, "unknown device", [&] { open(name); });
  }
  for (const char* name : {"cuda:99", "opencl:99"}) {
    expect_error(ErrorCode::no_such_device, name, [&] { open(name); });
  }
}

TEST(Open, BestIsAGpuIfThereIsOne) {
  const auto devices = discover().devices;
  const bool has_gpu = std::ranges::count(devices, DeviceKind::gpu, &DeviceInfo::kind) > 0;
  EXPECT_EQ(open("best")->device().kind, has_gpu ? DeviceKind::gpu : DeviceKind::cpu);
}

TEST(Shape, RefusesWhatCannotBeAddressed) {
  expect_error(ErrorCode::invalid_argument, "negative", [] { return Shape(3, -1); });
  expect_error(ErrorCode::invalid_argument, "64-bit", [] { return Shape(1LL << 32, 1LL << 32); });
  EXPECT_EQ(Shape(1LL << 20, 1LL << 20).size(), 1ULL << 40);
}

TEST(HalfFloats, EveryValueSurvivesARoundTrip) {
  const auto check = []<class Half>(Half half) {
    for (std::uint32_t bits = 0; bits <= 0xffff; ++bits) {
      half.bits = static_cast<std::uint16_t>(bits);
      const auto wide = static_cast<float>(half);
      ASSERT_TRUE(std::isnan(wide) ? std::isnan(static_cast<float>(Half(wide)))
                                   : Half(wide).bits == bits)
          << bits;
    }
  };
  check(f16{});
  check(bf16{});
}

TEST(HalfFloats, RoundToNearestWithTiesToEven) {
  EXPECT_EQ(f16(1.0F).bits, 0x3c00);
  EXPECT_EQ(f16(2049.0F).bits, f16(2048.0F).bits);
  EXPECT_EQ(f16(2051.0F).bits, f16(2052.0F).bits);
  EXPECT_EQ(f16(65519.0F).bits, 0x7bff);
  EXPECT_EQ(f16(65520.0F).bits, 0x7c00);
  EXPECT_EQ(f16(0x1.8p-24F).bits, 2);
  EXPECT_EQ(bf16(257.0F).bits, bf16(256.0F).bits);
  EXPECT_EQ(bf16(259.0F).bits, bf16(260.0F).bits);
}

}  // namespace
}  // namespace triptych::testing
