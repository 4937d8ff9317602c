// Other libraries on Triptych's memory and queues, and Triptych on theirs. They are loaded by name,
// so that this compiles in a build without their headers.
#include "bench/cases/data.hpp"
#include "bench/cases/workload.hpp"
#include "common/shared_library.hpp"
#include "tests/support/devices.hpp"

namespace triptych::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using Floats = std::vector<float>;

class Interoperation : public DeviceTest {};

TEST_P(Interoperation, WrapsItsOwnHandleAndKnowsTheOverlap) {
  const auto data = compute().upload(Floats{1, 2, 3, 4}, {2, 2});
  const auto same = compute().wrap<float>(compute().native_handle(data), {2, 2});
  compute().add(data, data, same);
  EXPECT_THAT(compute().download(data), ElementsAre(2, 4, 6, 8));
  expect_error(ErrorCode::invalid_argument, "overlaps", [&] { compute().transpose(data, same); });
  expect_error(ErrorCode::invalid_argument, "is null", [&] { compute().wrap<float>(nullptr, 1); });
}

TEST_P(Interoperation, RunsEveryOperationOnForeignMemoryAtAnyOffset) {
  const std::size_t offset_bytes = std::max<std::size_t>(4, compute().device().view_alignment);
  std::vector<AnyView> owners;
  const auto foreign = [&](const Layout& layout) {
    const std::size_t first = offset_bytes / size_of(layout.dtype);
    owners.push_back(compute().allocate({layout.dtype, first + layout.shape.size()}));
    return compute().wrap(compute().native_handle(owners.back().view(first, layout.shape)), layout);
  };
  for (const bench::Workload& workload : bench::workloads()) {
    const bench::Problem problem{workload.op, DType::f32, workload.size_for(4096).value()};
    const std::vector<bench::Array> inputs = problem.seeded_inputs();
    std::vector<AnyView> views;
    for (const bench::Array& input : inputs)
      compute().write(input.view(), views.emplace_back(foreign(input.layout())));
    bench::Array result(problem.output_layout());
    const AnyView out = foreign(result.layout());
    const Options options = problem.with_parameters({});
    compute().run(problem.op, views, out, options);
    compute().read(out, result.view());
    const bench::Verdict verdict =
        workload.verify({bench::views_of(inputs), result.view(), options});
    EXPECT_TRUE(verdict.ok()) << name_of(problem.op) << ": " << verdict.problem();
  }
}

TEST_P(Interoperation, KeepsAnOwnerForAsLongAsItsViews) {
  auto owner = std::make_shared<Buffer<float>>(compute().upload(Floats{1, 2}));
  const std::weak_ptr<void> watched = owner;
  View<float> part = compute().wrap<float>(compute().native_handle(*owner), 2, owner).view(1, 1);
  owner.reset();
  EXPECT_EQ(compute().sum(part), 2.0F);
  EXPECT_FALSE(watched.expired());
  part = {};
  EXPECT_TRUE(watched.expired());
}

TEST_P(Interoperation, SharesManagedMemoryWithTheHostWhereThereIsAny) {
  if (!compute().device().has_managed_memory) {
    expect_error(ErrorCode::unsupported, "no managed memory",
                 [&] { compute().allocate_managed<float>(1); });
    return;
  }
  const auto data = compute().allocate_managed<float>(1);
  auto* const value = static_cast<float*>(compute().native_handle(data));
  *value = 3;
  compute().hadamard(data, data, data);
  compute().synchronize();
  EXPECT_EQ(*value, 9);
}

/// Between two of our operations, with no wait: only the shared stream orders the three.
void call_cublas(Compute& gpu) {
  SharedLibrary cublas({"libcublas.so", "libcublas.so.13", "libcublas.so.12"}, "install cuBLAS");
  const auto create = cublas.find<int(void**)>("cublasCreate_v2");
  const auto destroy = cublas.find<int(void*)>("cublasDestroy_v2");
  const auto set_stream = cublas.find<int(void*, void*)>("cublasSetStream_v2");
  const auto scale = cublas.find<int(void*, int, const float*, void*, int)>("cublasSscal_v2");
  if (!cublas.problem().empty()) GTEST_SKIP() << cublas.problem();

  constexpr int n = 1 << 24;
  const auto ones = gpu.upload(Floats(n, 1)), data = gpu.upload(Floats(n, 0));
  void* handle = nullptr;
  ASSERT_EQ(create(&handle), 0);
  ASSERT_EQ(set_stream(handle, gpu.native_queue()), 0);
  const float factor = 3;
  for (int i = 0; i < 100; ++i) gpu.add(data, ones, data);
  ASSERT_EQ(scale(handle, n, &factor, gpu.native_handle(data), 1), 0);
  gpu.add(data, ones, data);
  EXPECT_THAT(gpu.download(data), Each(301));
  destroy(handle);

  EXPECT_NE(gpu.native_context(), nullptr);
  Floats ordinary(4);
  expect_error(ErrorCode::invalid_argument, "upload ordinary host memory",
               [&] { gpu.wrap<float>(ordinary.data(), 4); });
}

void call_opencl(Compute& device) {
  SharedLibrary opencl({"libOpenCL.so.1"}, "install an OpenCL loader");
  const auto create =
      opencl.find<void*(void*, std::uint64_t, std::size_t, void*, int*)>("clCreateBuffer");
  const auto release = opencl.find<int(void*)>("clReleaseMemObject");
  const auto fill = opencl.find<int(void*, void*, const void*, std::size_t, std::size_t,
                                    std::size_t, unsigned, void*, void*)>("clEnqueueFillBuffer");
  ASSERT_EQ(opencl.problem(), "");

  void* const buffer = create(device.native_context(), 0, 4 * sizeof(float), nullptr, nullptr);
  const float value = 2.5F;
  ASSERT_EQ(fill(device.native_queue(), buffer, &value, sizeof value, 0, 4 * sizeof value, 0,
                 nullptr, nullptr),
            0);
  const auto wrapped = device.wrap<float>(buffer, 4);
  expect_error(ErrorCode::invalid_argument, "has 16 bytes", [&] { device.wrap<float>(buffer, 5); });
  expect_error(ErrorCode::invalid_argument, "another context",
               [&] { open(device.device().id)->wrap<float>(buffer, 4); });
  expect_error(ErrorCode::invalid_argument, "needs a multiple",
               [&] { device.native_handle(wrapped.view(1, 1)); });
  release(buffer);
  EXPECT_EQ(device.sum(wrapped), 10.0F);
}

void use_a_vector(Compute& cpu) {
  Floats values{3, 1, 2}, sorted(3);
  cpu.sort(cpu.wrap<float>(values.data(), 3), cpu.wrap<float>(sorted.data(), 3));
  EXPECT_THAT(sorted, ElementsAre(1, 2, 3));
  EXPECT_EQ(cpu.native_queue(), nullptr);
  expect_error(ErrorCode::invalid_argument, "align the memory",
               [&] { cpu.wrap<float>(reinterpret_cast<char*>(values.data()) + 1, 1); });
}

TEST_P(Interoperation, WorksWithTheNativeApi) {
  const auto device = open(GetParam());
  switch (device->device().language) {
    case Language::cuda:
      return call_cublas(*device);
    case Language::opencl:
      return call_opencl(*device);
    case Language::cpp:
      return use_a_vector(*device);
  }
}

TRIPTYCH_ON_EVERY_DEVICE(Interoperation);

}  // namespace
}  // namespace triptych::testing
