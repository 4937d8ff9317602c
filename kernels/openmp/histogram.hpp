// histogram: how many values fall in each of some bins of equal width.
//
// Which counter a value changes depends on the value, so any two threads may want the same one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>

#include "kernels/openmp/isa.hpp"

namespace triptych::openmp {

/// One multiplication guesses a value's bin. Only a guess near an edge is checked against `edges`.
template <class T>
struct BinRule {
  using Real = std::conditional_t<std::is_integral_v<T>, float, T>;
  T low, high;
  Real scale, start, trusted;
  std::int32_t last;  ///< the last bin that a value can reach
  const T* edges;     ///< the least value of each bin

  bool covers(T x) const { return x >= low && x <= high; }

  /// In bins, from the first edge.
  Real position_of(T x) const {
    if constexpr (std::is_integral_v<T>) {
      const std::uint32_t offset = static_cast<std::uint32_t>(x) - static_cast<std::uint32_t>(low);
      return static_cast<Real>(offset) * scale + start;
    } else {
      return (x - low) * scale + start;
    }
  }

  std::int32_t guess_at(Real position) const {
    return std::min(static_cast<std::int32_t>(position), last);
  }

  bool trusts(Real position, std::int32_t guess) const {
    return std::fabs(position - static_cast<Real>(guess) - Real{0.5}) < trusted;
  }

  /// For a value that the bins cover.
  std::int32_t bin_of(T x) const {
    const Real position = position_of(x);
    std::int32_t bin = guess_at(position);
    if (trusts(position, bin)) return bin;
    while (x < edges[bin]) --bin;
    while (bin < last && x >= edges[bin + 1]) ++bin;
    return bin;
  }
};

template <class T>
void histogram_serial(const T* in, size_t n, BinRule<T> rule, std::span<std::int64_t> counts) {
  std::ranges::fill(counts, 0);
  for (size_t i = 0; i < n; ++i) {
    if (rule.covers(in[i])) ++counts[rule.bin_of(in[i])];
  }
}

// An atomic addition loses no count. But a core must own a counter's cache line to change it, so
// with few bins the lines travel from core to core, and this is slower than the serial loop.
template <class T>
void histogram_textbook(const T* in, size_t n, BinRule<T> rule, std::span<std::int64_t> counts) {
  std::ranges::fill(counts, 0);
#pragma omp parallel for
  for (size_t i = 0; i < n; ++i) {
    if (!rule.covers(in[i])) continue;
    std::int64_t& count = counts[rule.bin_of(in[i])];
#pragma omp atomic
    ++count;
  }
}

}  // namespace triptych::openmp
