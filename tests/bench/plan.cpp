// Plans are made here from make-believe speeds, so nothing is run.
#include "bench/measure/plan.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "bench/measure/probe.hpp"
#include "bench/measure/sizes.hpp"
#include "tests/support/devices.hpp"

namespace triptych::testing {
namespace {

using bench::Case;
using bench::Scope;
using ::testing::Contains;
using ::testing::HasSubstr;

class Planning : public ::testing::Test {
 protected:
  /// Every variant moves 10 GB/s, but for those that `slowdown` picks.
  static bench::Estimator with_speeds(const std::function<double(const Case&)>& slowdown) {
    return [slowdown](const Case& one) {
      return slowdown(one) * static_cast<double>(one.problem.bytes()) / 10e9;
    };
  }

  static std::set<std::string> names_in(const bench::Plan& plan) {
    std::set<std::string> names;
    for (const Case& one : plan.cases) names.insert(one.name());
    return names;
  }

  static std::string name_with(Case one, const std::string& variant, Scope scope = Scope::kernel) {
    one.options.variant = variant;
    one.scope = scope;
    return one.name();
  }

  /// Each case meets `tuned`, each rung meets the one below it, and all devices meet each other.
  void expect_pairs(const bench::Plan& plan) const {
    const std::set<std::string> names = names_in(plan);
    const auto is_rung = [](const Case& one) {
      return one.kind == VariantKind::own && one.options.variant != "cpu-shaped";
    };
    const auto is_minor = [&](const Case& one) {
      return machine.is_second_to_a_gpu(one.compute->device());
    };
    for (const Case& one : plan.cases) {
      EXPECT_TRUE(names.contains(name_with(one, "tuned"))) << one.name();
      const auto meets = [&](const Case& rival) {
        return std::ranges::any_of(plan.cases, [&](Case moved) {
          if (moved.problem.op != one.problem.op) return false;
          const bool has_rival = name_with(moved, rival.options.variant) == moved.name() &&
                                 moved.compute == rival.compute;
          moved.compute = one.compute;
          return has_rival && names.contains(name_with(moved, one.options.variant, one.scope));
        });
      };
      for (const Case& rival : plan.cases) {
        if (rival.problem.op != one.problem.op) continue;
        const bool are_tuned = one.options.variant == "tuned" && rival.options.variant == "tuned" &&
                               !is_minor(one) && !is_minor(rival);
        const bool are_rungs = one.compute == rival.compute && one.scope == Scope::kernel &&
                               is_rung(one) && is_rung(rival);
        if (one.scope == Scope::pinned || (!are_tuned && !are_rungs)) continue;
        EXPECT_TRUE(meets(rival)) << one.name() << " never meets " << rival.name();
      }
    }
  }

  bench::Machine machine{device_ids(), {.use_tuning_store = false}};
};

TEST_F(Planning, EveryComparisonHasAPairAtOneSize) {
  expect_pairs(bench::make_plan(machine, {}));
  const auto* const first = machine.devices().front().compute.get();
  expect_pairs(bench::make_plan(machine, {}, with_speeds([&](const Case& one) {
                                  if (one.options.variant == "textbook") return 300;
                                  if (one.kind == VariantKind::yardstick) return 2000;
                                  return one.compute == first ? 100 : 1;
                                })));
}

TEST_F(Planning, ASurveyHasEveryOperationAndLeavesTheRestToThoseWhoNameIt) {
  const auto has = [](const bench::Plan& plan, Op op, const std::string& variant) {
    return std::ranges::any_of(plan.cases, [&](const Case& one) {
      return one.problem.op == op && one.options.variant == variant;
    });
  };
  const bench::Plan survey = bench::make_plan(machine, {});
  for (const bench::Workload& workload : bench::workloads())
    EXPECT_TRUE(has(survey, workload.op, "tuned")) << name_of(workload.op);
  for (const Case& one : survey.cases) {
    if (one.problem.op != Op::argsort) continue;
    EXPECT_LE(one.problem.bytes(), 1U << 30) << one.name();
  }
  EXPECT_TRUE(has(survey, Op::add, "textbook"));
  EXPECT_FALSE(has(survey, Op::axpy, "textbook"));
  EXPECT_TRUE(has(bench::make_plan(machine, {.ops = {Op::axpy}}), Op::axpy, "textbook"));
  EXPECT_TRUE(has(bench::make_plan(machine, {.every_variant = true}), Op::axpy, "textbook"));
}

TEST_F(Planning, NoDefaultCallTakesOverHalfASecond) {
  const auto estimate =
      with_speeds([](const Case& one) { return one.options.variant == "tuned" ? 50 : 5000; });
  for (const Case& one : bench::make_plan(machine, {.ops = {Op::sum, Op::blur}}, estimate).cases)
    EXPECT_LE(estimate(one), 0.5) << one.name();
}

TEST_F(Planning, AllApisOfACpuRunTunedAtOneSize) {
  std::set<std::string> sizes;
  const bench::Selection selection{.ops = {Op::matmul}, .variants = {"tuned"}};
  for (const Case& one : bench::make_plan(machine, selection).cases) {
    if (one.compute->device().kind == DeviceKind::cpu) sizes.insert(to_string(one.problem.size));
  }
  EXPECT_LE(sizes.size(), 1);
}

TEST_F(Planning, ASlowRungAtAChosenSizeRunsOnlyIfItIsNamed) {
  const auto estimate = with_speeds([](const Case&) { return 1e6; });
  bench::Selection selection{.ops = {Op::add}, .sizes = {1000000}};
  const std::string prefix = "add/f32/1000000/" + device_ids().back();
  const bench::Plan plan = bench::make_plan(machine, selection, estimate);
  EXPECT_THAT(plan.skipped.at(prefix + "/textbook/kernel"), HasSubstr("--variant"));
  EXPECT_THAT(names_in(plan), Contains(prefix + "/tuned/kernel"));
  selection.variants = {"textbook"};
  EXPECT_THAT(names_in(bench::make_plan(machine, selection, estimate)),
              Contains(prefix + "/textbook/kernel"));
}

TEST_F(Planning, TheProbeGivesATimeForALargeCaseAndNoneForATinyOne) {
  Case one{{Op::add, DType::f32, 1 << 21}, machine.devices().back().compute.get(), {}};
  EXPECT_GT(bench::probing_estimator()(one), 0);
  one.problem.size = 1000;
  EXPECT_EQ(bench::probing_estimator()(one), 0);
}

TEST(Sizes, AStepDownKeepsCubesAndShortExtents) {
  const auto below = [](const Shape& size) {
    return bench::step_down({Op::matmul, DType::f32, size});
  };
  EXPECT_EQ(below({4096, 4096, 4096}), Shape(2048, 2048, 2048));
  EXPECT_EQ(below({64, 64, 1000000}), Shape(64, 64, 125000));
  EXPECT_EQ(bench::step_down({Op::sum, DType::f32, 1 << 28}), Shape(1 << 25));
  EXPECT_EQ(bench::step_down({Op::histogram, DType::f32, {1 << 28, 256}}), Shape(1 << 25, 256));
  EXPECT_EQ(bench::step_down({Op::pairwise, DType::f32, {16384, 16384, 3}}), Shape(4096, 4096, 3));
}

TEST(Data, IsWhatItsNameSays) {
  const auto values_of = [](bench::Data data) {
    const auto inputs = bench::Problem{Op::sort, DType::i32, 1000, data}.seeded_inputs();
    const auto values = bench::elements<std::int32_t>(inputs[0].view());
    return std::vector(values.begin(), values.end());
  };
  const auto distinct = [&](bench::Data data) {
    const auto values = values_of(data);
    return std::set(values.begin(), values.end()).size();
  };
  EXPECT_TRUE(std::ranges::is_sorted(values_of(bench::Data::sorted)));
  EXPECT_TRUE(std::ranges::is_sorted(values_of(bench::Data::reversed), std::greater{}));
  EXPECT_EQ(distinct(bench::Data::sorted), 1000);
  EXPECT_EQ(distinct(bench::Data::reversed), 1000);
  EXPECT_EQ(distinct(bench::Data::equal), 1);
  EXPECT_EQ(distinct(bench::Data::few), 16);
}

}  // namespace
}  // namespace triptych::testing
