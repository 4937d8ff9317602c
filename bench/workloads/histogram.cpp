#include "kernels/reference/histogram.hpp"

#include <mutex>

#include "bench/cases/parallel.hpp"
#include "bench/cases/workload.hpp"

namespace triptych::bench {
namespace {

using Counts = std::vector<std::int64_t>;

/// Adds up `count(part)`, which has `length` counts, over the parts of `in`.
template <class T, class Count>
Counts count_in_parts(std::span<const T> in, std::size_t length, Count count) {
  Counts counts(length);
  std::mutex merging;
  // Each range has counts of its own, which must be few beside its elements.
  const std::size_t grain = (1 << 20) + 16 * length;
  parallel_ranges(in.size(), grain, [&](std::size_t first, std::size_t end) {
    const Counts part = count(in.subspan(first, end - first));
    const std::lock_guard lock(merging);
    std::ranges::transform(counts, part, counts.begin(), std::plus{});
  });
  return counts;
}

/// Only values that lie near an edge may have crossed it.
Verdict check_but_for_rounding(std::span<const std::int64_t> got, const Counts& expected,
                               const Counts& near_edges) {
  Verdict verdict;
  std::int64_t crossed = 0;
  for (std::size_t bin = 0; bin < got.size(); ++bin) {
    const reference::Expected<std::int64_t> allowed{
        static_cast<long double>(expected[bin] - crossed),
        static_cast<long double>(near_edges[bin + 1])};
    verdict.compare(bin, got[bin], allowed);
    if (!verdict.ok()) break;
    crossed += got[bin] - expected[bin];
  }
  return verdict;
}

Verdict verify(const Attempt& attempt) {
  return with_number(attempt.dtype(), [&]<class T>(T) {
    const auto in = elements<T>(attempt.inputs[0]);
    const std::size_t bins = attempt.options.bins;
    const Interval range = attempt.options.range.value_or(Interval{});
    const reference::Histogram<T> histogram(bins, range.low, range.high);
    const Counts counts =
        count_in_parts(in, bins, [&](auto part) { return histogram.count(part); });
    // CUB computes each bin by a formula of its own, and never consults the edges.
    if (attempt.options.variant == "cub") {
      const Counts near_edges =
          count_in_parts(in, bins + 1, [&](auto part) { return histogram.count_near_edges(part); });
      return check_but_for_rounding(elements<std::int64_t>(attempt.output), counts, near_edges);
    }
    return check_every_element<std::int64_t>(attempt.output, [&](std::size_t bin) {
      return reference::Expected<std::int64_t>{static_cast<long double>(counts[bin])};
    });
  });
}

/// Sizes are elements x bins.
std::optional<Shape> size_for(const Shape& requested) {
  if (requested.rank() == 1) return Shape(requested[0], 256);
  return requested.rank() == 2 ? std::optional(requested) : std::nullopt;
}

/// The bins cover all that seeded data can be.
void set_bins(Options& options, DType dtype, const Shape& size) {
  options.bins = size[1];
  options.range = dtype == DType::i32 ? Interval{-0x1p31, 0x1p31} : Interval{-1, 1};
}

}  // namespace

Workload histogram_workload() {
  return {.op = Op::histogram,
          .rate = Rate::bytes,
          .size_for = size_for,
          .input_shapes = [](const Shape& size) { return one_input(size[0]); },
          .operations = [](const Shape&) { return 0.0; },
          .verify = verify,
          .default_sizes = {.large = {1 << 28, 256},
                            .small = {1 << 24, 256},
                            .slow_variants = Shape(1 << 21, 256)},
          .awkward_sizes = {{0, 10},
                            {1, 1},
                            {3, 256},
                            {255, 10},
                            {1025, 1},
                            {4097, 257},
                            {2047, 5000},
                            {16383, 20000},
                            {140009, 256},
                            {140009, 5000},
                            {140009, 70000}},
          .set_parameters = set_bins,
          .depends_on_data = true};
}

}  // namespace triptych::bench
