#include "kernels/reference/sort.hpp"

#include <atomic>
#include <cstring>

#include "bench/cases/data.hpp"
#include "bench/cases/parallel.hpp"
#include "bench/cases/workload.hpp"

namespace triptych::bench {
namespace {

constexpr std::size_t grain = std::size_t{1} << 18;
/// Up to here, sorting again costs next to nothing.
constexpr std::size_t small_size = std::size_t{1} << 15;

template <class T>
std::uint64_t bits_of(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <class T>
Verdict compare_with_reference(std::span<const T> in, std::span<const T> got) {
  const std::vector<T> expected = reference::sort(in);
  Verdict verdict;
  for (std::size_t i = 0; i < got.size(); ++i) {
    verdict.compare<T>(i, got[i], {static_cast<reference::Wider<T>>(expected[i])});
    // `compare` takes any NaN for any other, but their order is part of the result.
    if (std::isnan(got[i]) && std::isnan(expected[i]) && bits_of(got[i]) != bits_of(expected[i])) {
      verdict.record({i, static_cast<long double>(got[i]), static_cast<long double>(expected[i])},
                     1);
    }
  }
  return verdict;
}

/// What sorting must leave as it is.
struct Fingerprint {
  std::uint64_t contents = 0;  ///< a sum of hashes, so the same in any order
  /// Only zeros and NaNs can be equal and yet differ, so only they show whether a sort is stable.
  std::vector<std::uint64_t> zeros, nans;

  bool operator==(const Fingerprint&) const = default;
};

template <class T>
Fingerprint fingerprint(std::span<const T> values) {
  std::vector<Fingerprint> parts((values.size() + grain - 1) / grain);
  parallel_ranges(values.size(), grain, [&](std::size_t first, std::size_t end) {
    Fingerprint part;
    for (const T value : values.subspan(first, end - first)) {
      part.contents += random_bits(0, bits_of(value));
      if (value == 0) part.zeros.push_back(bits_of(value));
      if (std::isnan(value)) part.nans.push_back(bits_of(value));
    }
    parts[first / grain] = std::move(part);
  });
  Fingerprint all;
  for (const Fingerprint& part : parts) {
    all.contents += part.contents;
    all.zeros.insert(all.zeros.end(), part.zeros.begin(), part.zeros.end());
    all.nans.insert(all.nans.end(), part.nans.begin(), part.nans.end());
  }
  return all;
}

template <class T>
bool ascends(std::span<const T> values) {
  std::atomic<bool> ordered = true;
  parallel_ranges(values.size() - 1, grain, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      if (reference::sorts_before(values[i + 1], values[i])) ordered = false;
    }
  });
  return ordered;
}

Verdict verify(const Attempt& attempt) {
  return with_number(attempt.dtype(), [&]<class T>(T) {
    const auto in = elements<T>(attempt.inputs[0]), got = elements<T>(attempt.output);
    // Linear time is enough to accept an output. Saying which element is wrong takes a sort.
    if (in.size() > small_size && ascends(got) && fingerprint(in) == fingerprint(got)) {
      return Verdict{};
    }
    return compare_with_reference(in, got);
  });
}

}  // namespace

Workload sort_workload() {
  return {.op = Op::sort,
          .rate = Rate::elements,
          .size_for = one_dimension,
          .input_shapes = one_input,
          .operations = [](const Shape&) { return 0.0; },
          .verify = verify,
          .default_sizes = {.large = 1 << 28, .small = 1 << 22, .slow_variants = Shape(1 << 18)},
          .awkward_sizes = {0, 1, 2, 3, 32, 33, 34, 65, 1021, 4096, 4097, 8191, 8192, 8193, 16385,
                            32768, 40961, 140009},
          .depends_on_data = true,
          .is_representative = true};
}

}  // namespace triptych::bench
