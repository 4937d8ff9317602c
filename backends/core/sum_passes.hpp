// A GPU sums in passes, because blocks cannot wait for each other: each block leaves one partial
// sum, and the next pass sums those, until one block is enough.
#pragma once

#include <algorithm>
#include <cstddef>

#include "backends/core/call.hpp"

namespace triptych::detail {

struct SumPass {
  AnyView in, out;
  std::size_t per_block;  ///< elements
  bool is_first;

  std::size_t blocks() const { return out.size(); }
  /// Whether all that it reads starts on a 16-byte boundary.
  bool reads_whole_packs(const Call& call) const {
    return byte_offset(in) % 16 == 0 && (!is_first || byte_offset(call.inputs.back()) % 16 == 0);
  }
};

/// Calls `launch` for each pass. `per_block(in)` says how many elements of `in` one block takes.
template <class PerBlock, class Launch>
void for_each_sum_pass(const Call& call, DType partial, PerBlock per_block, Launch launch) {
  AnyView in = call.inputs[0];
  AnyView spare;
  for (bool first = true;; first = false) {
    const std::size_t share = per_block(in);
    const std::size_t blocks = ceil_div(in.size(), share);
    if (blocks == 1) return launch(SumPass{in, call.output, share, first});
    // Every later pass at least halves the count, and each starts on a 16-byte boundary.
    if (first) spare = call.scratch({partial, 2 * blocks + 256});
    const AnyView out = spare.view(0, blocks);
    spare = spare.view(round_up(blocks, 4), spare.size() - round_up(blocks, 4));
    launch(SumPass{in, out, share, first});
    in = out;
  }
}

/// The share of a block in the tuned sum: whole tiles, and few enough blocks that a single block
/// finishes the job in a second pass.
inline std::size_t tuned_sum_share(std::size_t count, std::size_t tile) {
  constexpr std::size_t most_blocks = 8192;
  return round_up(count <= most_blocks ? count : ceil_div(count, most_blocks), tile);
}

}  // namespace triptych::detail
