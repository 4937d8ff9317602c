// The points at which |a|² + |b|² - 2ab, the quick way to a distance, loses every digit.
#include <cmath>
#include <limits>

#include "tests/support/every_variant.hpp"

namespace triptych::testing {
namespace {

using bench::Array;
using bench::elements;

/// Points in two tight clusters, far from the origin and from their common centre.
Array clusters(DType dtype, std::size_t count, std::size_t d, std::uint64_t seed) {
  Array points({dtype, {count, d}});
  bench::fill_seeded(points.view(), seed);
  bench::with_float(dtype, [&]<class T>(T) {
    const auto values = elements<T>(points.view());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = values[i] / 64 + (i / d % 2 == 0 ? T{9000} : T{-3000});
  });
  return points;
}

class Pairwise : public DeviceTest {};

TEST_P(Pairwise, IsAccurateForNearPointsFarFromTheOrigin) {
  for (const DType dtype : {DType::f32, DType::f64}) {
    for (const std::size_t d : {3, 130}) {
      const Array a = clusters(dtype, 131, d, 1), b = clusters(dtype, 140, d, 2);
      expect_every_variant_right(compute(), Op::pairwise, {a.view(), b.view()});
    }
  }
}

TEST_P(Pairwise, GivesExactlyZeroForEqualPoints) {
  constexpr std::size_t count = 131;
  for (const std::size_t d : {3, 130}) {
    const Array points = clusters(DType::f32, count, d, 1);
    for (const Variant& variant : own_variants(compute(), Op::pairwise, DType::f32)) {
      const Array result =
          computed(compute(), Op::pairwise, {points.view(), points.view()}, {variant.name});
      for (std::size_t i = 0; i < count; ++i)
        ASSERT_EQ(elements<float>(result.view())[i * count + i], 0) << variant.name << ", D " << d;
    }
  }
}

TEST_P(Pairwise, KeepsANanOrAnInfinityToItsOwnPoint) {
  for (const std::size_t d : {3, 33, 300}) {
    Array a = clusters(DType::f32, 70, d, 1), b = clusters(DType::f32, 67, d, 2);
    elements<float>(a.view())[5 * d] = std::nanf("");
    elements<float>(b.view())[9 * d] = std::numeric_limits<float>::infinity();
    expect_every_variant_right(compute(), Op::pairwise, {a.view(), b.view()});
  }
}

TEST_P(Pairwise, IsRightInEveryShapeOfTile) {
  // A GPU takes its large tiles only if they fill all of its compute units.
  const std::size_t many = 128 * compute().device().compute_units - 3;
  const std::vector<Shape> sizes{{many, 248, 2},  {many, 251, 3},   {many, 250, 19},
                                 {many, 250, 45}, {4 * many, 5, 6}, {5, 4 * many, 6}};
  for (const Shape& size : sizes) {
    for (const DType dtype : {DType::f32, DType::f64})
      expect_every_variant_right(compute(), {Op::pairwise, dtype, size});
  }
}

// Too few distances for every core, so the coordinates are shared out.
TEST_P(Pairwise, IsRightForAFewLongPoints) {
  const std::vector<Shape> sizes{{1, 1, 600'001}, {8, 9, 20'011}, {33, 3, 9001}, {40, 50, 5003}};
  for (const Shape& size : sizes) {
    for (const DType dtype : {DType::f32, DType::f64})
      expect_every_variant_right(compute(), {Op::pairwise, dtype, size});
  }
}

TEST_P(Pairwise, IsRightFromOnePointToMany) {
  for (const std::size_t d : {1, 3, 16, 17, 129, 2047, 4100}) {
    for (const DType dtype : {DType::f32, DType::f64}) {
      expect_every_variant_right(compute(), {Op::pairwise, dtype, {1, 301, d}});
      expect_every_variant_right(compute(), {Op::pairwise, dtype, {3, 1, d}});
    }
  }
}

TEST_P(Pairwise, RefusesPointsOfDifferentSpaces) {
  const auto a = compute().upload(Floats{0, 0, 3, 4}, {2, 2});
  const auto out = compute().allocate<float>({2, 2});
  compute().pairwise(a, a, out);
  EXPECT_THAT(compute().download(out),
              ::testing::Pointwise(::testing::FloatEq(), Floats{0, 5, 5, 0}));
  expect_error(ErrorCode::invalid_argument, "have 2 and 1 coordinates", [&] {
    compute().pairwise(a, a.view(0, {2, 1}), out);
  });
}

TRIPTYCH_ON_EVERY_DEVICE(Pairwise);

TEST(PairwiseCheck, HoldsANearDistanceToItsOwnSize) {
  const auto passes = [](float a, float b, float distance) {
    const Floats first{a}, second{b}, out{distance};
    return judged(Op::pairwise, {{first, {1, 1}}, {second, {1, 1}}}, {out, {1, 1}}).ok();
  };
  EXPECT_TRUE(passes(4096, 4096.5F, 0.5F));
  EXPECT_FALSE(passes(4096, 4096.5F, 0.500001F));
  EXPECT_TRUE(passes(4096, 4096, 0));
  EXPECT_FALSE(passes(4096, 4096, 1e-30F));
}

}  // namespace
}  // namespace triptych::testing
