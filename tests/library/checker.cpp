// A checker that lets a wrong result pass would make every other test worthless.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <set>

#include "bench/cases/data.hpp"
#include "bench/cases/workload.hpp"
#include "bench/workloads/matmul_checksums.hpp"
#include "tests/support/devices.hpp"

namespace triptych::testing {
namespace {

using bench::Array;
using bench::elements;
using bench::Problem;

/// A right f32 result, for the tests to spoil.
class Checker : public ::testing::TestWithParam<Problem> {
 protected:
  void SetUp() override {
    ASSERT_FALSE(device_ids().empty());
    shared_compute(device_ids().back())
        .run_host(GetParam().op, bench::views_of(inputs), output.view(), options);
    ASSERT_TRUE(verdict().ok()) << verdict().problem();
  }

  bench::Verdict verdict() const {
    return bench::workload_of(GetParam().op)
        .verify({bench::views_of(inputs), output.view(), options});
  }

  Options options = GetParam().with_parameters({});
  std::vector<Array> inputs = GetParam().seeded_inputs();
  Array output{GetParam().output_layout()};
  std::span<float> values = elements<float>(output.view());
};

TEST_P(Checker, ReportsASmallErrorForARightResult) { EXPECT_LT(verdict().error(), 1e-6); }

TEST_P(Checker, RefusesOneNaNOrInfinityAnywhere) {
  for (const std::size_t index : {std::size_t{0}, values.size() / 3, values.size() - 1}) {
    for (const float spoilt : {std::nanf(""), std::numeric_limits<float>::infinity()}) {
      const float right = std::exchange(values[index], spoilt);
      EXPECT_FALSE(verdict().ok()) << spoilt << " at " << index;
      values[index] = right;
    }
  }
}

TEST_P(Checker, RefusesOneWrongElement) {
  float& element = values[values.size() * 2 / 3];
  element += 0.05F + std::fabs(element) * 1e-4F;
  EXPECT_FALSE(verdict().ok());
}

TEST_P(Checker, RefusesAllZeros) {
  std::ranges::fill(values, 0.0F);
  EXPECT_FALSE(verdict().ok());
}

TEST_P(Checker, RefusesAnUnwrittenOutput) {
  bench::poison(output.view());
  EXPECT_FALSE(verdict().ok());
}

std::vector<Problem> problems() {
  std::vector<Problem> all{{Op::matmul, DType::f32, {401, 403, 405}}};  // checked by its checksum
  for (const bench::Workload& workload : bench::workloads()) {
    const Problem problem{workload.op, DType::f32, *workload.size_for(4096)};
    // The checks of counts and of positions are tested beside their operations.
    if (problem.output_layout().dtype == DType::f32) all.push_back(problem);
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(Of, Checker, ::testing::ValuesIn(problems()), [](const auto& each) {
  return std::string(name_of(each.param.op)) + "_" + to_string(each.param.size);
});

TEST(Verdict, NamesTheFirstWrongElementWithBothValues) {
  const std::vector<float> a{1, 2, 3, 4}, b{1, 1, 1, 1}, got{2, 3, 5, 7};
  const std::array<HostInput, 2> inputs{a, b};
  const bench::Verdict verdict = bench::workload_of(Op::add).verify({inputs, got, {}});
  EXPECT_EQ(verdict.problem(), "element 2 is 5, expected 4 (2 of 4 checked are wrong)");
  EXPECT_DOUBLE_EQ(verdict.error(), std::sqrt(5.0 / 54));
}

TEST(Verdict, HoldsAnAdditionToItsLastBit) {
  const std::vector<float> a{1}, b{2}, got{std::nextafter(3.0F, 4.0F)};
  const std::array<HostInput, 2> inputs{a, b};
  EXPECT_FALSE(bench::workload_of(Op::add).verify({inputs, got, {}}).ok());
}

TEST(Verdict, TellsAnF32ProductFromOneOfRoundedInputs) {
  const Problem problem{Op::matmul, DType::f32, {64, 64, 512}};
  std::vector<Array> rounded = problem.seeded_inputs();
  const auto of_a = elements<float>(rounded[0].view());
  for (float& value : of_a) value = static_cast<float>(f16(value));
  Array output(problem.output_layout());
  shared_compute(device_ids().back()).run_host(Op::matmul, bench::views_of(rounded), output.view());

  const std::vector<Array> exact = problem.seeded_inputs();
  const auto passes_as = [&](const char* variant) {
    return bench::workload_of(Op::matmul)
        .verify({bench::views_of(exact), output.view(), {variant}})
        .ok();
  };
  EXPECT_FALSE(passes_as("tuned"));
  EXPECT_FALSE(passes_as("split-f16"));
  EXPECT_TRUE(passes_as("tf32"));
}

template <class T>
void expect_no_swap_to_pass() {
  constexpr std::size_t n = 37;  // no power of two
  const Problem problem{Op::matmul, dtype_of<T>, {6000, n, 160}};
  const std::vector<Array> inputs = problem.seeded_inputs();
  Array output(problem.output_layout());
  shared_compute(device_ids().back()).run_host(Op::matmul, bench::views_of(inputs), output.view());
  const reference::Matmul<T, T> product{elements<T>(inputs[0].view()).data(),
                                        elements<T>(inputs[1].view()).data(), n, 160,
                                        30 * reference::unit_roundoff<T>};
  const bench::RowChecksums<T, T> checksums(product);
  const std::span<T> c = elements<T>(output.view());
  EXPECT_THAT(checksums.suspects(c.data(), 0, 6000), ::testing::Each(false));
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      std::swap(c[i], c[j]);
      EXPECT_TRUE(checksums.suspects(c.data(), 0, 1)[0]) << "columns " << i << " and " << j;
      std::swap(c[i], c[j]);
    }
  }
  std::swap(c[c.size() - 1], c[c.size() - 2]);
  EXPECT_FALSE(
      bench::workload_of(Op::matmul).verify({bench::views_of(inputs), output.view(), {}}).ok());
}

TEST(Checksums, CatchEverySwapWithinARow) {
  expect_no_swap_to_pass<float>();
  expect_no_swap_to_pass<std::int32_t>();
}

/// As `run --check` judges it.
template <class T>
bench::Verdict on_a_users_data(Op op, const std::vector<std::vector<T>>& operands,
                               const std::vector<T>& got) {
  const std::vector<HostInput> inputs(operands.begin(), operands.end());
  return bench::workload_of(op).verify({inputs, got, {}, false});
}

TEST(Verdict, AllowsForRoundingsThatAllGoOneWay) {
  for (const std::size_t n : {2000, 1000000}) {
    const std::vector<double> tenths(n, 0.1);
    const double sum = std::accumulate(tenths.begin(), tenths.end(), 0.0);
    EXPECT_TRUE(on_a_users_data<double>(Op::sum, {tenths}, {sum}).ok()) << n;
    EXPECT_FALSE(on_a_users_data<double>(Op::sum, {tenths}, {sum - 0.1}).ok()) << n;
  }
}

TEST(Verdict, SaysHowManyElementsItCouldNotJudge) {
  constexpr float inf = std::numeric_limits<float>::infinity();
  const auto agreement = [](const std::vector<float>& x, const std::vector<float>& got) {
    return on_a_users_data<float>(Op::distance, {x, std::vector<float>(x.size())}, got).agreement();
  };
  EXPECT_EQ(agreement({3}, {3}), "agrees with the reference");
  EXPECT_THAT(agreement({3, 1e30F, 1e-30F}, {3, inf, 0}),
              ::testing::HasSubstr("except that 2 elements could not be judged"));
  EXPECT_THAT(agreement({1e30F}, {inf}), ::testing::StartsWith("1 element could not be judged"));
  // In this order the finite terms overflow first, and give NaN with the infinity.
  EXPECT_TRUE(on_a_users_data<float>(Op::sum, {{-3e38F, -3e38F, inf}}, {std::nanf("")}).ok());
}

TEST(Verdict, RefusesANumberWhereTheResultOverflows) {
  EXPECT_FALSE(on_a_users_data<float>(Op::add, {{3e38F}, {3e38F}}, {1}).ok());
}

TEST(Digest, ChangesWithAnyBitAndWithTheOrder) {
  std::vector<float> values(1'500'001, 1);  // several ranges, and half a word at the end
  values[8] = 2;
  std::set seen{bench::digest(values)};
  EXPECT_FALSE(seen.insert(bench::digest(std::vector(values))).second);
  const std::span all(values);
  EXPECT_TRUE(seen.contains(bench::digest(all.first(10)) + bench::digest(all.subspan(10), 40)));
  for (const std::size_t index : {0, 1, 524'287, 524'288, 1'500'000}) {
    values[index] = std::nextafter(values[index], 2.0F);
    EXPECT_TRUE(seen.insert(bench::digest(values)).second) << index;
  }
  std::swap(values[8], values[10]);
  EXPECT_TRUE(seen.insert(bench::digest(values)).second);
}

}  // namespace
}  // namespace triptych::testing
