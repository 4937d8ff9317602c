// Values on the edges of bins, and ranges at the limits of their type. tests/cli holds the
// reference to NumPy.
#include <cmath>
#include <limits>
#include <random>

#include "tests/support/every_variant.hpp"

namespace triptych::testing {
namespace {

using Counts = std::vector<std::int64_t>;
using Integers = std::vector<std::int32_t>;

Options binned(std::size_t bins, double low, double high) {
  return {.bins = bins, .range = Interval{low, high}};
}

/// Each edge of the bins, and the values next to it on both sides.
template <class T>
std::vector<T> around_edges(std::size_t bins, double low, double high) {
  std::vector<T> values;
  for (std::size_t i = 0; i <= bins; ++i) {
    const double edge = low + (high - low) * static_cast<double>(i) / static_cast<double>(bins);
    if constexpr (std::is_integral_v<T>) {
      for (const double value : {edge - 1, edge, edge + 1})
        values.push_back(static_cast<T>(std::clamp<double>(value, INT32_MIN, INT32_MAX)));
    } else {
      const T nearest = static_cast<T>(edge), far = std::numeric_limits<T>::max();
      values.insert(values.end(),
                    {std::nextafter(nearest, -far), nearest, std::nextafter(nearest, far)});
    }
  }
  return values;
}

class Histogram : public DeviceTest {
 protected:
  static void expect_counts(HostInput in, double low, double high, const Counts& expected) {
    Options options = binned(expected.size(), low, high);
    EXPECT_EQ(judged(Op::histogram, {in}, expected, options).problem(), "");
    expect_every_variant_right(compute(), Op::histogram, {in}, options);
  }

  template <class T>
  static void expect_right_around_edges(std::size_t bins, double low, double high) {
    SCOPED_TRACE(::testing::Message()
                 << name_of(dtype_of<T>) << ", " << bins << " bins from " << low << " to " << high);
    expect_every_variant_right(compute(), Op::histogram, {around_edges<T>(bins, low, high)},
                               binned(bins, low, high));
  }
};

TEST_P(Histogram, PutsAnEdgeInTheBinAboveItButTheLastInTheLastBin) {
  expect_counts(Floats{0, 1, 1, 2, 3, 3}, 0, 3, {1, 2, 3});
  expect_counts(Integers{-1, 0, 1, 1, 2, 3, 3, 4}, 0, 3, {1, 2, 3});
}

// NumPy's edges in f64 are 3 * 0.1 and so on, of which some are a little more than the decimal.
TEST_P(Histogram, RoundsItsEdgesAsNumpyDoes) {
  expect_counts(std::vector{0.1, 0.3, 0.6, 0.7}, 0, 1, {0, 1, 1, 0, 0, 1, 1, 0, 0, 0});
  expect_counts(Floats{0.1F, 0.3F, 0.6F, 0.7F}, 0, 1, {0, 1, 0, 1, 0, 0, 1, 1, 0, 0});
}

TEST_P(Histogram, IsExactNextToEveryEdge) {
  for (const std::size_t bins : {7, 256, 5000, 70000}) {
    expect_right_around_edges<float>(bins, -0.3, 0.7);
    expect_right_around_edges<float>(bins, 1000, 1010);  // 70000 bins are two floats wide each
    expect_right_around_edges<double>(bins, -1e9, 0.1);
    expect_right_around_edges<std::int32_t>(bins, INT32_MIN, INT32_MAX);
    expect_right_around_edges<std::int32_t>(bins, -100, 1000);
  }
}

// Few bins have too few edges to fill a block of a CPU's vector code, so the values are repeated.
TEST_P(Histogram, IsExactNextToTheEdgesOfRandomRanges) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  const auto expect_right = [&]<class T>(T, std::size_t bins, double low, double high) {
    const std::vector<T> edges = around_edges<T>(bins, low, high);
    std::vector<T> values(2000);
    for (T& value : values) value = edges[random() % edges.size()];
    SCOPED_TRACE(::testing::Message() << bins << " bins from " << low << " to " << high);
    expect_every_variant_right(compute(), Op::histogram, {values}, binned(bins, low, high));
  };
  for (const std::size_t bins : {1, 2, 10, 63, 64, 65, 128, 255, 256, 257, 1000}) {
    for (const double span : {1e-33, 0.7, 256.0, 3e4, 4e9}) {
      const double low = span * std::uniform_real_distribution(-2.0, 1.0)(random);
      expect_right(float{}, bins, low, low + span);
      if (span > 0.5) expect_right(std::int32_t{}, bins, std::floor(low), std::floor(low) + span);
    }
  }
}

// A CPU's bit planes must be emptied before they overflow, also if one bin gets nearly all.
TEST_P(Histogram, CountsNearlyEqualValues) {
  constexpr std::int64_t others = 6000, period = 200;
  Floats values(others * period, 0.25F);
  for (std::int64_t i = 0; i < others; ++i) values[i * period] = 0.75F;
  expect_counts(values, 0, 1, {others * (period - 1), others});
}

TEST_P(Histogram, LosesNoValueJustBelowTheUpperEdge) {
  const auto in = compute().upload(Floats{std::nextafter(1.0F, 0.0F), 1});
  const auto counts = compute().allocate<std::int64_t>(256);
  for (const Variant& variant : compute().variants()) {
    if (variant.op != Op::histogram || !variant.unavailable.empty()) continue;
    Options options = binned(256, -1, 1);
    options.variant = variant.name;
    compute().histogram(in, counts, options);
    EXPECT_EQ(compute().download(counts).back(), 2) << variant.name;
  }
}

TEST_P(Histogram, LeavesOutNansAndWhatIsBeyondTheRange) {
  const float inf = std::numeric_limits<float>::infinity(), nan = std::nanf("");
  Floats values;
  for (int i = 0; i < 1000; ++i)
    values.insert(values.end(), {nan, -nan, inf, -inf, 3e38F, -3e38F, -0.0F, 1.5F, 2.5F});
  expect_counts(values, 0, 2, {1000, 1000});
}

// More than a counter of 16 bits holds.
TEST_P(Histogram, CountsEqualValues) {
  constexpr std::int64_t n = 1'100'009;
  for (const std::size_t bins : {2, 256, 70000}) {
    Counts counts(bins);
    counts[bins / 2] = n;
    expect_counts(Floats(n, 0x1p-20F), -1, 1, counts);
  }
}

TEST_P(Histogram, TakesAnyRangeForIntegers) {
  const Integers values{INT32_MIN, -1, 0, 1, 2, INT32_MAX};
  expect_counts(values, INT32_MIN, INT32_MAX, {2, 4});
  expect_counts(values, -1e10, 1e10, {0, 2, 4, 0});
  expect_counts(values, -1e300, 1e300, {2, 4});
  expect_counts(values, 3e9, 4e9, {0, 0});
  expect_counts(values, -4e9, -3e9, {0, 0});
  expect_counts(values, 0.2, 0.8, {0, 0, 0});
  expect_counts(values, 0.5, 2.5, {0, 1, 0, 1});
}

TEST_P(Histogram, WidensAnEmptyRangeByAHalf) {
  expect_counts(Floats{1.4F, 1.5F, 2, 2, 2.5F}, 2, 2, {1, 3});
  expect_counts(Integers{1, 2, 2, 3}, 2, 2, {0, 2, 0});
}

TEST_P(Histogram, GivesEachOfSeveralQueuedCallsItsOwnEdges) {
  const auto in = compute().upload(Floats{0, 1, 2, 3, 4});
  for (const Variant& variant : own_variants(compute(), Op::histogram, DType::f32)) {
    const auto counts = compute().allocate<std::int64_t>(6);
    std::size_t first = 0;
    for (const double high : {4, 8, 2}) {
      compute().histogram(in, counts.view(first, 2),
                          {.variant = variant.name, .bins = 2, .range = Interval{0, high}});
      first += 2;
    }
    EXPECT_EQ(compute().download(counts), (Counts{2, 3, 4, 1, 1, 2})) << variant.name;
  }
}

TEST_P(Histogram, RefusesBinsThatCannotBe) {
  const auto in = compute().upload(Floats{1});
  const auto counts = compute().allocate<std::int64_t>(10);
  const auto refuses = [&](const Options& options, const char* words) {
    expect_error(ErrorCode::invalid_argument, words,
                 [&] { compute().histogram(in, counts, options); });
  };
  refuses({}, "needs a range");
  refuses(binned(0, 0, 1), "bins is 0");
  refuses(binned((1 << 24) + 1, 0, 1), "from 1 to 16777216");
  refuses(binned(10, 1, 0), "the lower first");
  refuses(binned(10, 0, HUGE_VAL), "two finite numbers");
  refuses(binned(10, std::nan(""), 1), "two finite numbers");
  refuses(binned(10, -3e38, 3e38), "too wide for f32");
  refuses(binned(10, 1e39, 1e39), "reaches beyond f32");
  refuses(binned(10, 0, 1e-38), "width 1e-39 are too narrow for f32");
  refuses(binned(10, 1e30, 1e30), "cannot tell 10 bins apart");
  refuses(binned(10, 1e8, 1e8 + 8), "cannot tell 10 bins apart");
  refuses(binned(11, 0, 1), "11");
}

TRIPTYCH_ON_EVERY_DEVICE(Histogram);

TEST(HistogramCheck, RefusesOneValueInTheWrongBinOrInNone) {
  const Floats in{0, 1, 1, 2};
  const auto passes = [&](const Counts& counts) {
    return judged(Op::histogram, {in}, counts, binned(2, 0, 2)).ok();
  };
  EXPECT_TRUE(passes({1, 3}));
  EXPECT_FALSE(passes({2, 2}));
  EXPECT_FALSE(passes({1, 2}));
  EXPECT_FALSE(passes({1, 3 + (std::int64_t{1} << 32)}));
}

TEST(HistogramCheck, LetsCubMoveOnlyTheValuesAtAnInnerEdge) {
  const Floats in{0, 0.5, 1, 1.5, 2};
  Options options = binned(2, 0, 2);
  options.variant = "cub";
  const auto passes = [&](const Counts& counts) {
    return judged(Op::histogram, {in}, counts, options).ok();
  };
  EXPECT_TRUE(passes({2, 3}));
  EXPECT_TRUE(passes({3, 2}));
  EXPECT_FALSE(passes({4, 1}));
  EXPECT_FALSE(passes({2, 2}));
}

}  // namespace
}  // namespace triptych::testing
