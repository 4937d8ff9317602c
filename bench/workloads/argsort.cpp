#include "kernels/reference/argsort.hpp"

#include <atomic>

#include "bench/cases/parallel.hpp"
#include "bench/cases/workload.hpp"

namespace triptych::bench {
namespace {

/// Whether the positions exist, and ascend strictly by key and then by position. None can then
/// occur twice, so each occurs once.
template <class T>
bool is_stable_order(std::span<const T> keys, std::span<const std::int32_t> order) {
  const auto exists = [&](std::int32_t position) {
    return position >= 0 && static_cast<std::size_t>(position) < keys.size();
  };
  std::atomic<bool> is_right = true;
  parallel_ranges(order.size(), 1 << 16, [&](std::size_t first, std::size_t end) {
    // With the last position of the range before.
    const auto part = order.first(end).subspan(first == 0 ? 0 : first - 1);
    if (!std::ranges::all_of(part, exists)) {
      is_right = false;
      return;
    }
    // A loop of loads alone keeps many cache misses in flight.
    std::vector<T> sorted(part.size());
    for (std::size_t i = 0; i < part.size(); ++i) sorted[i] = keys[part[i]];
    for (std::size_t i = 1; i < part.size(); ++i) {
      const bool ascends = reference::sorts_before(sorted[i - 1], sorted[i]);
      const bool descends = reference::sorts_before(sorted[i], sorted[i - 1]);
      if (descends || !(ascends || part[i - 1] < part[i])) is_right = false;
    }
  });
  return is_right;
}

Verdict verify(const Attempt& attempt) {
  return with_number(attempt.dtype(), [&]<class T>(T) {
    const auto keys = elements<T>(attempt.inputs[0]);
    // Linear time is enough to accept an output. Saying which element is wrong takes a sort.
    if (is_stable_order(keys, elements<std::int32_t>(attempt.output))) return Verdict{};
    const std::vector<std::int32_t> order = reference::argsort(keys);
    return check_every_element<std::int32_t>(attempt.output, [&](std::size_t i) {
      return reference::Expected<std::int32_t>{static_cast<double>(order[i])};
    });
  });
}

}  // namespace

Workload argsort_workload() {
  return {.op = Op::argsort,
          .rate = Rate::elements,
          .size_for = one_dimension,
          .input_shapes = one_input,
          .operations = [](const Shape&) { return 0.0; },
          .verify = verify,
          .default_sizes = {.large = 1 << 28, .small = 1 << 22, .slow_variants = Shape(1 << 18)},
          .awkward_sizes = {0, 1, 2, 33, 257, 1021, 4096, 4097, 8191, 16385, 40961, 140009},
          .depends_on_data = true};
}

}  // namespace triptych::bench
