// One tile of a radix sort, in shared memory, and the steps that sort it by one digit.
//
// Items of one digit must keep their order, and there are two ways to give each its place.
//
// The quick way is an atomic addition to the digit's counter. NVIDIA's GPUs serve the lanes of a
// warp in order, but nothing promises that. So the result is checked, which costs one comparison
// of neighbours. It goes by the bits, so a tile with a -0 or a NaN takes the other way.
//
// The careful way is a vote on each bit of the digit, which tells a lane its peers.
#pragma once

#include "kernels/cuda/block_scan.cuh"
#include "kernels/cuda/radix_items.cuh"

namespace triptych::cuda {

/// The lanes that have an item with this lane's digit.
__device__ inline unsigned peers_of(unsigned digit, bool has_item) {
  unsigned peers = __ballot_sync(whole_warp, has_item);
#pragma unroll
  for (int bit = 0; bit < digit_bits; ++bit) {
    const bool is_set = (digit & 1 << bit) != 0;
    const unsigned votes = __ballot_sync(whole_warp, is_set);
    peers &= is_set ? votes : ~votes;
  }
  return peers;
}

/// The items of one digit, within the sorted tile.
struct Stretch {
  unsigned start, count;
};

template <int THREADS, int ITEMS, class Item>
struct RadixTile {
  static constexpr int WARPS = THREADS / warp_size;
  static constexpr unsigned SIZE = THREADS * ITEMS;
  /// The loads or atomics that a thread has under way at a time.
  static constexpr int BATCH = 4;
  static_assert(THREADS >= radix && ITEMS % BATCH == 0);
  using Pass = RadixPass<Item>;

  Item sorted[SIZE];
  unsigned counters[WARPS][radix];  ///< first a count, and then the next place in `sorted`
  unsigned shifts[radix];           ///< from a place in `sorted` to one in the output
  unsigned index;
  /// A copy, which the ranking reads. If it used the original, the compiler would see that it
  /// needs the same counters as the counting, and spend a register on each one's address.
  int pass_number;

  __device__ unsigned* own_counters() { return counters[threadIdx.x / warp_size]; }

  /// Where this thread's item of that row lies in the unsorted tile, and in the whole input.
  __device__ static unsigned place_in_tile(int row) {
    return (threadIdx.x / warp_size * ITEMS + row) * warp_size + threadIdx.x % warp_size;
  }
  __device__ size_t position(int row) const {
    return size_t{index * SIZE + place_in_tile(0)} + row * warp_size;
  }

  __device__ void clear_own_counters() {
#pragma unroll
    for (int i = 0; i < radix; i += warp_size) own_counters()[i + threadIdx.x % warp_size] = 0;
    __syncwarp();
  }

  /// Turns the counts into places. Thread d gets the stretch of digit d.
  __device__ Stretch scan_counts() {
    const unsigned digit = threadIdx.x;
    unsigned count = 0;
    for (int warp = 0; warp < WARPS && digit < radix; ++warp) count += counters[warp][digit];
    const unsigned start = block_scan<THREADS>(count).before;
    unsigned place = start;
    for (int warp = 0; warp < WARPS && digit < radix; ++warp) {
      const unsigned of_warp = counters[warp][digit];
      counters[warp][digit] = place;
      place += of_warp;
    }
    return {start, count};
  }

  // The quick way, for a whole tile.

  /// Returns whether an item is an alias, in which case the counts are wrong.
  __device__ bool load_and_count(const Pass& pass, Item (&held)[ITEMS]) {
    if (pass.is_first()) {
#pragma unroll
      for (int row = 0; row < ITEMS; ++row) held[row] = pass.load(position(row), true);
    } else {
#pragma unroll
      for (int row = 0; row < ITEMS; ++row) held[row] = pass.load(position(row), false);
    }
    clear_own_counters();
    bool has_alias = false;
#pragma unroll
    for (const Item item : held) {
      atomicAdd(&own_counters()[digit_of(item.code, pass.number)], 1);
      has_alias |= item.is_alias();
    }
    return has_alias;
  }

  __device__ void rank_by_atomics(const Item (&held)[ITEMS]) {
    const int number = pass_number;
#pragma unroll
    for (int first = 0; first < ITEMS; first += BATCH) {
      unsigned places[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i)
        places[i] = atomicAdd(&own_counters()[digit_of(held[first + i].code, number)], 1);
#pragma unroll
      for (int i = 0; i < BATCH; ++i) sorted[places[i]] = held[first + i];
    }
  }

  /// If all items have one digit, the tile is sorted already.
  __device__ void keep_order(const Item (&held)[ITEMS]) {
#pragma unroll
    for (int row = 0; row < ITEMS; ++row) sorted[place_in_tile(row)] = held[row];
  }

  /// Returns whether each of this thread's items stood rightly after its neighbour.
  __device__ bool store_and_check(const Pass& pass, bool last) const {
    bool in_order = true;
#pragma unroll
    for (int step = 0; step < ITEMS; ++step) {
      const int i = step * THREADS + threadIdx.x;
      const Item item = sorted[i];
      in_order &= are_in_order(sorted[step == 0 ? max(i - 1, 0) : i - 1], item, pass.number);
      pass.store(shifts[digit_of(item.code, pass.number)] + i, item, last);
    }
    return in_order;
  }

  // The careful way. It is the rare one, so it loads the items again and spares the registers.

  /// Calls `visit(item, has_item)` for each row.
  template <class Visit>
  __device__ void for_each_row(const Pass& pass, Visit visit) const {
#pragma unroll 1
    for (int first = 0; first < ITEMS; first += BATCH) {
      Item items[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; ++i)
        items[i] = pass.load(min(position(first + i), size_t{pass.n - 1}), pass.is_first());
#pragma unroll
      for (int i = 0; i < BATCH; ++i) visit(items[i], position(first + i) < pass.n);
    }
  }

  __device__ void count_carefully(const Pass& pass) {
    clear_own_counters();
    for_each_row(pass, [&](Item item, bool has_item) {
      if (has_item) atomicAdd(&own_counters()[pass.canonical_digit(item)], 1);
    });
  }

  __device__ void rank_by_votes(const Pass& pass) {
    const unsigned lane = threadIdx.x % warp_size;
    for_each_row(pass, [&](Item item, bool has_item) {
      const unsigned digit = pass.canonical_digit(item), peers = peers_of(digit, has_item);
      const unsigned place = own_counters()[digit] + __popc(peers & ((1U << lane) - 1));
      __syncwarp();
      const bool is_last_peer = peers >> lane == 1;
      if (is_last_peer) own_counters()[digit] = place + 1;
      if (has_item) sorted[place] = item;
      __syncwarp();
    });
  }

  __device__ void store_carefully(const Pass& pass) const {
    const unsigned size = min(pass.n - index * SIZE, unsigned{SIZE});
    for (unsigned i = threadIdx.x; i < size; i += THREADS)
      pass.store(shifts[pass.canonical_digit(sorted[i])] + i, sorted[i], pass.is_last());
  }
};

}  // namespace triptych::cuda
