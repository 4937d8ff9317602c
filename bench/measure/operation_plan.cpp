// Only cases of one size can be compared, yet a size that suits a GPU can take a plain loop
// minutes. So each variant gets the largest size at which it is quick, and its rivals join it
// there.
#include "bench/measure/operation_plan.hpp"

#include <set>

#include "bench/measure/sizes.hpp"

namespace triptych::bench {
namespace {

/// The longest call that a default size may take. Headline figures get longer than a ladder's.
constexpr double longest_headline_seconds = 0.5;
constexpr double longest_lesser_seconds = 0.25;
/// At a size that the user chose. It is also when a desktop's watchdog resets its GPU.
constexpr double longest_unasked_seconds = 2;

/// Filling and checking larger arrays for every operation would take most of a survey's time.
constexpr std::size_t most_brief_bytes = std::size_t{1} << 30;

/// One variant on one device.
struct Entrant {
  const Machine::Device* device;
  const Variant* variant;
  Shape size{};  ///< its own default

  bool is(std::string_view name) const { return variant->name == name; }
  bool is_tuned() const { return is("tuned"); }
  /// One of our variants that is expected to be slower than `tuned`.
  bool is_lesser() const { return variant->kind == VariantKind::own && !is_tuned(); }
  /// A step of the ladder on the way to `tuned`, which a CPU's kernel on a GPU is not.
  bool is_rung() const { return is_lesser() && !is("cpu-shaped"); }
  bool is_middle_rung() const {
    return is_rung() && !is("serial") && !is("textbook") && !is("gpu-shaped");
  }
  bool can_run() const { return variant->unavailable.empty(); }
};

bool is_smaller(const Shape& a, const Shape& b) { return a.size() < b.size(); }

class Planner : Contest {
 public:
  Planner(const Contest& contest, Plan& plan) : Contest(contest), plan_(plan) {
    for (const Machine::Device& device : machine.devices()) {
      for (const Variant& variant : device.variants) {
        if (takes_part({&device, &variant})) entrants_.push_back({&device, &variant});
      }
    }
  }

  void add_chosen_sizes() {
    for (const Entrant& entrant : entrants_) {
      for (const Shape& requested : selection.sizes) {
        if (const auto size = workload.size_for(requested)) add_scopes(entrant, *size);
      }
    }
  }

  void add_default_sizes() {
    for (const Entrant& entrant : entrants_) add_ways_of_copying(entrant);
    if (is_brief())
      std::erase_if(entrants_, [&](const Entrant& each) { return !is_essential(each); });
    for (const Machine::Device& device : machine.devices()) choose_sizes(device);
    for (const Entrant& entrant : entrants_) {
      add_scopes(entrant, entrant.size);
      for (const Entrant& rival : entrants_) {
        if (!is_smaller(rival.size, entrant.size) || !joins(entrant, rival)) continue;
        // A ladder compares kernels alone; devices are compared with their copies too.
        is_named() || rival.is_tuned() ? add_scopes(entrant, rival.size)
                                       : add(entrant, rival.size, Scope::kernel);
      }
      if (selection.sweep && (is_named() || entrant.is_tuned() || entrant.is("serial"))) {
        for (const Shape& size : sweep_sizes(workload, entrant.size)) add_scopes(entrant, size);
      }
    }
  }

 private:
  const DefaultSizes& sizes() const { return workload.default_sizes; }
  bool is_named() const { return !selection.variants.empty(); }
  /// In a survey, most operations get only the kernels that tell what no other operation does.
  bool is_brief() const { return selection.is_survey() && !workload.is_representative; }

  /// `tuned`, the libraries, and a ladder that has steps between `textbook` and `tuned`.
  bool is_essential(const Entrant& entrant) const {
    if (is_minor(entrant)) return false;
    if (!entrant.is_lesser()) return true;
    return entrant.is_rung() &&
           std::ranges::any_of(entrant.device->variants, [&](const Variant& variant) {
             const Entrant other{entrant.device, &variant};
             return takes_part(other) && other.is_middle_rung();
           });
  }

  /// Beside a GPU, the same API on the CPU serves only to show that `tuned` is portable.
  bool is_minor(const Entrant& entrant) const {
    return !is_named() && !selection.every_variant && selection.sizes.empty() &&
           machine.is_second_to_a_gpu(entrant.device->info());
  }

  bool takes_part(const Entrant& entrant) const {
    const Variant& variant = *entrant.variant;
    if (variant.op != workload.op || std::ranges::count(variant.dtypes, dtype) == 0) return false;
    if (is_named() || selection.every_variant) return includes(selection.variants, variant.name);
    if (is_minor(entrant)) return entrant.is_tuned();
    // A CPU's driver compiles each kernel for seconds, and a GPU's steps teach nothing there.
    const DeviceInfo& device = entrant.device->info();
    return device.kind == DeviceKind::gpu || !device.compiles_at_run_time ||
           entrant.is("textbook") || entrant.is("gpu-shaped") || entrant.is_tuned();
  }

  /// Whether `entrant` runs at the size of `rival` too, so that the two can be compared.
  bool joins(const Entrant& entrant, const Entrant& rival) const {
    if (!entrant.can_run() || !rival.can_run()) return false;
    if (is_named()) return true;
    if (is_minor(rival) && entrant.device->info().kind == DeviceKind::gpu) return false;
    if (rival.is_tuned()) return !entrant.is_lesser();
    return entrant.device == rival.device &&
           (entrant.is_tuned() || (entrant.is_rung() && rival.is_rung()));
  }

  void choose_sizes(const Machine::Device& device) {
    std::vector<Entrant*> team;
    for (Entrant& entrant : entrants_) {
      if (entrant.device == &device) team.push_back(&entrant);
    }
    if (team.empty()) return;
    Shape largest = default_size(workload, dtype, device.info());
    while (is_brief() && problem_of(largest).bytes() > most_brief_bytes) largest = halved(largest);
    if (is_minor(*team[0])) {
      // Filling and checking a GPU's arrays for it would take a fifth of the whole run.
      const Shape modest = std::max(step_down(problem_of(largest)), sizes().small, is_smaller);
      largest = std::min(largest, modest, is_smaller);
    }
    for (const Entrant* entrant : team) {
      if (entrant->is_tuned()) largest = quick_size(*entrant, largest);
    }
    Shape ladder = largest;
    for (Entrant* entrant : team) {
      entrant->size =
          entrant->is_tuned() ? largest : quick_size(*entrant, first_guess(*entrant, largest));
      if (entrant->is_rung()) ladder = std::min(ladder, entrant->size, is_smaller);
    }
    // The slow rungs share one size, at which the whole ladder can be read.
    for (Entrant* entrant : team) {
      if (entrant->is_rung() && entrant->size != largest) entrant->size = ladder;
    }
  }

  /// What is known to be slow starts small, so that its size seldom depends on a probe.
  Shape first_guess(const Entrant& entrant, const Shape& largest) const {
    if (!entrant.is_lesser()) return largest;
    const Shape guess = entrant.device->info().kind == DeviceKind::cpu
                            ? sizes().slow_variants.value_or(largest)
                        : entrant.is_rung() ? largest
                                            : sizes().small;
    return std::min(largest, guess, is_smaller);
  }

  /// `wanted`, or the largest step below it at which the variant is quick.
  Shape quick_size(const Entrant& entrant, const Shape& wanted) const {
    const double limit = entrant.is_lesser() ? longest_lesser_seconds : longest_headline_seconds;
    return size_within(limit, problem_of(wanted), seconds_of(entrant, wanted));
  }

  double seconds_of(const Entrant& entrant, const Shape& size) const {
    return estimate && entrant.can_run() ? estimate(case_of(entrant, size, Scope::kernel)) : 0;
  }

  /// The one size at which plain, overlapped and pinned copies are compared.
  void add_ways_of_copying(const Entrant& entrant) {
    const std::optional<Shape>& size = sizes().with_copies;
    const DeviceInfo& device = entrant.device->info();
    if (!size || !is_large(device) || !fits_comfortably(problem_of(*size), device)) return;
    if (!entrant.is_tuned() && !entrant.is("textbook") && !entrant.is("serial")) return;
    if (is_minor(entrant)) return;
    if (device.kind == DeviceKind::gpu && seconds_of(entrant, *size) > longest_headline_seconds)
      return;
    add(entrant, *size, Scope::kernel);
    if (device.on_host) return;
    add(entrant, *size, Scope::end_to_end);
    if (entrant.is_tuned()) add(entrant, *size, Scope::pinned);
  }

  /// The scopes that were asked for, or else the default ones.
  std::vector<Scope> scopes_of(const Entrant& entrant) const {
    const bool is_chosen = is_named() || entrant.is_tuned();
    if (!selection.scopes.empty()) {
      const bool shows_copies = is_chosen || entrant.is("textbook") || entrant.is("serial");
      return shows_copies ? selection.scopes : std::vector{Scope::kernel};
    }
    const bool omits_copies = is_brief() && !sizes().with_copies;
    if (entrant.device->info().on_host || is_minor(entrant) || omits_copies) return {Scope::kernel};
    // Plain copies of the large default sizes take long.
    if (is_chosen || (entrant.is("textbook") && !selection.sizes.empty()))
      return {Scope::kernel, Scope::end_to_end};
    return {Scope::kernel};
  }

  void add_scopes(const Entrant& entrant, const Shape& size) {
    const std::string reason = obstacle(entrant, size);
    for (const Scope scope : scopes_of(entrant)) add(entrant, size, scope, reason);
  }

  void add(const Entrant& entrant, const Shape& size, Scope scope) {
    add(entrant, size, scope, obstacle(entrant, size));
  }

  void add(const Entrant& entrant, const Shape& size, Scope scope, std::string reason) {
    if (!includes(selection.scopes, scope)) return;
    if (reason.empty() && scope == Scope::kernel)
      reason = clock_problems.at(entrant.device->info().id);
    const Case one = case_of(entrant, size, scope);
    if (!added_.insert(one.name()).second) return;
    if (reason.empty()) {
      plan_.cases.push_back(one);
    } else {
      plan_.skipped[one.name()] = reason;
    }
  }

  std::string obstacle(const Entrant& entrant, const Shape& size) const {
    if (!entrant.can_run()) return entrant.variant->unavailable;
    std::string too_large = why_too_large(problem_of(size), entrant.device->info());
    if (!too_large.empty()) return too_large;
    if (!selection.sizes.empty() && !is_named() && entrant.is_lesser() &&
        seconds_of(entrant, size) > longest_unasked_seconds) {
      return "each call would take seconds at this size; name it with --variant to run it anyway";
    }
    return {};
  }

  Problem problem_of(const Shape& size) const { return {workload.op, dtype, size, data}; }

  Case case_of(const Entrant& entrant, const Shape& size, Scope scope) const {
    const Variant& variant = *entrant.variant;
    return {.problem = problem_of(size),
            .compute = entrant.device->compute.get(),
            .options = {variant.name},
            .kind = variant.kind,
            .scope = scope,
            .nvidia_only = std::ranges::count(variant.nvidia_only, dtype) > 0,
            .meters_energy = scope == Scope::kernel && entrant.is_tuned() &&
                             (!selection.is_survey() || (!is_brief() && size == entrant.size))};
  }

  Plan& plan_;
  std::vector<Entrant> entrants_;
  std::set<std::string> added_;
};

}  // namespace

void plan_operation(const Contest& contest, Plan& plan) {
  Planner planner(contest, plan);
  contest.selection.sizes.empty() ? planner.add_default_sizes() : planner.add_chosen_sizes();
}

}  // namespace triptych::bench
