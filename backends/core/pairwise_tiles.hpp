// How a GPU's blocks share out the tuned pairwise distances.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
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

/// If the blocks are too few to fill the device, the coordinates are shared out, as in split-K.
struct CoordinateSplits {
  /// No split is shorter than `least_depth`, unless it is the only one.
  CoordinateSplits(std::size_t d, std::size_t wanted, std::size_t least_depth) {
    constexpr std::size_t most_depth = 1 << 14;  // a longer sum of floats would drift
    constexpr std::size_t whole_stages = 32, most_grid_rows = 65535;
    const std::size_t needed = std::min(ceil_div(d, most_depth), most_grid_rows);
    const std::size_t useful = std::min(wanted, d / least_depth);
    depth = round_up(ceil_div(d, std::max(useful, needed)), whole_stages);
    count = ceil_div(d, depth);
  }

  std::size_t depth;  ///< the coordinates of one split
  std::size_t count;  ///< if more than 1, a second kernel adds their squares
};

struct PairwisePlan {
  std::size_t tile;  ///< an index into `pairwise_tiles`
  CoordinateSplits splits;
};

/// The plan with which the busiest multiprocessor has the least to do, padding included.
inline PairwisePlan plan_pairwise(const PairwiseSize& size, std::size_t element_bytes,
                                  std::size_t multiprocessors) {
  const auto tiles = pairwise_tiles(element_bytes);
  const auto plan_with = [&](std::size_t tile) {
    constexpr std::size_t blocks_each = 4, least_depth = 128;
    const std::size_t wanted = blocks_each * multiprocessors / tiles[tile].count(size);
    return PairwisePlan{tile, {size.d, wanted, least_depth}};
  };
  const auto cost = [&](const PairwisePlan& plan) {
    constexpr std::size_t distances_per_load = 16;  // that take as long
    const PairwiseTile& tile = tiles[plan.tile];
    const std::size_t loads = tile.rows() + tile.columns();
    const std::size_t turns = ceil_div(tile.count(size) * plan.splits.count, multiprocessors);
    return turns * plan.splits.depth * (tile.rows() * tile.columns() + distances_per_load * loads);
  };
  return std::ranges::min({plan_with(0), plan_with(1), plan_with(2), plan_with(3)}, {}, cost);
}

/// For the distances from one point to `count` others, where no tile would reuse anything.
struct OnePointPlan {
  OnePointPlan(std::size_t count, std::size_t d, std::size_t multiprocessors)
      : lanes(std::clamp<std::size_t>(std::bit_floor(d / least_share), 1, PairwiseTile::threads)),
        blocks(ceil_div(count * lanes, PairwiseTile::threads)),
        splits(d, blocks_each * multiprocessors / blocks, lanes * least_share) {}

  static constexpr std::size_t least_share = 8, blocks_each = 8;
  std::size_t lanes;  ///< the threads that share a distance
  std::size_t blocks;
  CoordinateSplits splits;
};

/// Where the first kernel stores: the output, or with several splits a matrix of squares for each.
inline AnyView first_results(const Call& call, const CoordinateSplits& splits) {
  if (splits.count == 1) return call.output;
  return call.scratch({call.dtype(), splits.count * call.output.size()});
}

/// Whether the kernel for short points should take the large tile's place. Where rows of the output
/// split a sector of 32 bytes, its many stores are slower than the other kernel's.
inline bool suits_short_points(const Call& call, const PairwisePlan& plan) {
  const PairwiseSize size(call);
  const std::size_t element_bytes = size_of(call.dtype());
  const bool has_whole_sectors = (size.n * element_bytes | byte_offset(call.output)) % 32 == 0;
  return plan.tile == 0 && size.d * element_bytes <= 16 && has_whole_sectors;
}

}  // namespace triptych::detail
