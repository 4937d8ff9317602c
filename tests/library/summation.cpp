// axpy, dot and scan, where the order and the rounding of additions show.
#include <cmath>
#include <limits>
#include <numeric>

#include "tests/support/every_variant.hpp"

namespace triptych::testing {
namespace {

using bench::Array;
using Integers = std::vector<std::int32_t>;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr std::size_t several_tiles = 140009;

class Summation : public DeviceTest {
 protected:
  static void expect_both_scans_right(HostInput in) {
    for (const bool exclusive : {false, true}) {
      SCOPED_TRACE(exclusive ? "exclusive" : "inclusive");
      expect_every_variant_right(compute(), Op::scan, {in}, {.exclusive = exclusive});
    }
  }
};

TEST_P(Summation, GivesTheSameBitsOnEveryRun) {
  for (const Op op : {Op::dot, Op::scan}) {
    const std::vector<Array> arrays = bench::Problem{op, DType::f32, 1'100'009}.seeded_inputs();
    for (const Variant& variant : own_variants(compute(), op, DType::f32)) {
      const auto digest = [&] {
        return bench::digest(
            computed(compute(), op, bench::views_of(arrays), {variant.name}).view());
      };
      const std::uint64_t first = digest();
      for (int run = 0; run < 4; ++run)
        EXPECT_EQ(digest(), first) << name_of(op) << " " << variant.name;
    }
  }
}

// Every rounding goes the same way. A plain f32 loop is off by a hundredth here.
TEST_P(Summation, DoesNotDriftOnTenths) {
  const Floats tenths(1'100'009, 0.1F);
  expect_both_scans_right(tenths);
  expect_every_variant_right(compute(), Op::dot, {tenths, tenths});
}

// A plain f32 loop stays at 2^24, whatever ones it adds.
TEST_P(Summation, DoesNotLoseSmallTermsAfterALargeOne) {
  const Floats ones(several_tiles, 1);
  Floats values = ones;
  values[0] = 0x1p24F;
  expect_both_scans_right(values);
  expect_every_variant_right(compute(), Op::dot, {values, ones});
}

TEST_P(Summation, KeepsAnInfinityOrANanToTheSumsThatHoldIt) {
  for (const std::size_t place : {0, 5, 4095, 70001}) {
    SCOPED_TRACE("at " + std::to_string(place));
    const Floats ones(several_tiles, 1);
    Floats values = ones;
    values[place] = place == 5 ? std::nanf("") : infinity;
    expect_every_variant_right(compute(), Op::dot, {values, ones});
    values[place + 50000] = -infinity;
    expect_both_scans_right(values);
  }
  std::vector<double> wide(9001, 1);
  wide[300] = -std::numeric_limits<double>::infinity();
  expect_both_scans_right(wide);
  expect_every_variant_right(compute(), Op::dot, {wide, wide});
}

TEST_P(Summation, ScansZerosOfBothSignsToZeros) {
  Floats zeros(9001, -0.0F);
  zeros[5000] = 0;
  expect_both_scans_right(zeros);
}

TEST_P(Summation, WrapsIntegers) {
  const Integers least(9001, INT32_MIN), greatest(9001, INT32_MAX);
  expect_both_scans_right(greatest);
  expect_every_variant_right(compute(), Op::dot, {least, least});
  expect_every_variant_right(compute(), Op::dot, {least, greatest});
}

TEST_P(Summation, HasTypedForms) {
  const auto x = compute().upload(Floats{1, 2, 3}), out = compute().allocate<float>(3);
  compute().axpy(x, x, out, {.alpha = 0.5});
  EXPECT_EQ(compute().download(out), (Floats{1.5, 3, 4.5}));
  compute().scan(x, out, {.exclusive = true});
  EXPECT_EQ(compute().download(out), (Floats{0, 1, 3}));
  const auto large = compute().upload(Integers{1 << 30, 3});
  EXPECT_EQ(compute().dot(large, large), (std::int64_t{1} << 60) + 9);
  expect_error(ErrorCode::invalid_argument, "differ", [&] { compute().dot(x, x.view(0, 2)); });
  expect_error(ErrorCode::invalid_argument, "overlaps", [&] { compute().scan(x, x); });
}

TRIPTYCH_ON_EVERY_DEVICE(Summation);

TEST(ScanCheck, RefusesEachKindOfWrongOutput) {
  Floats in(600'000, 0.1F), out(in.size());  // several ranges of the check
  const auto passes = [&](bool exclusive = false) {
    return judged(Op::scan, {in}, out, {.exclusive = exclusive}).ok();
  };
  std::partial_sum(in.begin(), in.end(), out.begin());
  EXPECT_FALSE(passes()) << "a plain f32 loop";
  for (std::size_t i = 0; i < in.size(); ++i)
    out[i] = static_cast<float>(static_cast<double>(i + 1) * 0.1F);
  EXPECT_TRUE(passes());
  EXPECT_FALSE(passes(true)) << "inclusive for exclusive";
  out.back() -= 0.1F;
  EXPECT_FALSE(passes()) << "one term missing";

  const Floats with_infinity{1, infinity, 1};
  EXPECT_TRUE(judged(Op::scan, {with_infinity}, Floats{1, infinity, infinity}).ok());
  EXPECT_FALSE(judged(Op::scan, {with_infinity}, Floats{1, infinity, std::nanf("")}).ok());
  EXPECT_TRUE(judged(Op::scan, {Integers{INT32_MAX, 1}}, Integers{INT32_MAX, INT32_MIN}).ok());
  EXPECT_FALSE(judged(Op::scan, {Integers{INT32_MAX, 1}}, Integers{INT32_MAX, INT32_MAX}).ok());
}

TEST(DotCheck, RefusesAPlainLoopAndANarrowProduct) {
  const Floats x(600'000, 0.1F), y(x.size(), 1);
  const auto passes = [&](float dot) { return judged(Op::dot, {x, y}, Floats{dot}).ok(); };
  EXPECT_TRUE(passes(60000));
  EXPECT_FALSE(passes(59999.9F));
  EXPECT_FALSE(passes(std::inner_product(x.begin(), x.end(), y.begin(), 0.0F)));
  const Integers large{1 << 16};
  EXPECT_FALSE(judged(Op::dot, {large, large}, std::vector<std::int64_t>{0}).ok());
}

TEST(AxpyCheck, TakesFusedAndUnfusedArithmeticAndNothingWorse) {
  const auto passes = [](float x, float y, float result) {
    return judged(Op::axpy, {Floats{x}, Floats{y}}, Floats{result}, {.alpha = 0.1}).ok();
  };
  constexpr float product = 0.1F * 3;
  EXPECT_TRUE(passes(3, -product, 0));
  EXPECT_TRUE(passes(3, -product, std::fma(0.1F, 3.0F, -product)));
  EXPECT_FALSE(passes(3, -product, 1e-7F));
  EXPECT_FALSE(passes(0, 1, 1 + 0x1p-23F));
}

}  // namespace
}  // namespace triptych::testing
