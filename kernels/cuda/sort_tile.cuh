// What a block of the merge sort does to one tile in shared memory.
//
// Each thread looks after ITEMS neighbouring elements. ITEMS is odd, so that the threads of a warp
// start in different banks. Loops over the items are unrolled, which keeps them in registers.
#pragma once

#include <climits>
#include <cmath>
#include <type_traits>

#include "kernels/cuda/sort_order.cuh"

namespace triptych::cuda {

/// Asking that this many threads fit on a multiprocessor caps the registers of each.
constexpr int resident_threads = 1024;

/// Copies every STRIDEth element below `limit`, COUNT at most. Surplus loads repeat the last
/// element: with no condition on them, they can all be on their way before the first store waits.
template <int COUNT, int STRIDE, class T>
__device__ void load_strided(const T* from, T* to, int limit) {
  if (limit <= 0) return;
  const unsigned last = (limit - 1) & -STRIDE;  // rounded down: STRIDE is a power of two
  T items[COUNT];
#pragma unroll
  for (unsigned i = 0; i < COUNT; ++i) items[i] = from[min(i * STRIDE, last)];
#pragma unroll
  for (int i = 0; i < COUNT; ++i) {
    if (i * STRIDE < limit) to[i * STRIDE] = items[i];
  }
}

template <int COUNT, int STRIDE, class T>
__device__ void store_strided(const T* from, T* to, int limit) {
#pragma unroll
  for (int i = 0; i < COUNT; ++i) {
    const T item = from[i * STRIDE];
    if (i * STRIDE < limit) to[i * STRIDE] = item;
  }
}

/// Whether `x` is a zero or a NaN. Only these are equal to elements with other bits.
template <class T>
__device__ bool has_lookalikes(T x) {
  return std::is_floating_point_v<T> && !((x < 0) | (x > 0));
}

/// Batcher's odd-even merge sort: few comparisons, but equal items may change places.
template <int ITEMS, class T>
__device__ void sort_by_network(T (&items)[ITEMS]) {
  constexpr int LEVELS = 6;
  static_assert(ITEMS <= 1 << LEVELS);
#pragma unroll
  for (int level = 0; level < LEVELS; ++level) {
#pragma unroll
    for (int stage = 0; stage < LEVELS; ++stage) {
      const int run = 1 << level, gap = run >> stage;
#pragma unroll
      for (int i = 0; i < ITEMS; ++i) {
        const int j = i + gap;
        const bool in_one_merge = (i ^ j) < 2 * run;
        // Stage 0 compares each item with its partner in the other run. Each later stage compares
        // at half the gap, and starts one gap further on.
        const bool in_even_stretch = (i & gap) == 0;
        const bool has_turn = stage == 0 ? in_even_stretch : !in_even_stretch;
        if (gap > 0 && j < ITEMS && in_one_merge && has_turn) {
          const T least = min(items[i], items[j]);
          items[j] = max(items[i], items[j]);
          items[i] = least;
        }
      }
    }
  }
}

/// Odd-even transposition sort of the first `count` items: stable, because only neighbours swap.
template <int ITEMS, class T>
__device__ void sort_by_neighbours(T (&items)[ITEMS], int count) {
#pragma unroll 1
  for (int round = 0; round < ITEMS; round += 2) {
#pragma unroll
    for (int pair = 0; pair < ITEMS - 1; ++pair) {
      // The pairs that start at 0, 2, ..., and then those that start at 1, 3, ...
      const int parity = 2 * pair / (ITEMS - 1);
      const int i = 2 * pair % (ITEMS - 1) + parity;
      const T x = items[i], y = items[i + 1];
      const bool swap = (i + 1 < count) & before(y, x);
      items[i] = swap ? y : x;
      items[i + 1] = swap ? x : y;
    }
  }
}

template <class T>
inline constexpr T greatest_value = INFINITY;
template <>
inline constexpr int greatest_value<int> = INT_MAX;

/// One thread sorts the ITEMS elements at `own`, or `count` of them if that is fewer.
template <int ITEMS, class T>
__device__ void sort_items(T* own, int count) {
  T items[ITEMS];
  bool needs_stability = false;
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    items[i] = i < count ? own[i] : greatest_value<T>;
    needs_stability |= has_lookalikes(items[i]);
  }
  if (needs_stability) {
    sort_by_neighbours(items, count);
  } else {
    sort_by_network(items);
  }
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) own[i] = items[i];
}

/// The merge path: the next element of the run [begin, middle) to be taken, once its merge with
/// [middle, end) has filled the positions before `first`.
template <class T>
__device__ int merge_path(const T* tile, int begin, int middle, int end, int first) {
  int low = max(begin, first - (end - middle)), high = min(first, middle);
  while (low < high) {
    const int a = (low + high) >> 1;
    const int b = middle + first - a;  // what the first run does not give, the second does
    if (before(tile[b - 1], tile[a])) {
      high = a;
    } else {
      low = a + 1;
    }
  }
  return low;
}

/// Merges the runs [begin, middle) and [middle, end) in place. This thread makes what lies in
/// [first, first + ITEMS) of the result. The whole block must call it.
template <int ITEMS, class T>
__device__ void merge_in_tile(T* tile, int begin, int middle, int end, int first) {
  const int count = min(first + ITEMS, end) - max(first, begin);
  first = max(first, begin);
  T items[ITEMS];
  if (count > 0) {
    const int split = merge_path(tile, begin, middle, end, first);
    const T *a = tile + split, *b = tile + (middle + first - split);
    T head_a = *a, head_b = *b;
    // One load a step, whichever run it comes from. & and | do not branch, as && and || would.
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      const bool b_has_more = b < tile + end;
      const bool a_is_spent = a >= tile + middle;
      const bool take_b = b_has_more & (a_is_spent | before(head_b, head_a));
      items[i] = take_b ? head_b : head_a;
      const T next = (take_b ? b : a)[1];
      if (take_b) {
        ++b;
        head_b = next;
      }
      if (!take_b) {
        ++a;
        head_a = next;
      }
    }
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    if (i < count) tile[first + i] = items[i];
  }
  __syncthreads();
}

}  // namespace triptych::cuda
