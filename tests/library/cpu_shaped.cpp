// OpenCL's CPU-shaped kernels at the edges of their own tiles, and the rule that names them.
#include <cmath>
#include <limits>
#include <set>

#include "bench/cases/workload.hpp"
#include "tests/support/guarded.hpp"

namespace triptych::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAreArray;
using ::testing::IsSupersetOf;
using ::testing::Not;

class CpuShaped : public DeviceTest {
 protected:
  void SetUp() override {
    if (compute().device().language != Language::opencl) GTEST_SKIP() << "only OpenCL has both";
  }

  static std::vector<std::string> variant_names(Op op) {
    std::vector<std::string> names;
    for (const Variant& variant : compute().variants()) {
      if (variant.op == op) names.push_back(variant.name);
    }
    return names;
  }

  static Variant variant_of(Op op, const std::string& name) {
    for (const Variant& variant : compute().variants()) {
      if (variant.op == op && variant.name == name) return variant;
    }
    throw std::out_of_range("no variant " + name);
  }

  static bool is_tuned() { return std::ranges::count(variant_names(Op::add), "gpu-shaped") > 0; }
  static std::string name() { return is_tuned() ? "tuned" : "cpu-shaped"; }

  static void expect_right(const bench::Problem& problem, const Options& chosen) {
    const Options options = problem.with_parameters(chosen);
    SCOPED_TRACE(std::string(name_of(problem.dtype)) + " " + to_string(problem.size));
    const std::vector<bench::Array> inputs = problem.seeded_inputs();
    std::vector<AnyView> views;
    for (const bench::Array& input : inputs) {
      views.push_back(Guarded(compute(), input.layout(), 1 + views.size()).view());
      compute().write(input.view(), views.back());
    }
    Guarded output(compute(), problem.output_layout(), 3);
    compute().run(problem.op, views, output.view(), options);
    const bench::Verdict verdict =
        bench::workload_of(problem.op)
            .verify({bench::views_of(inputs), output.read_back(), options});
    EXPECT_EQ(verdict.problem(), "");
  }

  /// In every type, between guard zones and at odd offsets.
  static void expect_right(Op op, const std::vector<Shape>& sizes, Options options = {}) {
    options.variant = name();
    for (const DType dtype : variant_of(op, name()).dtypes) {
      for (const Shape& size : sizes) {
        const bench::Problem problem{op, dtype, size};
        expect_right(problem, problem.with_parameters(options));
      }
    }
  }
};

TEST_P(CpuShaped, IsTunedOnACpuAndNamedOnAGpu) {
  if (compute().device().kind == DeviceKind::gpu) {
    EXPECT_FALSE(is_tuned());
  }
  const char* foreign = is_tuned() ? "gpu-shaped" : "cpu-shaped";
  const char* native = is_tuned() ? "cpu-shaped" : "gpu-shaped";
  for (const Op op : {Op::copy, Op::add, Op::subtract, Op::hadamard, Op::distance, Op::matmul,
                      Op::transpose, Op::sum, Op::sort, Op::blur, Op::axpy, Op::dot, Op::scan,
                      Op::histogram, Op::argsort, Op::pairwise}) {
    EXPECT_THAT(variant_names(op), IsSupersetOf({"tuned", foreign})) << name_of(op);
    EXPECT_THAT(variant_names(op), Not(Contains(native))) << name_of(op);
    EXPECT_EQ(variant_of(op, "tuned").dtypes, variant_of(op, foreign).dtypes) << name_of(op);
  }
  EXPECT_THAT(variant_names(Op::hello), ElementsAreArray({"textbook", "tuned"}));
}

TEST_P(CpuShaped, LeavesTunedTheConfigurationsOfTheOtherShape) {
  const auto names_of = [](const Variant& variant) {
    std::set<std::string> names;
    for (const Configuration& each : variant.configurations) names.insert(each.name);
    return names;
  };
  if (!is_tuned()) GTEST_SKIP() << "here `tuned` is the other shape";
  for (const Op op : {Op::matmul, Op::transpose, Op::sort, Op::blur}) {
    const Variant tuned = variant_of(op, "tuned");
    EXPECT_EQ(tuned.configurations.at(0).name, "cpu-shaped");
    EXPECT_THAT(names_of(tuned), IsSupersetOf(names_of(variant_of(op, "gpu-shaped"))));
  }
  expect_right({Op::transpose, DType::f32, {70, 90}}, {"tuned", "tile64-threads512-down"});
}

TEST_P(CpuShaped, ElementWiseSharesEndInsideCacheLines) {
  for (const Op op : {Op::subtract, Op::distance})
    expect_right(op, {12, 13, 14, 29, 65537, 200003});
  expect_right(Op::axpy, {13, 65537}, {.alpha = -2.7});
}

TEST_P(CpuShaped, SumEndsInsideAVectorAndAStretch) {
  for (const Op op : {Op::sum, Op::dot})
    expect_right(op, {15, 63, 64, 65, 513, 65535, 65536, 131073});
}

TEST_P(CpuShaped, ScanEndsInsideABlockAndAStretch) {
  for (const bool exclusive : {false, true})
    expect_right(Op::scan, {63, 64, 65, 32768, 32769, 98305}, {.exclusive = exclusive});
}

TEST_P(CpuShaped, ScanCarriesItsSumAndAnInfinityThroughWaves) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  constexpr std::size_t finite =
      (std::size_t{33} << 20) / sizeof(float);  // beyond the longest wave
  std::vector<float> terms(finite + 70000, 0.1F), sums(terms.size());
  terms[finite] = infinity;
  compute().scan_host(terms, sums, {.variant = name()});
  double worst = 0;
  for (std::size_t i = 0; i < finite; ++i) {
    const double error = std::abs(sums[i] / (double{0.1F} * static_cast<double>(i + 1)) - 1);
    if (!(error <= worst) && !std::isnan(worst)) worst = error;
  }
  EXPECT_LE(worst, 1e-6);
  EXPECT_EQ(std::count(sums.begin() + finite, sums.end(), infinity), 70000);
}

TEST_P(CpuShaped, HistogramHasCopiesTablesAndSlices) {
  expect_right(Op::histogram,
               {{63, 7}, {65, 300}, {200003, 2049}, {5000, 140001}, {5000, 1 << 20}});
}

TEST_P(CpuShaped, HistogramCountsRunsOnEdgesAndLeavesOutStrays) {
  for (const std::size_t bins : {4, 1 << 18}) {
    std::vector<float> values;
    for (const float value : {0.0F, -1.0F, 0.5F, std::nanf(""), 1.0F, 2.0F, 0.25F})
      values.insert(values.end(), 150, value);
    std::vector<std::int64_t> counts(bins), expected(bins);
    expected[0] = expected[bins / 4] = expected[bins / 2] = expected[bins - 1] = 150;
    compute().histogram_host(values, counts, {.variant = name(), .bins = bins, .range = {{0, 1}}});
    EXPECT_TRUE(counts == expected) << bins << " bins";
  }
}

TEST_P(CpuShaped, ArgsortHasBucketsThatGroupsShare) {
  expect_right(Op::argsort, {15, 17, 4099, 32768, 32769, 100003});
}

TEST_P(CpuShaped, PairwiseHasCutTilesOnEachRouteEitherWayRound) {
  expect_right(Op::pairwise, {{9, 1057, 3},
                              {1057, 8, 3},
                              {9, 600, 130},
                              {600, 9, 130},
                              {3, 1031, 37},
                              {1031, 3, 32},
                              {9, 19, 4097},
                              {2, 3, 9001}});
}

TEST_P(CpuShaped, TransposeHasOverlappingSquaresAndThinTiles) {
  expect_right(Op::transpose, {{15, 17},
                               {16, 16},
                               {17, 15},
                               {256, 129},
                               {257, 128},
                               {271, 143},
                               {273, 145},
                               {19, 3500},
                               {3500, 19},
                               {3, 22000},
                               {22000, 3}});
}

TEST_P(CpuShaped, SortHasShortBatchesAndRunsLeftOver) {
  expect_right(Op::sort, {7, 17, 63, 64, 127, 129, 193, 4095, 4160, 12289, 20481, 36863});
}

TEST_P(CpuShaped, PackedMatmulHasCutTilesBlocksAndDepths) {
  expect_right(Op::matmul, {{4, 4, 3},
                            {11, 31, 15},
                            {12, 32, 256},
                            {13, 33, 257},
                            {25, 385, 19},
                            {7, 800, 40},
                            {301, 47, 33}});
}

TEST_P(CpuShaped, ThinMatmulEndsInsideVectorsAndBlocks) {
  expect_right(Op::matmul, {{1, 4100, 9},
                            {3, 47, 300},
                            {2, 9, 600},
                            {37, 1, 4133},
                            {37, 3, 31},
                            {29, 4, 257},
                            {13, 8, 1057}});
}

TEST_P(CpuShaped, MatmulSplitsALongKOnEachRoute) {
  expect_right(Op::matmul, {{5, 19, 9001}, {2, 40, 6007}, {2, 3, 50021}});
}

TEST_P(CpuShaped, BlurHasHalosAcrossTilesAndEdges) {
  expect_right(Op::blur, {{3, 33, 513}, {2, 130, 250}, {3, 6000, 3}, {700, 2, 2}, 33000});
  for (const int radius : {1, 16, 17, 40})
    expect_right(Op::blur, {{5, 70, 45}, {170, 530}}, {.sigma = radius / 4.0});
}

TEST_P(CpuShaped, BlurKeepsAnInfinityThroughLongSums) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> line(300, 1), blurred(line.size());
  line[100] = infinity;
  compute().blur_host(line, blurred, {.variant = name(), .sigma = 10});
  for (int x = 0; x < 300; ++x)
    EXPECT_FLOAT_EQ(std::round(blurred[x]), std::abs(x - 100) <= 40 ? infinity : 1) << x;
}

TRIPTYCH_ON_EVERY_DEVICE(CpuShaped);

}  // namespace
}  // namespace triptych::testing
