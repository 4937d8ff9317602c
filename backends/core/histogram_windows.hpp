// How a GPU's blocks divide a histogram's elements and bins. CUDA and OpenCL share it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>

#include "backends/core/histogram_bins.hpp"

namespace triptych::detail {

inline constexpr std::size_t histogram_threads = 1024, histogram_loads = 4;

/// The blocks that share `n` elements: at most `wanted`, and each with `least_share` or more. But
/// always so many that a block's counters, of 32 bits, cannot wrap.
inline std::size_t histogram_blocks(std::size_t n, std::size_t least_share, std::size_t wanted) {
  return std::max(std::min(n / least_share, wanted), ceil_div(n, std::size_t{1} << 31));
}

struct HistogramWindows {
  std::size_t count;
  std::size_t bins;    ///< in each
  std::size_t blocks;  ///< for all windows together
};

/// Nothing if atomics in global memory are the better way, or the guesses are too rough.
template <class T>
std::optional<HistogramWindows> histogram_windows(const BinRule<T>& rule, std::size_t n,
                                                  std::size_t resident_blocks,
                                                  std::size_t shared_bytes) {
  constexpr std::size_t most_windows = 8;  // each reads all elements
  constexpr std::size_t least_share = histogram_threads * histogram_loads * 16 / sizeof(T);
  const std::size_t bins = static_cast<std::size_t>(rule.last) + 1;
  // A power of two leaves room for the spare counter, and for the L1 cache that holds the edges.
  const std::size_t room = std::bit_floor(shared_bytes / 4 - 1);
  const std::size_t windows = ceil_div(bins, room), window_bins = ceil_div(bins, windows);
  if (windows > most_windows || rule.trusted <= 0) return std::nullopt;
  // A block must count enough to repay clearing its window and adding it to the output.
  const std::size_t share = std::max(least_share, window_bins);
  return HistogramWindows{windows, window_bins,
                          windows * histogram_blocks(n, share, resident_blocks / windows)};
}

}  // namespace triptych::detail
