// A radix sort, from the lowest digit up, after Onesweep (Adinets and Merrill).
//
// It never compares. A pass moves each item to the stretch of the output that belongs to its digit,
// and keeps items of one digit in their order. So 32-bit keys cross memory four times, after one
// reading that counts the digits. In a pass, a block takes one tile through these steps:
//
//   load      warp 0 [row][row]...  warp 1 [row][row]...    a row is 32 neighbouring items
//   count     how many of each digit each warp holds
//   scan      where each warp's items of each digit start in the sorted tile
//   rank      [0 0 0][1 1][2 2 2 2]...                      the tile, sorted in shared memory
//   look back where the earlier tiles' items of each digit end
//   store     a digit's items are neighbours, so their stores coalesce
//
// radix_tile.cuh explains the quick and the careful way to rank, and radix_look_back.cuh the table.
#pragma once

#include "kernels/cuda/radix_look_back.cuh"
#include "kernels/cuda/radix_tile.cuh"

namespace triptych::cuda {

/// Finds where each digit starts in the output of each pass: row 0 of its table. That is the scan
/// of all blocks' counts, which equals the sum of each block's own scan. It has a thread for each
/// digit.
template <class T>
__global__ __launch_bounds__(radix) void radix_count(const T* __restrict__ keys, size_t n,
                                                     unsigned* tables, size_t table_size) {
  constexpr int PASSES = sizeof(T), LOADS = 16;
  __shared__ unsigned counts[PASSES][radix];
  for (int pass = 0; pass < PASSES; ++pass) counts[pass][threadIdx.x] = 0;
  __syncthreads();

  const auto count = [&](T key) {
    const auto code = Coding<T>::canonical(Coding<T>::encode(key));
#pragma unroll
    for (int pass = 0; pass < PASSES; ++pass) atomicAdd(&counts[pass][digit_of(code, pass)], 1);
  };
  size_t first = size_t{blockIdx.x} * LOADS * radix;
  for (; first + LOADS * radix <= n; first += size_t{gridDim.x} * LOADS * radix) {
    T held[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; ++i) held[i] = keys[first + i * radix + threadIdx.x];
#pragma unroll
    for (int i = 0; i < LOADS; ++i) count(held[i]);
  }
  for (size_t i = first + threadIdx.x; i < n; i += radix) count(keys[i]);

  for (int pass = 0; pass < PASSES; ++pass) {
    __syncthreads();
    const unsigned start = block_scan<radix>(counts[pass][threadIdx.x]).before;
    atomicAdd(&tables[pass * table_size + threadIdx.x], start + (blockIdx.x == 0 ? end_mark : 0));
  }
}

/// `table` is the look-back's. BLOCKS should fit on a multiprocessor, which caps the registers.
template <int THREADS, int ITEMS, int BLOCKS, class Item>
__global__ __launch_bounds__(THREADS, BLOCKS) void radix_pass(const RadixPass<Item> pass,
                                                              unsigned* table,
                                                              unsigned* next_tile) {
  using Tile = RadixTile<THREADS, ITEMS, Item>;
  extern __shared__ __align__(16) char tile_memory[];
  Tile& tile = *reinterpret_cast<Tile*>(tile_memory);
  // Tiles are handed out as blocks start, so that a block waits only for those that are running.
  if (threadIdx.x == 0) {
    tile.index = atomicAdd(next_tile, 1);
    tile.pass_number = pass.number;
  }
  __syncthreads();

  Item held[ITEMS];
  const bool is_whole = pass.n - tile.index * Tile::SIZE >= Tile::SIZE;
  bool is_careful = !is_whole || __syncthreads_or(tile.load_and_count(pass, held));
  if (is_careful) {
    tile.count_carefully(pass);
    __syncthreads();
  }

  const unsigned digit = threadIdx.x;
  volatile unsigned* const own_cell = table + (tile.index + 1) * radix + digit;
  const Stretch stretch = tile.scan_counts();
  if (digit < radix) *own_cell = count_mark + stretch.count;
  const bool has_one_digit = __syncthreads_or(stretch.count == Tile::SIZE);
  if (is_careful) {
    tile.rank_by_votes(pass);
  } else if (has_one_digit) {
    tile.keep_order(held);  // atomics on one counter would take turns
  } else {
    tile.rank_by_atomics(held);
  }

  if (digit < radix) {
    const unsigned before = look_back(table + digit, tile.index, [&](unsigned late) {
      unsigned count = 0;
#pragma unroll 1
      for (unsigned i = late * Tile::SIZE; i < (late + 1) * Tile::SIZE; ++i)
        count += pass.canonical_digit(pass.load(i, pass.is_first())) == digit;
      return count;
    });
    *own_cell = end_mark + before + stretch.count;
    tile.shifts[digit] = before - stretch.start;
  }
  __syncthreads();

  if (!is_careful) {
    const bool in_order =
        pass.is_last() ? tile.store_and_check(pass, true) : tile.store_and_check(pass, false);
    if (__syncthreads_and(in_order)) return;
    // The items went to the right stretches, in the wrong order. They are written again.
    tile.count_carefully(pass);
    __syncthreads();
    tile.scan_counts();
    __syncthreads();
    tile.rank_by_votes(pass);
    __syncthreads();
  }
  tile.store_carefully(pass);
}

}  // namespace triptych::cuda
