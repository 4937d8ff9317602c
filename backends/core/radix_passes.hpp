// What CUDA and OpenCL share of the radix sort: when to use it, its tiles, and its arrays.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "backends/core/sort_passes.hpp"

namespace triptych::detail {

/// The default chooses by the length. The others are the radix sort and the merge sort's tiles.
std::vector<std::string> tuned_sort_configurations();
/// If the tuned sort should merge: the call, with its configuration as an index into `SortTiles`.
std::optional<Call> as_merge_sort(const Call& call);

inline constexpr std::size_t radix_digits = 256;

/// How a block is filled. Wider items are fewer, and so take the same registers and shared memory.
struct RadixShape {
  std::size_t threads;
  std::size_t bytes_per_thread;
  std::size_t blocks;  ///< that a multiprocessor should hold

  constexpr std::size_t items(std::size_t item_bytes) const {
    return bytes_per_thread / item_bytes;
  }
  constexpr std::size_t tile(std::size_t item_bytes) const { return threads * items(item_bytes); }
  /// The items, each warp's counters, and a little more.
  constexpr std::size_t shared_bytes() const {
    return threads * bytes_per_thread + (threads / 32 + 3) * radix_digits * 4;
  }
};

inline constexpr RadixShape small_radix_tiles{256, 128, 4};
/// Fewer tiles shorten the look-back, and each digit's stores get longer.
inline constexpr RadixShape large_radix_tiles{384, 192, 2};

/// Whether large tiles fit, and are enough to fill the device.
bool suits_large_radix_tiles(std::size_t array_bytes, std::size_t multiprocessors,
                             std::size_t shared_bytes);

/// The working memory of one sort, with its tables cleared.
class RadixArrays {
 public:
  RadixArrays(const Call& call, std::size_t item_bytes, std::size_t tile);

  int passes;
  std::size_t tiles;
  std::size_t table_size;  ///< in cells
  AnyView tables;          ///< one for each pass, and then each pass's number of the next tile

  AnyView table(int pass) const { return tables.view(pass * table_size, table_size); }
  AnyView next_tile(int pass) const { return tables.view(passes * table_size + pass, 1); }
  const AnyView& in(int pass) const { return pass == 0 ? keys_ : out(pass - 1); }
  const AnyView& out(int pass) const { return pass == passes - 1 ? results_ : spares_[pass % 2]; }

 private:
  AnyView keys_, results_;
  std::array<AnyView, 2> spares_;
};

}  // namespace triptych::detail
