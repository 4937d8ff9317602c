#include "bench/costs/costs.hpp"

#include <algorithm>

#include "bench/costs/names.hpp"
#include "bench/measure/sizes.hpp"
#include "common/reject.hpp"

namespace triptych::bench {
namespace {

template <class Range, class T>
bool allows(const Range& chosen, const T& value) {
  return chosen.empty() || std::ranges::count(chosen, value) > 0;
}

std::vector<Shape> transfer_sizes(const DeviceInfo& device, const Selection& selection) {
  if (!selection.sizes.empty()) return selection.sizes;
  const Shape usual =
      fitting_size({Op::add, DType::f32, std::size_t{1} << (is_large(device) ? 24 : 22)}, device);
  std::vector<Shape> sizes;
  if (selection.sweep) sizes = sweep_sizes(workload_of(Op::add), usual);
  sizes.push_back(usual);
  return sizes;
}

std::vector<CostCase> cases_on(Compute& compute, const Selection& selection) {
  std::vector<CostCase> all = startup_cases(compute.device());
  std::ranges::move(launch_cases(compute.device()), std::back_inserter(all));
  for (const Shape& size : transfer_sizes(compute.device(), selection)) {
    if (size.size() == 0) reject("size {} has no elements to time; use 1 or more", to_string(size));
    std::ranges::move(transfer_cases(compute, size), std::back_inserter(all));
  }
  return all;
}

bool selects_nothing(const Selection& selection) {
  return selection.ops.empty() && selection.variants.empty() && selection.dtypes.empty() &&
         selection.sizes.empty() && selection.own_sizes.empty() && selection.scopes.empty() &&
         selection.data.empty();
}

}  // namespace

std::vector<std::string> take_cost_ops(std::vector<std::string>& ops) {
  std::vector<std::string> taken;
  std::ranges::copy_if(ops, std::back_inserter(taken), is_cost);
  std::erase_if(ops, is_cost);
  return taken;
}

Costs::Costs(const Machine& machine) : Costs(machine, {}, {.every_variant = true}) {}

Costs::Costs(const Machine& machine, const std::vector<std::string>& ops,
             const Selection& selection) {
  if (ops.empty() && !selects_nothing(selection)) return;
  std::vector<std::string_view> scopes;
  std::ranges::transform(selection.scopes, std::back_inserter(scopes),
                         [](Scope scope) { return name_of(scope); });
  const bool takes_repeats = selection.every_variant || !selection.variants.empty();

  for (const Machine::Device& device : machine.devices()) {
    for (CostCase& one : cases_on(*device.compute, selection)) {
      // Beside a GPU, OpenCL on the CPU would add many seconds of process starts and little news.
      const bool is_repeat =
          one.is_repeat || (one.op == "startup" && machine.is_second_to_a_gpu(device.info()));
      // A CPU's driver compiles for a second at each cold start.
      const bool is_slow =
          ops.empty() && one.scope == "cold" && device.info().kind == DeviceKind::cpu;
      std::string name = fmt::format("{}/f32/{}/{}/{}/{}", one.op, to_string(one.size),
                                     device.info().id, one.variant, one.scope);
      const bool is_new =
          std::ranges::none_of(cases_, [&](auto& old) { return old.first == name; });
      if (is_new && allows(ops, one.op) && allows(selection.variants, one.variant) &&
          allows(selection.dtypes, DType::f32) && allows(scopes, one.scope) &&
          (takes_repeats || !(is_repeat || is_slow))) {
        cases_.emplace_back(std::move(name), std::move(one));
      }
    }
  }
  for (const std::string& op : ops) {
    if (std::ranges::none_of(cases_, [&](const auto& each) { return each.second.op == op; })) {
      reject("no {} case matches these options; {}", op,
             op.ends_with("load") && selects_nothing(selection)
                 ? "OpenMP makes no copies, so choose a CUDA or OpenCL device"
                 : "leave out --variant, --dtype and --scope");
    }
  }
  const auto can_run = [](const auto& each) { return each.second.obstacle.empty(); };
  if (!ops.empty() && std::ranges::none_of(cases_, can_run))
    reject("no case can run. {}: {}", cases_[0].first, cases_[0].second.obstacle);
}

void Costs::add_to(Suite& suite) {
  const auto sample = [this](std::size_t /*calls*/) {
    Sample taken = sampler_();
    taken.counters.try_emplace("error", 0);  // a case that reports none demands exact results
    return taken;
  };
  for (const auto& entry : cases_) {
    const CostCase& one = entry.second;
    if (!one.obstacle.empty()) {
      Suite::skip(entry.first, one.obstacle);
      continue;
    }
    const auto check_again = [this, &one] {
      if (one.is_in_process) prepare(one);
    };
    suite.add({.name = entry.first,
               .begin = [this, &one] { prepare(one); },
               .sample = sample,
               .end = check_again,
               .is_one_call = true,
               .is_in_process = one.is_in_process});
  }
}

void Costs::prepare(const CostCase& one) {
  sampler_ = {};  // frees the last case's arrays first
  sampler_ = one.prepare();
}

}  // namespace triptych::bench
