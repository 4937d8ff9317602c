#include "kernels/reference/scan.hpp"

#include "bench/cases/parallel.hpp"
#include "bench/cases/workload.hpp"

namespace triptych::bench {
namespace {

constexpr std::size_t grain = std::size_t{1} << 18;

/// For each range of `grain` elements, the sum of all before it.
template <class T>
std::vector<reference::RunningSum<T>> sums_before_ranges(std::span<const T> in) {
  std::vector<reference::RunningSum<T>> sums(in.size() / grain + 2);
  parallel_ranges(in.size(), grain, [&](std::size_t first, std::size_t end) {
    reference::RunningSum<T> part;
    for (std::size_t i = first; i < end; ++i) part.add(in[i]);
    sums[first / grain + 1] = part;
  });
  for (std::size_t i = 1; i < sums.size(); ++i) sums[i].add(sums[i - 1]);
  return sums;
}

Verdict verify(const Attempt& attempt) {
  return with_number(attempt.dtype(), [&]<class T>(T) {
    const auto in = elements<T>(attempt.inputs[0]), got = elements<T>(attempt.output);
    const auto sums_before = sums_before_ranges(in);
    const bool is_exclusive = attempt.options.exclusive;
    const bool is_chained = attempt.options.variant == "cub";
    return check_ranges(in.size(), grain, [&](std::size_t first, std::size_t end) {
      Verdict verdict;
      reference::RunningSum<T> sum = sums_before[first / grain];
      for (std::size_t i = first; i < end; ++i) {
        if (!is_exclusive) sum.add(in[i]);
        verdict.compare<T>(i, got[i], sum.expected(attempt.random_data, is_chained));
        if (is_exclusive) sum.add(in[i]);
      }
      return verdict;
    });
  });
}

}  // namespace

Workload scan_workload() {
  return {.op = Op::scan,
          .rate = Rate::bytes,
          .size_for = any_size,
          .input_shapes = one_input,
          .operations = [](const Shape& size) { return static_cast<double>(size.size()); },
          .verify = verify,
          .default_sizes = {.large = 1 << 28, .small = 1 << 24},
          .awkward_sizes =
              {0, 1, 2, 31, 255, 257, 513, 1023, 2049, 4096, 8191, 16385, 140009, 1100009, {7, 13}},
          .adds_up = true};
}

}  // namespace triptych::bench
