// sum and dot, shaped for a CPU: each work-item adds up a long stretch and writes one partial sum.
//
// There is no tree in local memory, and so no barrier. Each addition must wait for the one before
// it, so several vectors of accumulators take turns. As in sum.cl, they have 64 bits if the device
// allows. The host defines the types T, WIDE and OUT, and LANES.
#include "common_cpu.cl"

typedef JOIN(WIDE, LANES) WideVector;
#define ACCUMULATORS 4
#define WIDEN JOIN(convert_, JOIN(WIDE, LANES))

// If `multiplies`, the terms are `in` times `factors`. Widened first, floats multiply exactly.
CPU_KERNEL void sum_cpu(global const T* in, ulong in_offset, global const T* factors,
                        ulong factors_offset, global OUT* out, ulong out_offset, ulong n,
                        ulong share, int multiplies) {
  const ulong first = get_group_id(0) * share, end = min(first + share, n);
  in += in_offset, factors += factors_offset;

  WideVector accumulators[ACCUMULATORS] = {0};
  ulong i = first;
  for (; i + ACCUMULATORS * LANES <= end; i += ACCUMULATORS * LANES) {
#pragma unroll
    for (int turn = 0; turn < ACCUMULATORS; ++turn) {
      WideVector terms = WIDEN(load_vector(in + i + turn * LANES));
      if (multiplies) terms *= WIDEN(load_vector(factors + i + turn * LANES));
      accumulators[turn] += terms;
    }
  }

  union {
    WideVector all;
    WIDE at[LANES];
  } totals = {accumulators[0]};
#pragma unroll
  for (int turn = 1; turn < ACCUMULATORS; ++turn) totals.all += accumulators[turn];
  for (; i < end; ++i) totals.at[i % LANES] += (WIDE)in[i] * (multiplies ? factors[i] : 1);
  out[out_offset + get_group_id(0)] = SUM_OF_LANES(totals.all);
}
