// The launches of the scans that CUDA and OpenCL share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "backends/core/call.hpp"
#include "triptych/compute.hpp"

namespace triptych::detail {

struct ScanPass {
  AnyView in, out;
  bool exclusive;  ///< only the first pass shifts the input
};

/// Calls `launch(pass, distance)` for distances of 1, 2, 4 and so on.
template <class Launch>
void for_each_textbook_scan_pass(const Call& call, Launch launch) {
  const std::size_t n = call.output.size();
  const std::size_t passes = std::max<std::size_t>(std::bit_width(n - 1), 1);
  const AnyView spare = call.scratch({call.dtype(), n});
  AnyView in = call.inputs[0];
  for (std::size_t pass = 0; pass < passes; ++pass) {
    const AnyView& out = (passes - pass) % 2 == 1 ? call.output : spare;
    launch(ScanPass{in, out, pass == 0 && call.options.exclusive}, std::size_t{1} << pass);
    in = out;
  }
}

/// Calls `scan_tiles(pass, totals)`, scans the totals in place in the same way, and then calls
/// `add_earlier_tiles(out, totals)`. The totals of every level come from `spare`.
template <class ScanTiles, class AddEarlierTiles>
void scan_by_levels(const ScanPass& pass, const AnyView& spare, std::size_t tile,
                    ScanTiles scan_tiles, AddEarlierTiles add_earlier_tiles) {
  const std::size_t tiles = ceil_div(pass.out.size(), tile);
  const AnyView totals = spare.view(0, tiles);
  scan_tiles(pass, totals);
  if (tiles == 1) return;
  scan_by_levels({totals, totals, false}, spare.view(tiles, spare.size() - tiles), tile, scan_tiles,
                 add_earlier_tiles);
  add_earlier_tiles(pass.out, totals);
}

template <class ScanTiles, class AddEarlierTiles>
void scan_by_levels(const Call& call, std::size_t tile, ScanTiles scan_tiles,
                    AddEarlierTiles add_earlier_tiles) {
  // Each level is at most half of the one below, rounded up.
  const AnyView spare = call.scratch({call.dtype(), 2 * ceil_div(call.output.size(), tile) + 64});
  scan_by_levels({call.inputs[0], call.output, call.options.exclusive}, spare, tile, scan_tiles,
                 add_earlier_tiles);
}

/// The look-back's tree, with no node published. A node is twice the size of its total.
inline AnyView cleared_scan_tree(const Call& call, std::size_t tiles) {
  const std::size_t nodes = tiles + ceil_div(tiles, 31);
  AnyView tree = call.scratch({call.dtype(), 2 * nodes});
  if (tiles > 1) call.compute.zero(tree);  // a lone tile reads none
  return tree;
}

/// The tuned scan's threads, and the packs of 16 bytes that each takes.
inline constexpr std::size_t tuned_scan_threads = 256, tuned_scan_packs = 8;

/// In tiles: far enough to outlast a block's wait, and near enough to stay in the L2 cache.
inline unsigned scan_prefetch_distance(std::size_t multiprocessors) {
  return static_cast<unsigned>(multiprocessors * 3 / 2);
}

}  // namespace triptych::detail
