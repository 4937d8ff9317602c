// sum: each group adds up its share of `in` and writes one partial sum to `out`.
//
// Sums are kept in 64 bits, so that rounding does not grow with the length and i32 does not
// overflow. The host launches a kernel again on the partial sums, until one is left.
// The host defines the types T, BATCH, WIDE and OUT, and THREADS, LOADS, WIDTH and NVIDIA.
#include "common.cl"

// One element a work-item, added in pairs, then in pairs of pairs. Those that work lie scattered,
// so a warp takes a step for a few of its lanes while the others idle.
kernel void sum_interleaved(global const T* in, ulong in_offset, global OUT* out, ulong out_offset,
                            ulong n) {
  local WIDE totals[THREADS];
  in += in_offset, out += out_offset;
  const size_t i = get_global_id(0);
  const uint self = get_local_id(0);
  totals[self] = i < n ? in[i] : 0;
  // With get_local_size(0) as its bound, PoCL 3 compiles this loop wrongly.
  for (uint stride = 1; stride < THREADS; stride *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self % (2 * stride) == 0) totals[self] += totals[self + stride];
  }
  if (self == 0) out[get_group_id(0)] = totals[0];
}

// Sequential addressing: the first half of the work-items add the other half's values, and so on.
// Whole warps fall idle together.
kernel void sum_textbook(global const T* in, ulong in_offset, global OUT* out, ulong out_offset,
                         ulong n) {
  local WIDE totals[THREADS];
  in += in_offset, out += out_offset;
  const size_t i = get_global_id(0);
  const uint self = get_local_id(0);
  totals[self] = i < n ? in[i] : 0;
  for (uint active = THREADS / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self < active) totals[self] += totals[self + active];
  }
  if (self == 0) out[get_group_id(0)] = totals[0];
}

/// The loop of `sum_textbook`. Work-item 0 gets the total of the group's values.
WIDE total_by_halving(WIDE value, local WIDE* totals) {
  const uint self = get_local_id(0);
  totals[self] = value;
  for (uint active = THREADS / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self < active) totals[self] = value += totals[self + active];
  }
  return value;
}

/// Half of the textbook's work-items do nothing but load. With two elements each, all of them add.
WIDE two_elements(global const T* in, ulong n) {
  const size_t i = get_group_id(0) * 2 * THREADS + get_local_id(0);
  const WIDE first = i < n ? in[i] : 0, second = i + THREADS < n ? in[i + THREADS] : 0;
  return first + second;
}

kernel void sum_sequential(global const T* in, ulong in_offset, global OUT* out, ulong out_offset,
                           ulong n) {
  local WIDE totals[THREADS];
  const WIDE total = total_by_halving(two_elements(in + in_offset, n), totals);
  if (get_local_id(0) == 0) out[out_offset + get_group_id(0)] = total;
}

#if NVIDIA
/// The value of the lane that is `distance` further on. OpenCL 1.2 has no word for it; PTX has.
WIDE shuffle_down(WIDE value, uint distance) {
  const uint2 own = as_uint2(value);
  uint low, high;
  asm volatile("shfl.sync.down.b32 %0, %1, %2, 31, -1;" : "=r"(low) : "r"(own.x), "r"(distance));
  asm volatile("shfl.sync.down.b32 %0, %1, %2, 31, -1;" : "=r"(high) : "r"(own.y), "r"(distance));
  return JOIN(as_, WIDE)((uint2)(low, high));
}

// One barrier: the lanes of a warp add each other's registers.
kernel void sum_shuffles(global const T* in, ulong in_offset, global OUT* out, ulong out_offset,
                         ulong n) {
  local WIDE totals[THREADS / 32];
  const uint self = get_local_id(0);
  WIDE total = two_elements(in + in_offset, n);
  for (uint distance = 16; distance > 0; distance /= 2) total += shuffle_down(total, distance);
  if (self % 32 == 0) totals[self / 32] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (self == 0) {
    for (int warp = 1; warp < THREADS / 32; ++warp) total += totals[warp];
    out[out_offset + get_group_id(0)] = total;
  }
}
#endif

#define TILE (THREADS * LOADS * WIDTH)

// Those kernels spend their time combining. Here a work-item first adds up many elements
// on its own, with several 16-byte loads in flight, and the group combines only once. OpenCL 1.2
// has no shuffles, so that last step stays in local memory.
kernel void sum_tuned(global const T* restrict in, ulong in_offset, global OUT* restrict out,
                      ulong out_offset, ulong n, ulong share) {
  local WIDE totals[THREADS];
  in += in_offset, out += out_offset;
  const uint self = get_local_id(0);
  ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, n);

  WIDE total = 0;
  for (; first + TILE <= end; first += TILE) {
    BATCH batch = 0;  // a few floats are added as floats, because most GPUs are slow at double
#pragma unroll
    for (int load = 0; load < LOADS; ++load) {
      const Pack pack = load_pack(in + first + (load * THREADS + self) * WIDTH);
      BATCH of_pack = pack.at[0];
#pragma unroll
      for (int i = 1; i < WIDTH; ++i) of_pack += pack.at[i];
      batch += of_pack;
    }
    total += batch;
  }
  for (ulong i = first + self; i < end; i += THREADS) total += in[i];

  total = total_by_halving(total, totals);
  if (self == 0) out[get_group_id(0)] = total;
}
