// What a group of the merge sort does to one tile in local memory.
//
// Each work-item looks after ITEMS neighbouring elements. ITEMS is odd, so that neighbours start
// in different banks. Loops over the items are unrolled, which keeps them in registers.
// The host defines INTEGRAL, which says whether T is an integer.

/// Copies every `stride`th element below `limit`, `count` at most. Surplus loads repeat the last
/// element: with no condition on them, they can all be on their way before the first store waits.
INLINE void load_strided(int count, int stride, global const T* from, local T* to, int limit) {
  if (limit <= 0) return;
  const uint last = (limit - 1) & -stride;  // rounded down: `stride` is a power of two
  T items[ITEMS];
#pragma unroll
  for (uint i = 0; i < ITEMS; ++i) items[i] = from[min(i * stride, last)];
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    if (i < count && i * stride < limit) to[i * stride] = items[i];
  }
}

INLINE void store_strided(int count, int stride, local const T* from, global T* to, int limit) {
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    if (i >= count) break;
    const T item = from[i * stride];
    if (i * stride < limit) to[i * stride] = item;
  }
}

/// Whether `x` is a zero or a NaN. Only these are equal to elements with other bits.
bool has_lookalikes(T x) { return !INTEGRAL && !((x < 0) | (x > 0)); }

#if INTEGRAL
#define GREATEST INT_MAX
#define MIN min
#define MAX max
#else
#define GREATEST INFINITY
#define MIN fmin
#define MAX fmax
#endif

/// Batcher's odd-even merge sort: few comparisons, but equal items may change places.
INLINE void sort_by_network(T items[ITEMS]) {
  enum { LEVELS = 6 };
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
          const T least = MIN(items[i], items[j]);
          items[j] = MAX(items[i], items[j]);
          items[i] = least;
        }
      }
    }
  }
}

/// Odd-even transposition sort of the first `count` items: stable, because only neighbours swap.
INLINE void sort_by_neighbours(T items[ITEMS], int count) {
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

/// One work-item sorts the ITEMS elements at `own`, or `count` of them if that is fewer.
INLINE void sort_items(local T* own, int count) {
  T items[ITEMS];
  bool needs_stability = !KEEPS_SUBNORMALS;
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    items[i] = i < count ? own[i] : GREATEST;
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
int merge_path(local const T* tile, int begin, int middle, int end, int first) {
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

/// Merges the runs [begin, middle) and [middle, end) in place. This work-item makes what lies in
/// [first, first + ITEMS) of the result. The whole group must call it.
INLINE void merge_in_tile(local T* tile, int begin, int middle, int end, int first) {
  const int count = min(first + ITEMS, end) - max(first, begin);
  first = max(first, begin);
  T items[ITEMS];
  if (count > 0) {
    const int split = merge_path(tile, begin, middle, end, first);
    // Offsets in bytes, where the CUDA twin has pointers: NVIDIA's OpenCL gives a local pointer 64
    // bits, and comparing those makes the whole sort a quarter slower.
    const int size = sizeof(T);
    local const char* bytes = (local const char*)tile;
    int a = split * size, b = (middle + first - split) * size;
    T head_a = *(local const T*)(bytes + a), head_b = *(local const T*)(bytes + b);
    // One load a step, whichever run it comes from. & and | do not branch, as && and || would.
#pragma unroll
    for (int i = 0; i < ITEMS; ++i) {
      const bool b_has_more = b < end * size;
      const bool a_is_spent = a >= middle * size;
      const bool take_b = b_has_more & (a_is_spent | before(head_b, head_a));
      items[i] = take_b ? head_b : head_a;
      const T next = ((local const T*)(bytes + (take_b ? b : a)))[1];
      if (take_b) {
        b += size;
        head_b = next;
      }
      if (!take_b) {
        a += size;
        head_a = next;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < ITEMS; ++i) {
    if (i < count) tile[first + i] = items[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}
