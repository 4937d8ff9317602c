#include "bench/results/analysis.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>

#include "bench/cases/workload.hpp"

namespace triptych::bench::results {
namespace {

/// Nothing for an operation that this version does not know.
std::optional<Shape> usual_size(const Case& measured) {
  for (const Workload& workload : workloads()) {
    if (name_of(workload.op) == measured.name.op) return workload.default_sizes.large;
  }
  return std::nullopt;
}

/// Whether a size is square or cubic, apart from extents that stay as in `main`: those that differ
/// from the first in the usual size, as a histogram's bins do.
bool is_on_curve(const Shape& size, const Case& main) {
  if (size.rank() != main.size.rank()) return false;
  const std::optional<Shape> usual = usual_size(main);
  for (std::size_t axis = 1; axis < size.rank(); ++axis) {
    const bool stays = usual && usual->rank() == size.rank() && (*usual)[axis] != (*usual)[0];
    if (size[axis] != (stays ? main.size[axis] : size[0])) return false;
  }
  return true;
}

/// The usual size goes before a larger one: 4097^3 is measured as a hard case, not as a headline.
std::pair<bool, std::size_t> prominence(const Case& measured) {
  return {usual_size(measured) == measured.size, measured.size.size()};
}

const Case* main_of(const std::vector<const Case*>& cases) {
  const Case* main = nullptr;
  for (const Case* each : cases) {
    if (main == nullptr || each->run < main->run ||
        (each->run == main->run && prominence(*each) > prominence(*main)))
      main = each;
  }
  return main;
}

std::size_t count_apis(const Machine& machine, const Name& pattern) {
  std::set<std::string> backends;
  for (const Case* each : machine.select(pattern))
    backends.insert(machine.device(each->name.device).backend);
  return backends.size();
}

const Case* fastest_rival(const Machine& machine, const Case& measured,
                          const std::function<bool(const Case&)>& qualifies) {
  std::vector<const Case*> field = machine.of_run(measured.run);
  std::erase_if(field,
                [&](const Case* each) { return !alike(*each, measured) || !qualifies(*each); });
  return fastest(field);
}

bool share_hardware(const Machine& machine, const Case& a, const Case& b) {
  return a.on_gpu == b.on_gpu &&
         hardware_of(machine, a.name.device) == hardware_of(machine, b.name.device);
}

}  // namespace

std::string hardware_of(const Machine& machine, const std::string& device) {
  const DeviceInfo& info = machine.device(device);
  if (info.kind == DeviceKind::gpu) return info.name;
  // Each OpenCL driver has its own name for the CPU. The host's is the plain one.
  const auto host = std::ranges::find_if(machine.devices, &DeviceInfo::on_host);
  return host == machine.devices.end() ? info.name : host->name;
}

std::vector<std::string> hardware_names(const Machine& machine) {
  std::vector<std::string> names;
  for (const DeviceInfo& device : machine.devices) {
    const std::string name = hardware_of(machine, device.id);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

bool is_transplant(const Case& measured) {
  return measured.name.variant == "gpu-shaped" || measured.name.variant == "cpu-shaped";
}

const Case* main_case(const Machine& machine, const Name& pattern) {
  return main_of(machine.select(pattern));
}

const Case* leading_case(const Machine& machine, const Name& pattern) {
  if (const Case* tuned = main_case(machine, pattern.with(&Name::variant, "tuned"))) return tuned;
  std::vector<const Case*> own = machine.select(pattern);
  std::erase_if(
      own, [](const Case* each) { return each->kind != VariantKind::own || is_transplant(*each); });
  const Case* main = main_of(own);
  std::erase_if(own, [&](const Case* each) { return each->size != main->size; });
  return fastest(own);
}

std::vector<const Case*> leaders(const Machine& machine, const Name& pattern) {
  std::vector<const Case*> cases;
  for (const Name& device : machine.distinct({&Name::device}, pattern)) {
    if (const Case* leader = leading_case(machine, device)) cases.push_back(leader);
  }
  return cases;
}

const Case* fastest_gpu(const Machine& machine, const Name& pattern) {
  std::vector<const Case*> field = leaders(machine, pattern);
  std::erase_if(field, [](const Case* each) { return !each->on_gpu; });
  return fastest(field);
}

std::vector<Name> headline_operations(const Machine& machine) {
  const auto weight = [&](const Name& sized) {
    const Case* main = main_case(machine, sized);
    return std::tuple(-static_cast<std::ptrdiff_t>(main->run),
                      count_apis(machine, sized.with(&Name::variant, "tuned")),
                      count_apis(machine, sized), prominence(*main));
  };
  std::vector<Name> operations = machine.distinct({&Name::op, &Name::dtype});
  for (Name& operation : operations)
    operation = std::ranges::max(machine.distinct({&Name::shape}, operation), {}, weight);
  return operations;
}

const Case* with_copies(const Machine& machine, const Case& kernel) {
  return kernel.on_host ? &kernel : machine.find(kernel.name.with(&Name::scope, "end-to-end"));
}

const Case* best_cpu_code(const Machine& machine, const Case& measured) {
  return fastest_rival(machine, measured, [](const Case& each) {
    return !each.on_gpu && each.kind != VariantKind::opt_in;
  });
}

const Case* best_yardstick(const Machine& machine, const Case& measured) {
  return fastest_rival(machine, measured, [&](const Case& each) {
    return each.kind == VariantKind::yardstick && share_hardware(machine, each, measured);
  });
}

const Case* rival(const Machine& machine, const Case& measured, const std::string& device,
                  const std::string& variant) {
  return fastest_rival(machine, measured, [&](const Case& each) {
    return each.name.matches({.device = device, .variant = variant});
  });
}

const Case* twin(const Machine& machine, const Case& measured) {
  const std::string& backend = machine.device(measured.name.device).backend;
  return fastest_rival(machine, measured, [&](const Case& each) {
    return each.name.variant == measured.name.variant && share_hardware(machine, each, measured) &&
           machine.device(each.name.device).backend != backend;
  });
}

std::vector<Pair> counted_pairs(const Machine& machine, const std::string& scope,
                                const PairAt& pair_at) {
  std::vector<Pair> counted;
  for (const Name& headline : headline_operations(machine)) {
    const Name operation = headline.with(&Name::shape, "").with(&Name::scope, scope);
    std::vector<Pair> pairs;
    for (const Name& sized : machine.distinct({&Name::shape}, operation)) {
      const Pair pair = pair_at(sized);
      if (standing(pair.first, pair.second)) pairs.push_back(pair);
    }
    if (machine.ran_with("--size")) {
      counted.insert(counted.end(), pairs.begin(), pairs.end());
    } else if (!pairs.empty()) {
      counted.push_back(std::ranges::max(pairs, {}, [&](const Pair& pair) {
        const Name& name = pair.first->name;
        return std::tuple(name.variant == "tuned", name.shape == headline.shape,
                          pair.first->size.size());
      }));
    }
  }
  return counted;
}

Pair leader_and_twin(const Machine& machine, const Name& pattern, const std::string& device) {
  const Case* leader = leading_case(machine, pattern);
  if (leader == nullptr) return {};
  return {leader, rival(machine, *leader, device, leader->name.variant)};
}

std::vector<std::pair<const DeviceInfo*, const DeviceInfo*>> sibling_devices(const Machine& machine,
                                                                             DeviceKind kind) {
  std::vector<std::pair<const DeviceInfo*, const DeviceInfo*>> siblings;
  for (const DeviceInfo& first : machine.devices) {
    for (const DeviceInfo& second : machine.devices) {
      if (&first < &second && first.kind == kind && second.kind == kind &&
          first.backend != second.backend &&
          hardware_of(machine, first.id) == hardware_of(machine, second.id))
        siblings.emplace_back(&first, &second);
    }
  }
  return siblings;
}

std::optional<Ratio> over_best_cpu_code(const Machine& machine, const Case* measured) {
  if (measured == nullptr) return std::nullopt;
  return ratio(measured, best_cpu_code(machine, *measured));
}

std::optional<Ratio> against_yardstick(const Machine& machine, const Case* measured) {
  if (measured == nullptr || measured->kind == VariantKind::yardstick) return std::nullopt;
  return ratio(measured, best_yardstick(machine, *measured));
}

std::vector<Pair> race(const Machine& machine, const Name& operation,
                       const std::string& host_variant) {
  std::vector<Pair> pairs;
  const Name pattern{operation.op, operation.dtype, "", "", host_variant, "kernel"};
  for (const Case* host : sweep(machine, pattern)) {
    const Case* gpu = fastest_rival(machine, *host, [](const Case& each) {
      return each.on_gpu && each.name.matches({.variant = "tuned", .scope = "end-to-end"});
    });
    if (host->on_host && gpu != nullptr) pairs.emplace_back(gpu, host);
  }
  return pairs;
}

const Case* break_even(const Machine& machine, const Name& operation,
                       const std::string& host_variant) {
  const Case* from = nullptr;
  for (const auto& [gpu, host] : race(machine, operation, host_variant)) {
    const Standing verdict = standing(gpu, host).value_or(Standing::inconclusive);
    if (verdict == Standing::faster && from == nullptr) from = host;
    if (verdict == Standing::slower || verdict == Standing::tie) from = nullptr;
  }
  return from;
}

std::vector<const Case*> sweep(const Machine& machine, const Name& pattern) {
  std::vector<const Case*> cases = machine.select(pattern);
  const Case* main = main_case(machine, {.op = pattern.op, .dtype = pattern.dtype});
  std::erase_if(cases, [&](const Case* each) { return !is_on_curve(each->size, *main); });
  std::ranges::sort(cases, {}, [](const Case* each) { return each->size[0]; });
  return cases;
}

std::vector<Name> operations_of(const std::vector<Machine>& machines) {
  std::vector<Name> all;
  for (const Machine& machine : machines) {
    for (Name& each : machine.distinct({&Name::op, &Name::dtype}, {.scope = "kernel"})) {
      if (std::ranges::count(all, each) == 0) all.push_back(std::move(each));
    }
  }
  return all;
}

}  // namespace triptych::bench::results
