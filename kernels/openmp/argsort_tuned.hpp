// The tuned argsort.
//
// Vector instructions sort plain numbers, not pairs. So a key and its position are packed into one
// number, with the key in the high bits, and those go through the tuned sort. No two are equal, and
// of equal keys the earlier is less, so the result is stable.
//
// A 64-bit key does not fit beside its position. It is sorted by its high bits, and then each run
// of keys that tie in those is sorted by the rest.
#pragma once

#include <omp.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include "kernels/openmp/sort_tuned.hpp"

namespace triptych::openmp {

/// An unsigned number of the key's size that orders as `before` does.
template <class T>
auto ordinal_of(T key) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
  const auto bits = std::bit_cast<Bits>(key);
  if constexpr (std::is_integral_v<T>) {
    return bits ^ sign;
  } else {
    constexpr auto infinity = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
    const Bits magnitude = bits & ~sign;
    const Bits ordinal = (bits & sign) != 0 ? sign - magnitude : sign + magnitude;
    return magnitude > infinity ? ~Bits{0} : ordinal;
  }
}

/// Doubles that stand for numbers of 63 bits, in the same order: every vector unit can compare
/// doubles, but not 64-bit integers. None is zero, subnormal or a NaN.
struct OrderedDouble {
  static constexpr int bits = 63;

  static double from(std::uint64_t number) {
    const std::uint64_t centred = number - half;
    const std::uint64_t negative = 0 - (centred >> 63);  // all ones, or none
    return std::bit_cast<double>(((centred ^ negative) + least_normal) | negative << 63);
  }

  static std::uint64_t to_number(double value) {
    const auto pattern = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t negative = 0 - (pattern >> 63);
    const std::uint64_t magnitude = pattern << 1 >> 1;
    return ((magnitude - least_normal) ^ negative) + half;
  }

 private:
  static constexpr std::uint64_t half = std::uint64_t{1} << 62;
  static constexpr std::uint64_t least_normal = std::uint64_t{1} << 52;
};

template <class T>
class TunedArgsort {
 public:
  /// `scratch` has room for 2 * n.
  TunedArgsort(const Cpu& cpu, const T* keys, std::int32_t* order, double* scratch, size_t n)
      : cpu_(cpu),
        keys_(keys),
        order_(order),
        packed_(scratch),
        sorted_(scratch + n),
        n_(n),
        position_bits_(static_cast<int>(std::bit_width(n - 1))),
        low_bits_(std::max(key_bits + position_bits_ - OrderedDouble::bits, 0)) {}

  void run() const {
    for_each_index({0, n_},
                   [*this](size_t i) { packed_[i] = pack(ordinal_of(keys_[i]) >> low_bits_, i); });
    sort_packed({0, n_});
    if constexpr (sizeof(T) == 8) {
      if (any_key_has_low_bits()) break_ties();
    }
  }

 private:
  static constexpr int key_bits = 8 * sizeof(T);
  static constexpr size_t chunk = 16 * 1024;

  struct Range {
    size_t first, end;
    size_t size() const { return end - first; }
  };

  double pack(std::uint64_t key, std::uint64_t position) const {
    return OrderedDouble::from(key << position_bits_ | position);
  }
  std::int32_t position_in(double packed) const {
    const std::uint64_t mask = (std::uint64_t{1} << position_bits_) - 1;
    return static_cast<std::int32_t>(OrderedDouble::to_number(packed) & mask);
  }
  bool ties_with_previous(size_t i) const {
    const auto key_at = [&](size_t j) {
      return OrderedDouble::to_number(sorted_[j]) >> position_bits_;
    };
    return i > 0 && i < n_ && key_at(i) == key_at(i - 1);
  }
  std::uint64_t low_bits_at(size_t position) const {
    return ordinal_of(keys_[position]) & ((std::uint64_t{1} << low_bits_) - 1);
  }
  double pack_low_bits(std::int32_t position) const {
    return pack(low_bits_at(position), position);
  }

  /// Small whole numbers have none, and they are the keys that tie most.
  bool any_key_has_low_bits() const {
    bool found = false;
#pragma omp parallel for reduction(|| : found) if (n_ > chunk)
    for (size_t i = 0; i < n_; ++i) found = found || low_bits_at(i) != 0;
    return found;
  }

  template <class Body>
  void for_each_index(Range range, const Body& body) const {
#pragma omp parallel for schedule(guided) if (range.size() > chunk)
    for (size_t first = range.first; first < range.end; first += chunk) {
      const size_t end = std::min(first + chunk, range.end);
      with_isa(cpu_.isa, [=](auto) {
        const Body own = body;  // which no store can change
        for (size_t i = first; i < end; ++i) own(i);
      });
    }
  }

  void sort_packed(Range range) const {
    double* packed = packed_ + range.first;
    sort_tuned(cpu_, packed, sorted_ + range.first, packed, range.size());
    for_each_index(range, [*this](size_t i) { order_[i] = position_in(sorted_[i]); });
  }

  /// A run belongs to the chunk in which it starts. One that is more than a thread's share of the
  /// array is left for all threads to sort together.
  void break_ties() const {
    const size_t long_run = std::max(n_ / (4 * omp_get_max_threads()), chunk);
    std::vector<Range> long_runs((n_ + long_run - 1) / long_run, Range{0, 0});
#pragma omp parallel for schedule(dynamic) if (n_ > chunk)
    for (size_t first = 0; first < n_; first += chunk) {
      const size_t end = std::min(first + chunk, n_);
      size_t i = first;
      while (i < end && ties_with_previous(i)) ++i;
      while (i < end) {
        Range run{i, i + 1};
        while (ties_with_previous(run.end)) ++run.end;
        if (run.size() >= long_run) {
          long_runs[run.first / long_run] = run;
        } else if (run.size() > 1) {
          sort_short_run(run);
        }
        i = run.end;
      }
    }
    for (const Range run : long_runs) {
      for_each_index(run, [*this](size_t i) { packed_[i] = pack_low_bits(order_[i]); });
      if (!std::is_sorted(packed_ + run.first, packed_ + run.end)) sort_packed(run);
    }
  }

  void sort_short_run(Range run) const {
    const std::span<double> packed(packed_ + run.first, run.size());
    for (size_t i = run.first; i < run.end; ++i) packed_[i] = pack_low_bits(order_[i]);
    if (std::ranges::is_sorted(packed)) return;
    for_isa(cpu_.isa, [&]<class Set>(Set) { Quicksort<Set, double>::sort(packed); });
    for (size_t i = run.first; i < run.end; ++i) order_[i] = position_in(packed_[i]);
  }

  Cpu cpu_;
  const T* keys_;
  std::int32_t* order_;
  double *packed_, *sorted_;
  size_t n_;
  int position_bits_;
  int low_bits_;  ///< of a key, which do not fit beside its position
};

template <class T>
void argsort_tuned(const Cpu& cpu, const T* keys, std::int32_t* order, double* scratch, size_t n) {
  TunedArgsort<T>(cpu, keys, order, scratch, n).run();
}

}  // namespace triptych::openmp
