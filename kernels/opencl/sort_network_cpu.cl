// Sorting and merging with no branch on the data, by bitonic networks in vector registers.
//
// A sequence is bitonic if it rises and then falls. Ordering each element with the one half the
// length away leaves two bitonic halves, the first wholly below the second; repeating that sorts
// it.
#include "common_cpu.cl"

// A batch has enough independent vectors to hide the latency of each step.
#define VECTORS 4
#define BATCH (VECTORS * LANES)
#define FOR_EACH_VECTOR _Pragma("unroll") for (int i = 0; i < VECTORS; ++i)

/// What a short run is padded with. It may tie with real elements, which then have the same bits.
#define GREATEST (sizeof(T) == 4 ? (T)INT_MAX : (T)LONG_MAX)

/// Of a sum of vector comparisons, each of which is -1 in the lanes where it holds.
/// Subtracting them one by one would be plainer, but Oclgrind gets that wrong.
#define COUNT_TRUE(comparisons) (-SUM_OF_LANES(comparisons))

/// Vector `i` of the batch in which element e has changed places with element e ^ `mask`.
INLINE Vector partners(const Vector* batch, int i, int mask) {
  const Lanes from = {batch[i ^ mask / LANES]};
  Lanes to;
#pragma unroll
  for (int lane = 0; lane < LANES; ++lane) to.at[lane] = from.at[lane ^ mask % LANES];
  return to.all;
}

INLINE Vector lesser(Vector a, Vector b) { return a < b ? a : b; }
INLINE Vector greater(Vector a, Vector b) { return a < b ? b : a; }

/// Puts each element e in order with element e ^ `mask`.
INLINE void order_pairs(Vector* batch, int mask) {
  Vector others[VECTORS];
  FOR_EACH_VECTOR others[i] = partners(batch, i, mask);
  FOR_EACH_VECTOR {
    const Vector elements = lane_numbers() + (T)(i * LANES);
    batch[i] = elements < (elements ^ (T)mask) ? lesser(batch[i], others[i])
                                               : greater(batch[i], others[i]);
  }
}

/// Sorts each `length` neighbouring elements, which are bitonic.
INLINE void sort_bitonic(Vector* batch, int length) {
#pragma unroll
  for (int distance = BATCH / 2; distance > 0; distance /= 2) {
    if (distance < length) order_pairs(batch, distance);
  }
}

INLINE void sort_batch(Vector* batch) {
#pragma unroll
  for (int length = 2; length <= BATCH; length *= 2) {
    order_pairs(batch, length - 1);  // lays each sorted half against the other, backwards
    sort_bitonic(batch, length / 2);
  }
}

/// The first of the `count` elements at `run`, padded. Memory may be read up to `end`.
INLINE void load_batch(global const T* run, long count, global const T* end, Vector* batch) {
  if (count >= BATCH) {
    FOR_EACH_VECTOR batch[i] = load_vector(run + i * LANES);
  } else {
    FOR_EACH_VECTOR {
      const Vector loaded = load_before(end, run + i * LANES);
      batch[i] = lane_numbers() < (T)(count - i * LANES) ? loaded : (Vector)GREATEST;
    }
  }
}

/// Stores the batch, or only its first `count` elements.
INLINE void store_batch(const Vector* batch, long count, global T* out) {
  if (count >= BATCH) {
    FOR_EACH_VECTOR store_vector(out + i * LANES, batch[i]);
  } else {
    Lanes spilled[VECTORS];
    FOR_EACH_VECTOR spilled[i].all = batch[i];
#pragma unroll 1
    for (int e = 0; e < count; ++e) out[e] = spilled[e / LANES].at[e % LANES];
  }
}

/// Merges two sorted runs of the `n` elements at `in`. Each step takes the least BATCH elements
/// that are left. They are the lesser ones when the start of `a` is laid against the start of `b`
/// backwards, and they come out bitonic.
INLINE void merge(global const T* in, ulong n, Range a, Range b, global T* out) {
  for (long left = a.end - a.first + b.end - b.first; left > 0; left -= BATCH, out += BATCH) {
    Vector least[VECTORS], of_b[VECTORS], taken_from_a = 0;
    load_batch(in + a.first, a.end - a.first, in + n, least);
    load_batch(in + b.first, b.end - b.first, in + n, of_b);
    FOR_EACH_VECTOR {
      const Vector others = partners(of_b, i, BATCH - 1);
      taken_from_a += least[i] <= others;
      least[i] = lesser(least[i], others);
    }
    const ulong taken = min((ulong)COUNT_TRUE(taken_from_a), a.end - a.first);
    a.first += taken;
    b.first += BATCH - taken;
    sort_bitonic(least, BATCH);
    store_batch(least, left, out);
  }
}
