// dot: a sum whose terms are products. Each group writes one partial sum, and `sum` adds those.
//
// Multiplying on the way spares an array of products its trip to memory and back.
// The host defines what sum.cl asks for.
#include "sum.cl"

// One product a work-item, added up as in `sum_textbook`.
kernel void dot_textbook(global const T* x, ulong x_offset, global const T* y, ulong y_offset,
                         global OUT* out, ulong out_offset, ulong n) {
  local WIDE totals[THREADS];
  x += x_offset, y += y_offset, out += out_offset;
  const size_t i = get_global_id(0);
  const uint self = get_local_id(0);
  totals[self] = i < n ? (WIDE)x[i] * y[i] : 0;
  for (uint active = THREADS / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self < active) totals[self] += totals[self + active];
  }
  if (self == 0) out[get_group_id(0)] = totals[0];
}

// Many products a work-item, with several 16-byte loads in flight, as in `sum_tuned`.
kernel void dot_tuned(global const T* restrict x, ulong x_offset, global const T* restrict y,
                      ulong y_offset, global OUT* restrict out, ulong out_offset, ulong n,
                      ulong share) {
  local WIDE totals[THREADS];
  x += x_offset, y += y_offset, out += out_offset;
  const uint self = get_local_id(0);
  ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, n);

  WIDE total = 0;
  for (; first + TILE <= end; first += TILE) {
    BATCH batch = 0;
#pragma unroll
    for (int load = 0; load < LOADS; ++load) {
      const ulong place = first + (load * THREADS + self) * WIDTH;
      const Pack xs = load_pack(x + place), ys = load_pack(y + place);
      BATCH of_pack = 0;
#pragma unroll
      for (int i = 0; i < WIDTH; ++i) of_pack += (BATCH)xs.at[i] * ys.at[i];
      batch += of_pack;
    }
    total += batch;
  }
  for (ulong i = first + self; i < end; i += THREADS) total += (WIDE)x[i] * y[i];

  total = total_by_halving(total, totals);
  if (self == 0) out[get_group_id(0)] = total;
}
