// Arrays of more than 2^31 elements, where a 32-bit index wraps.
#include "common/host_machine.hpp"
#include "tests/support/every_variant.hpp"

namespace triptych::testing {
namespace {

constexpr std::size_t side = 46'349;  // a prime just above the root of 2^31

class Beyond32Bits : public DeviceTest {
 protected:
  void SetUp() override {
    constexpr std::size_t array_bytes = 9'000'000'000;
    const DeviceInfo& device = compute().device();
    if (device.kind != DeviceKind::gpu || device.max_buffer_bytes < array_bytes ||
        std::min(device.memory_bytes, host_memory_bytes()) < 4 * array_bytes) {
      GTEST_SKIP() << "needs a GPU and a host with 36 GB each";
    }
  }

  /// On a `Compute` of its own, so that the working memory is given back.
  static void check(Op op, const Shape& size, DType dtype = DType::f32) {
    expect_every_variant_right(*open(GetParam(), {.use_tuning_store = false}), {op, dtype, size});
  }
};

TEST_P(Beyond32Bits, Zero) {
  const auto device = open(GetParam());
  const auto values = device->allocate<float>(side * side);
  const std::array places{std::size_t{0}, values.size() / 2, values.size() - 1};
  const auto one = device->upload(Floats{1});
  for (const std::size_t place : places) device->copy(one, values.view(place, 1));
  device->zero(values);
  for (const std::size_t place : places)
    EXPECT_EQ(device->download(values.view(place, 1)), Floats{0}) << place;
}
TEST_P(Beyond32Bits, Distance) { check(Op::distance, side * side); }
TEST_P(Beyond32Bits, Transpose) { check(Op::transpose, {side, side}); }
TEST_P(Beyond32Bits, Sort) { check(Op::sort, side * side); }
TEST_P(Beyond32Bits, Axpy) { check(Op::axpy, side * side); }
TEST_P(Beyond32Bits, Dot) { check(Op::dot, side * side); }
TEST_P(Beyond32Bits, Scan) { check(Op::scan, side * side); }
TEST_P(Beyond32Bits, ScanOfIntegers) { check(Op::scan, side * side, DType::i32); }
TEST_P(Beyond32Bits, Histogram) { check(Op::histogram, {side * side, 256}); }
TEST_P(Beyond32Bits, HistogramOfManyBins) { check(Op::histogram, {side * side, 70000}); }
TEST_P(Beyond32Bits, OneCountBeyond32Bits) { check(Op::histogram, {2 * side * side, 1}); }
TEST_P(Beyond32Bits, PairwiseOutput) { check(Op::pairwise, {side, side, 3}); }
TEST_P(Beyond32Bits, PairwiseInput) { check(Op::pairwise, {side * side / 64, 2, 64}); }
TEST_P(Beyond32Bits, PairwiseFromOnePoint) { check(Op::pairwise, {1, side * side / 64, 64}); }
TEST_P(Beyond32Bits, ArgsortOfTheMostKeys) { check(Op::argsort, std::size_t{1} << 31); }
TEST_P(Beyond32Bits, ArgsortOfTooMany) {
  const auto device = open(GetParam());
  const auto keys = device->allocate<float>(side * side);
  const auto order = device->allocate<std::int32_t>(side * side);
  expect_error(ErrorCode::invalid_argument, "2^31 at most", [&] { device->argsort(keys, order); });
}
TEST_P(Beyond32Bits, Blur) { check(Op::blur, {1291, 1291, 1291}); }
TEST_P(Beyond32Bits, BlurOfALine) { check(Op::blur, {1, side * side}); }
TEST_P(Beyond32Bits, MatmulOutput) { check(Op::matmul, {side, side, 3}); }
TEST_P(Beyond32Bits, MatmulLeftInput) { check(Op::matmul, {side, 3, side}); }
TEST_P(Beyond32Bits, MatmulRightInput) { check(Op::matmul, {3, side, side}); }
TEST_P(Beyond32Bits, HalvesOutput) { check(Op::matmul, {side, side, 3}, DType::bf16); }
TEST_P(Beyond32Bits, HalvesLeftInput) { check(Op::matmul, {side, 3, side}, DType::bf16); }
TEST_P(Beyond32Bits, HalvesRightInput) { check(Op::matmul, {3, side, side}, DType::bf16); }

TRIPTYCH_ON_EVERY_DEVICE(Beyond32Bits);

}  // namespace
}  // namespace triptych::testing
