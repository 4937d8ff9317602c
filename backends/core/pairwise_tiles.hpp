// The tiles of the tuned pairwise distances on a GPU, and the choice among them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "backends/core/call.hpp"

namespace triptych::detail {

/// A block's threads stand in rows of `lanes`, and each holds `tm` x `tn` distances.
struct PairwiseTile {
  static constexpr std::size_t threads = 256;
  std::size_t lanes, tm, tn;
  /// Of 16 bytes, that a block holds of each point at a time. More of them need fewer barriers.
  std::size_t packs = 4;

  constexpr std::size_t rows() const { return threads / lanes * tm; }
  constexpr std::size_t columns() const { return lanes * tn; }
  /// Each point has a pack of padding.
  constexpr std::size_t shared_bytes() const { return (rows() + columns()) * (packs + 1) * 16; }
  std::size_t count(const PairwiseSize& size) const {
    return ceil_div(size.m, rows()) * ceil_div(size.n, columns());
  }
};

/// Large, small, tall and flat. Doubles take twice the registers.
constexpr std::array<PairwiseTile, 4> pairwise_tiles(std::size_t element_bytes) {
  return {{{32, 64 / element_bytes, 4, 8}, {16, 2, 2}, {4, 4, 2}, {256, 8, 1}}};
}

/// The tile with which the busiest multiprocessor has the least to do, padding included.
inline std::size_t best_pairwise_tile(const PairwiseSize& size, std::size_t element_bytes,
                                      std::size_t multiprocessors) {
  const auto tiles = pairwise_tiles(element_bytes);
  const auto cost = [&](const PairwiseTile& tile) {
    constexpr std::size_t distances_per_load = 16;  // that take as long
    const std::size_t loads = tile.rows() + tile.columns();
    return ceil_div(tile.count(size), multiprocessors) *
           (tile.rows() * tile.columns() + distances_per_load * loads);
  };
  return std::ranges::min_element(tiles, {}, cost) - tiles.begin();
}

/// Whether the kernel for short points should take the large tile's place. Where rows of the output
/// split a sector of 32 bytes, its many stores are slower than the other kernel's.
inline bool suits_short_points(const Call& call, std::size_t best_tile) {
  const PairwiseSize size(call);
  const std::size_t element_bytes = size_of(call.dtype());
  const bool has_whole_sectors = (size.n * element_bytes | byte_offset(call.output)) % 32 == 0;
  return best_tile == 0 && size.d * element_bytes <= 16 && has_whole_sectors;
}

}  // namespace triptych::detail
