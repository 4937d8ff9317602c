// A GPU sorts in passes, because blocks cannot wait for each other: each pass reads sorted runs
// from one array and writes longer ones to another. The output and a spare array take turns.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>

#include "backends/core/call.hpp"
#include "backends/core/configurations.hpp"

namespace triptych::detail {

/// How many times runs of length `run` must double to cover `count` elements.
inline std::size_t doublings(std::size_t count, std::size_t run) {
  return std::bit_width(ceil_div(count, run) - 1);
}

/// Calls `launch(in, out, run)` for runs of 1, 2, 4 and so on.
template <class Launch>
void for_each_textbook_sort_pass(const Call& call, Launch launch) {
  const std::size_t n = call.output.size();
  const std::size_t passes = std::max<std::size_t>(doublings(n, 1), 1);
  const AnyView spare = call.scratch({call.output.dtype(), n});
  AnyView in = call.inputs[0];
  for (std::size_t pass = 0; pass < passes; ++pass) {
    const AnyView& out = (passes - pass) % 2 == 1 ? call.output : spare;
    launch(in, out, std::size_t{1} << pass);
    in = out;
  }
}

/// How the merge sort divides its work.
struct SortShape {
  std::size_t threads;
  std::size_t items;  ///< for each thread; one more than a power of two
  std::size_t ways;   ///< the most runs that a pass merges

  constexpr std::size_t tile() const { return threads * (items - 1); }
  /// The tile, and room for the last thread to read past its end.
  constexpr std::size_t shared_elements() const { return tile() + items + 1; }
  /// Each pair of runs after the first takes one of the threads that the tile leaves idle.
  constexpr bool has_enough_threads() const { return (ways / 2 - 1) * items <= threads; }
};

template <int Threads, int Items, int Ways>
struct SortTile {
  /// Wider elements get fewer items, and so the same registers and shared memory.
  static constexpr SortShape shape(std::size_t element_bytes) {
    return {Threads, (Items - 1) * 4 / element_bytes + 1, Ways};
  }
  static std::string name() {
    return "threads" + std::to_string(Threads) + "-items" + std::to_string(Items) + "-ways" +
           std::to_string(Ways);
  }
};

using DefaultSortTile = SortTile<256, 33, 4>;
using SortTiles = Configurations<DefaultSortTile, SortTile<256, 33, 8>, SortTile<256, 17, 4>>;

/// Merges each group of `ways` neighbouring runs of `in` into one run of `out`.
struct MergePass {
  AnyView in, out;
  AnyView splits;  ///< for each edge of a tile, a position in each of the runs
  std::size_t run;
  unsigned ways;
  unsigned tiles_per_group;
  std::size_t edges;  ///< a group has one more of them than it has tiles
};

/// Calls `sort_tiles(in, out)`, and then `merge(pass)` until one run is left.
template <class SortEachTile, class Merge>
void for_each_merge_sort_pass(const Call& call, const SortShape& shape, SortEachTile sort_tiles,
                              Merge merge) {
  const std::size_t n = call.output.size(), tiles = ceil_div(n, shape.tile());
  if (tiles == 1) return sort_tiles(call.inputs[0], call.output);

  const std::size_t words = ceil_div(call.output.size_bytes(), 8);
  const std::size_t most_splits = (tiles + 1) * (shape.ways + 1);
  const AnyView scratch = call.scratch({DType::i64, words + most_splits});
  const AnyView spare = Allocation::retyped(scratch, call.dtype()).view(0, n);

  std::size_t levels = doublings(tiles, 1);
  std::size_t passes = ceil_div(levels, doublings(shape.ways, 1));
  AnyView in = passes % 2 == 0 ? call.output : spare;
  sort_tiles(call.inputs[0], in);
  for (std::size_t run = shape.tile(); passes > 0; --passes) {
    const unsigned ways = 1U << ceil_div(levels, passes);
    const AnyView& out = passes % 2 == 1 ? call.output : spare;
    merge(MergePass{in, out, scratch.view(words, most_splits), run, ways,
                    static_cast<unsigned>(run * ways / shape.tile()),
                    tiles + ceil_div(n, run * ways)});
    in = out;
    run *= ways;
    levels -= doublings(ways, 1);
  }
}

}  // namespace triptych::detail
