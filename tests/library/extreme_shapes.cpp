// Shapes that are all but flat. tests/heavy has those that overflow a 32-bit index.
#include "tests/support/every_variant.hpp"

namespace triptych::testing {
namespace {

class ExtremeShapes : public DeviceTest {};

TEST_P(ExtremeShapes, HaveExtentsOfOneInAnyPosition) {
  for (unsigned ones = 0; ones < 8; ++ones) {
    const auto extent = [&](unsigned axis) { return (ones >> axis & 1) == 1 ? 1 : 19 + 2 * axis; };
    for (const Op op : {Op::add, Op::sum, Op::matmul, Op::blur})
      expect_every_variant_right(compute(), {op, DType::f32, {extent(0), extent(1), extent(2)}});
    expect_every_variant_right(compute(), {Op::transpose, DType::f32, {extent(0), extent(1)}});
  }
}

// A grid has at most 65535 blocks along y and z. tests/library/blur.cpp does the same for `blur`.
TEST_P(ExtremeShapes, NeedMoreBlocksThanAGridHasAlongY) {
  // The largest tiles would take a CPU minutes.
  const bool is_gpu = compute().device().kind == DeviceKind::gpu;
  const std::size_t rows = std::size_t{65537} * (is_gpu ? 256 : 16);
  for (const Shape& size : {Shape(rows, 1, 2), Shape(1, rows, 2)}) {
    expect_every_variant_right(compute(), {Op::matmul, DType::f32, size});
    if (is_gpu) expect_every_variant_right(compute(), {Op::matmul, DType::bf16, size});
    expect_every_variant_right(compute(), {Op::transpose, DType::f32, {size[0], size[1]}});
    expect_every_variant_right(compute(), {Op::pairwise, DType::f32, size});
  }
}

TRIPTYCH_ON_EVERY_DEVICE(ExtremeShapes);

}  // namespace
}  // namespace triptych::testing
