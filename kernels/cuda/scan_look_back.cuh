// How a block of a one-pass scan learns the sum of all tiles before its own.
//
// Blocks publish their totals in global memory, and look back at those of the others. The classic
// look-back adds whatever it finds ready, so a float sum changes from run to run. Here the totals
// form a fixed tree, 32 to a parent, and the last block under a parent publishes it:
//
//   level 1   [    tiles 0..31    ][    tiles 32..63    ]
//   level 0   [0][1] ...       [31][32] ...          [63][64][65][66]
//
// Tile 66 adds 64 and 65 from level 0, and both nodes of level 1. The order of the additions
// depends on the tile alone, and the rounding grows only with the height of the tree.
#pragma once

#include <cstdint>
#include <cstring>

#include "kernels/cuda/common.cuh"

namespace triptych::cuda {

/// A total, in words that each hold 32 of its bits and a mark that they are there. So no reader
/// sees the mark without the bits, and no fence is needed. The host clears the tree.
template <class T>
struct Node {
  static constexpr int pieces = sizeof(T) / 4;
  static constexpr std::uint64_t ready = std::uint64_t{1} << 32;
  volatile std::uint64_t words[pieces];

  __device__ void publish(T total) {
    std::uint32_t bits[pieces];
    memcpy(bits, &total, sizeof total);
    for (int piece = 0; piece < pieces; ++piece) words[piece] = ready | bits[piece];
  }

  /// Gives up after a while, which is far longer than a running block takes.
  __device__ bool await(T& total) const {
    constexpr int patience = 4096;
    for (int attempt = 0; attempt < patience; ++attempt) {
      std::uint32_t bits[pieces];
      std::uint64_t marks = ready;
      for (int piece = 0; piece < pieces; ++piece) {
        const std::uint64_t word = words[piece];
        bits[piece] = static_cast<std::uint32_t>(word);
        marks &= word;
      }
      memcpy(&total, bits, sizeof total);
      if (marks != 0) return true;
    }
    return false;
  }
};

constexpr unsigned no_tile = ~0U;

template <class T>
struct LookBack {
  T before;            ///< the sum of all earlier tiles, unless one is late
  unsigned late_tile;  ///< one that has not published what is needed, or `no_tile`
};

/// For one warp, whose lanes each wait for one of a node's earlier siblings.
template <class T>
__device__ LookBack<T> climb_tree(Node<T>* level, unsigned tile, T total) {
  const unsigned lane = threadIdx.x;
  T before = 0;
  bool is_last_child = true;
  unsigned nodes_in_level = gridDim.x, tiles_in_node = 1;
  for (unsigned node = tile;; node /= warp_size) {
    if (is_last_child && lane == 0) level[node].publish(total);
    if (node == 0) return {before, no_tile};

    const unsigned place = node % warp_size, eldest = node - place;
    T siblings = 0;
    const bool is_late = lane < place && !level[eldest + lane].await(siblings);
    if (const unsigned late_lanes = __ballot_sync(whole_warp, is_late)) {
      const unsigned late_node = eldest + __ffs(late_lanes) - 1;
      return {before, (late_node + 1) * tiles_in_node - 1};  // its last tile publishes a node
    }
    siblings = warp_total(siblings);
    before += siblings;
    total += siblings;

    is_last_child &= place == warp_size - 1;
    level += nodes_in_level;
    nodes_in_level /= warp_size;
    tiles_in_node *= warp_size;
  }
}

/// The sum of all tiles before this block's. `total_of(tile)` loads and adds up a tile, with the
/// whole block; its last call is for the block's own.
///
/// Nothing promises that an earlier block has started. So a block that has waited too long does
/// the late one's work itself, and then starts again: no order of blocks can make it hang.
template <class T, class TotalOf>
__device__ T sum_of_earlier_tiles(Node<T>* tree, TotalOf total_of) {
  __shared__ LookBack<T> found;
  for (unsigned tile = blockIdx.x;;) {
    const T total = total_of(tile);
    if (threadIdx.x < warp_size) {
      const LookBack<T> of_lane = climb_tree(tree, tile, total);
      if (threadIdx.x == 0) found = of_lane;
    }
    __syncthreads();
    if (found.late_tile == no_tile && tile == blockIdx.x) return found.before;
    tile = found.late_tile == no_tile ? blockIdx.x : found.late_tile;
  }
}

}  // namespace triptych::cuda
