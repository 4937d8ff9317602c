#include "bench/measure/plan.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "bench/measure/operation_plan.hpp"
#include "bench/measure/probe.hpp"
#include "common/reject.hpp"

namespace triptych::bench {
namespace {

void check_variant_names(const Machine& machine, const Selection& selection) {
  std::set<std::string> known;
  for (const Machine::Device& device : machine.devices()) {
    for (const Variant& variant : device.variants) {
      if (includes(selection.ops, variant.op)) known.insert(variant.name);
    }
  }
  for (const std::string& name : selection.variants) {
    if (!known.contains(name)) {
      reject("unknown variant '{}' for these devices and operations; choose from {}", name,
             fmt::join(known, ", "));
    }
  }
}

void check_not_empty(const std::vector<Shape>& sizes) {
  for (const Shape& size : sizes) {
    if (size.size() == 0) reject("size {} has no elements to time; use 1 or more", to_string(size));
  }
}

void check_one_suits(const std::vector<Shape>& sizes, Op op) {
  const Workload& workload = workload_of(op);
  const auto suits = [&](const Shape& size) { return workload.size_for(size).has_value(); };
  if (!sizes.empty() && std::ranges::none_of(sizes, suits)) {
    reject("size {} does not suit {}; give a count of elements, or a shape like {}",
           to_string(sizes[0]), name_of(op), to_string(workload.default_sizes.small));
  }
}

void check_sizes(const Selection& selection) {
  check_not_empty(selection.sizes);
  for (const auto& [op, sizes] : selection.own_sizes) {
    check_not_empty(sizes);
    check_one_suits(sizes, op);
  }
  for (const Op op : selection.ops) check_one_suits(selection.for_operation(op).sizes, op);
}

void check_data(const Selection& selection) {
  std::vector<std::string_view> suited;
  for (const Workload& workload : workloads()) {
    if (!workload.depends_on_data) continue;
    if (includes(selection.ops, workload.op)) return;
    suited.push_back(name_of(workload.op));
  }
  for (const Data data : selection.data) {
    if (data != Data::random)
      reject("--data {} is only for {}; leave it out", name_of(data), fmt::join(suited, ", "));
  }
}

/// Nothing that the user named may be dropped in silence.
std::vector<std::string> notes_on_unmatched(const Machine& machine, const Selection& selection,
                                            const std::vector<Case>& cases) {
  std::vector<std::string> notes;
  const auto expect = [&](std::string_view what, auto matches) {
    if (std::ranges::none_of(cases, matches))
      notes.push_back(fmt::format("{} has no case that can run with these options", what));
  };
  for (const Machine::Device& device : machine.devices())
    expect(device.info().id, [&](const Case& one) { return one.compute == device.compute.get(); });
  for (const Op op : selection.ops)
    expect(name_of(op), [&](const Case& one) { return one.problem.op == op; });
  for (const DType dtype : selection.dtypes)
    expect(name_of(dtype), [&](const Case& one) { return one.problem.dtype == dtype; });
  for (const std::string& variant : selection.variants)
    expect(variant, [&](const Case& one) { return one.options.variant == variant; });
  const auto has_size = [](const Case& one, const Shape& size) {
    return workload_of(one.problem.op).size_for(size) == one.problem.size;
  };
  for (const Shape& size : selection.sizes) {
    const char* const unlike_others = selection.own_sizes.empty() ? "" : ", which has no OP=,";
    expect(fmt::format("size {}{}", to_string(size), unlike_others),
           [&](const Case& one) { return has_size(one, size); });
  }
  for (const auto& [op, sizes] : selection.own_sizes) {
    for (const Shape& size : sizes) {
      expect(fmt::format("size {}={}", name_of(op), to_string(size)),
             [&](const Case& one) { return one.problem.op == op && has_size(one, size); });
    }
  }
  return notes;
}

}  // namespace

Plan make_plan(const Machine& machine, const Selection& selection, const Estimator& estimate) {
  check_sizes(selection);
  check_data(selection);
  check_variant_names(machine, selection);
  const std::vector<DType> dtypes =
      selection.dtypes.empty() ? std::vector{DType::f32} : selection.dtypes;
  const std::vector<Data> kinds_of_data =
      selection.data.empty() ? std::vector{Data::random} : selection.data;
  std::map<std::string, std::string> clock_problems;
  for (const Machine::Device& device : machine.devices())
    clock_problems[device.info().id] = clock_problem_of(*device.compute);
  Plan plan;
  for (const Workload& workload : workloads()) {
    if (!includes(selection.ops, workload.op)) continue;
    const Selection own = selection.for_operation(workload.op);
    for (const DType dtype : std::set(dtypes.begin(), dtypes.end())) {
      for (const Data data : std::set(kinds_of_data.begin(), kinds_of_data.end())) {
        if (data != Data::random && !workload.depends_on_data) continue;
        plan_operation({machine, own, estimate, clock_problems, workload, dtype, data}, plan);
      }
    }
  }
  if (plan.cases.empty() && !plan.skipped.empty()) {
    reject("no case can run. {}: {}", plan.skipped.begin()->first, plan.skipped.begin()->second);
  }
  if (plan.cases.empty()) {
    reject(
        "no variant matches this operation, type and device; `triptych list` shows each variant's "
        "types");
  }

  plan.notes = notes_on_unmatched(machine, selection, plan.cases);
  for (const auto& [device, problem] : clock_problems) {
    if (!problem.empty()) plan.notes.push_back(fmt::format("{}: {}", device, problem));
  }
  if (selection.sweep && !selection.sizes.empty())
    plan.notes.emplace_back("--full takes every variant, but sweeps over no sizes beside --size");
  std::ranges::stable_sort(plan.cases, {}, [](const Case& one) {
    const Problem& problem = one.problem;
    return std::tuple(problem.op, problem.dtype, problem.data, problem.size.size(),
                      to_string(problem.size));
  });
  return plan;
}

}  // namespace triptych::bench
