// scan, shaped for a CPU: add up each stretch, and then scan it from the total of those before it.
//
// That reads the input twice. So the array goes by in waves that fit the cache: one launch scans a
// wave and adds up the next, and only the first reading comes from memory. No group waits for
// another. The host defines T, LANES, FLOATING and ROUGH_SQRT.
#include "common_cpu.cl"

// A block is added up plainly, and only its total goes into a `RunningSum`.
#define BLOCK_VECTORS 4
#define BLOCK (BLOCK_VECTORS * LANES)
#define FOR_EACH_IN_BLOCK _Pragma("unroll") for (int v = 0; v < BLOCK_VECTORS; ++v)

/// Kahan's sum, in each lane. It keeps what rounding has lost, so its error does not grow.
typedef struct {
  Vector sum, lost;
} RunningSum;

INLINE void add_to(RunningSum* running, Vector term) {
  const Vector owed = term + running->lost, sum = running->sum + owed;
#if FLOATING
  const Vector lost = owed - (sum - running->sum);
  running->lost = lost - lost == 0 ? lost : (Vector)0;  // after an infinity it would be NaN
#endif
  running->sum = sum;
}

/// Sklansky's scan: in pieces of 2, 4, 8 and 16 lanes, the upper half adds the last of the lower.
INLINE Vector scan_lanes(Vector terms) {
  Lanes sums = {terms};
#pragma unroll
  for (int span = 1; span < LANES; span *= 2) {
    Lanes lower;
#pragma unroll
    for (int lane = 0; lane < LANES; ++lane)
      lower.at[lane] = lane & span ? sums.at[lane / span * span - 1] : 0;
    sums.all += lower.all;
  }
  return sums.all;
}

INLINE T last_lane(Vector vector) {
  const Lanes lanes = {vector};
  return lanes.at[LANES - 1];
}

/// Elements `first` and onwards of `n`, with zeros beyond either end.
INLINE void load_block(global const T* in, long first, long n, Vector* block) {
  if (first >= 0 && first + BLOCK <= n) {
    FOR_EACH_IN_BLOCK block[v] = load_vector(in + first + v * LANES);
  } else {
    Lanes padded[BLOCK_VECTORS];
#pragma unroll 1
    for (int e = 0; e < BLOCK; ++e)
      padded[e / LANES].at[e % LANES] = first + e >= 0 && first + e < n ? in[first + e] : 0;
    FOR_EACH_IN_BLOCK block[v] = padded[v].all;
  }
}

/// Stores the block, or only its first `count` elements.
INLINE void store_block(const Vector* block, long count, global T* out, bool streaming) {
  if (count >= BLOCK) {
    FOR_EACH_IN_BLOCK store_aligned(out + v * LANES, block[v], streaming);
  } else {
    Lanes spilled[BLOCK_VECTORS];
    FOR_EACH_IN_BLOCK spilled[v].all = block[v];
#pragma unroll 1
    for (int e = 0; e < count; ++e) out[e] = spilled[e / LANES].at[e % LANES];
  }
}

/// Every lane of `before` holds the sum of all earlier elements.
INLINE void scan_block(Vector* block, RunningSum* before) {
  Vector within = 0;
  FOR_EACH_IN_BLOCK {
    const Vector sums = scan_lanes(block[v]);
    block[v] = before->sum + (within + sums);
    within += last_lane(sums);
  }
  add_to(before, within);
}

// Scans the wave `wave`, which is -1 in the launch that only adds up the first. A wave has a
// stretch for each group. `notes` has, for each wave, the `RunningSum` of the waves before it and
// then the totals of its stretches. An exclusive scan is that of the input moved along by one.
CPU_KERNEL void scan_cpu(global const T* in, ulong in_offset, global T* out, ulong out_offset,
                         global T* notes, ulong notes_offset, long n, long stretch, long wave,
                         int exclusive, int streaming) {
  enum { SUM, LOST, TOTALS };
  const long self = get_group_id(0), groups = get_num_groups(0);
  const long own_notes = wave * (TOTALS + groups), next_notes = own_notes + TOTALS + groups;
  const long scanned = (wave * groups + self) * stretch, summed = scanned + groups * stretch;
  const bool scans = wave >= 0, sums = summed < n;
  if (scanned >= n) return;
  in += in_offset, out += out_offset, notes += notes_offset;
  // Moving the vectors to suit the output's address would change the rounding.
  if ((size_t)out % sizeof(Vector) != 0) streaming = false;

  RunningSum before = {0}, total = {0};
  if (wave > 0) before.sum = notes[own_notes + SUM], before.lost = notes[own_notes + LOST];
  if (scans) {
    for (long group = 0; group < self; ++group) add_to(&before, notes[own_notes + TOTALS + group]);
  }
  if (scans && self == groups - 1 && scanned + stretch < n) {
    RunningSum after = before;
    add_to(&after, notes[own_notes + TOTALS + self]);
    notes[next_notes + SUM] = after.sum.s0, notes[next_notes + LOST] = after.lost.s0;
  }

  for (long i = 0; i < min(stretch, n - scanned); i += BLOCK) {
    Vector block[BLOCK_VECTORS];
    if (sums && summed + i < n) {
      load_block(in, summed + i - exclusive, n, block);
      add_to(&total, (block[0] + block[1]) + (block[2] + block[3]));
    }
    if (scans) {
      load_block(in, scanned + i - exclusive, n, block);
      scan_block(block, &before);
      store_block(block, n - scanned - i, out + scanned + i, streaming);
    }
  }
  if (sums) notes[next_notes + TOTALS + self] = SUM_OF_LANES(total.sum + total.lost);
  END_STREAMING();
}
