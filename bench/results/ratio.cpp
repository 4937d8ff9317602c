#include "bench/results/ratio.hpp"

#include <algorithm>

#include "common/statistics.hpp"

namespace triptych::bench::results {
namespace {

/// On the host, a kernel already works from and to ordinary arrays.
bool same_scope(const Case& a, const Case& b) {
  const auto with_copies = [](const Case& each) {
    return each.name.scope == "end-to-end" || (each.on_host && each.name.scope == "kernel");
  };
  return a.name.scope == b.name.scope || (with_copies(a) && with_copies(b));
}

/// A count of FLOPs says that every variant does that arithmetic, and a copy, a transpose or a
/// histogram handles each element once. Elsewhere variants may change the algorithm, as the
/// separable blur, the radix sort and the scan by doubling do, and only the host's `textbook` is
/// sure to be the serial code run in parallel.
bool follows_serial_algorithm(const Case& each) {
  const Name& name = each.name;
  const bool same_arithmetic = each.counter("flops") > 0 && name.op != "scan";
  return same_arithmetic || name.op == "copy" || name.op == "transpose" || name.op == "histogram" ||
         name.variant == "serial" || (each.on_host && name.variant == "textbook");
}

/// Medians within this factor are close. Repetitions follow each other at once, so they miss the
/// slow drift of clocks and of other load, which moves the host's times most.
double closeness(const Case& a, const Case& b, Runs runs) {
  const auto on_gpu_clock = [](const Case& each) {
    return each.on_gpu && each.name.scope == "kernel";
  };
  if (runs == Runs::any) return 1.25;
  return on_gpu_clock(a) && on_gpu_clock(b) ? 1.03 : 1.1;
}

/// Whether a case with no sound time might beat `seconds` on a quiet machine.
bool might_beat(const Case& unsound, double seconds) {
  const bool contender = unsound.name.scope == "kernel" && (unsound.name.variant == "tuned" ||
                                                            unsound.kind == VariantKind::yardstick);
  // A repetition cannot have lost more time than its threads spent waiting.
  const double lost = contender ? std::min(unsound.counter("core_wait"), 1.0) : 0;
  return unsound.times.front() * (1 - lost) < seconds;
}

}  // namespace

bool alike(const Case& a, const Case& b, Runs runs) {
  const bool with_serial = a.name.variant == "serial" || b.name.variant == "serial";
  return a.measured() && b.measured() && a.name.op == b.name.op && a.name.dtype == b.name.dtype &&
         a.size == b.size && same_scope(a, b) && (runs == Runs::any || a.run == b.run) &&
         (!with_serial || (follows_serial_algorithm(a) && follows_serial_algorithm(b)));
}

std::optional<Ratio> ratio(const Case* of, const Case* against, Runs runs) {
  if (of == nullptr || against == nullptr || !alike(*of, *against, runs)) return std::nullopt;
  if (!of->sound() || !against->sound()) return std::nullopt;
  return Ratio(of, against);
}

bool copies_as_much(const Case& measured, const Case& copy) {
  return measured.name.op != "copy" && measured.run == copy.run &&
         copy.name.matches(measured.name.with(&Name::op, "copy").with(&Name::shape, "")) &&
         measured.size.size() == copy.size.size() &&
         measured.counter("bytes") == copy.counter("bytes");
}

std::optional<double> time_in_copies(const Case& measured, const Case& copy) {
  if (!copies_as_much(measured, copy) || !measured.sound() || !copy.sound()) return std::nullopt;
  return measured.seconds() / copy.seconds();
}

std::optional<Standing> standing(const Case* of, const Case* against, Runs runs) {
  if (of == nullptr || against == nullptr || !alike(*of, *against, runs)) return std::nullopt;
  const auto gain = ratio(of, against, runs);
  if (!gain) return Standing::inconclusive;
  const Ratio lead = gain->value() >= 1 ? *gain : gain->inverse();
  if (lead.value() <= closeness(*of, *against, runs))
    return of->steady() && against->steady() ? Standing::tie : Standing::inconclusive;
  // Quartiles, not extremes: one repetition that drifted does not close a gap.
  if (quantile(lead.of().times, 0.75) >= quantile(lead.against().times, 0.25))
    return Standing::inconclusive;
  return gain->value() > 1 ? Standing::faster : Standing::slower;
}

const Case* fastest(const std::vector<const Case*>& field) {
  if (field.empty()) return nullptr;
  const Case* best = std::ranges::min(
      field, {}, [](const Case* each) { return std::pair(!each->sound(), each->seconds()); });
  const auto doubtful = std::ranges::find_if(field, [&](const Case* each) {
    return !each->sound() && might_beat(*each, best->seconds());
  });
  return best->sound() && doubtful != field.end() ? *doubtful : best;
}

}  // namespace triptych::bench::results
