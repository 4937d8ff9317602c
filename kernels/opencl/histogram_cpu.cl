// histogram, shaped for a CPU: each core counts in a table of its own, so nothing is atomic.
//
// Vector code finds the bins of a batch, by the rule of backends/core/histogram_bins.hpp, and a
// scalar loop counts them. An increment must wait for the last one of the same counter, so a small
// table has several copies of each, which take turns. The host defines the types T, REAL and MASK,
// and LANES and INTEGERS.
#include "common_cpu.cl"

typedef JOIN(REAL, LANES) RealVector;
typedef JOIN(int, LANES) IntVector;
typedef JOIN(MASK, LANES) Mask;  // what comparing two `Vector`s gives
#define TO_INTS JOIN(convert_int, LANES)
#define TO_REALS JOIN(convert_, JOIN(REAL, LANES))

#define BATCH 64

typedef struct {
  T low, high;
  REAL scale, start, trusted;
  int last;
} BinRule;

/// In bins from the lowest edge, give or take rounding.
INLINE RealVector position_of(Vector x, BinRule rule) {
#if !INTEGERS
  return (x - rule.low) * rule.scale + rule.start;
#else
  return TO_REALS(JOIN(as_uint, LANES)(x) - (uint)rule.low) * rule.scale + rule.start;
#endif
}

/// The bin of `x`, by walking along the edges from a guess.
INLINE int settle(T x, int bin, global const T* edges, int last) {
#pragma unroll 1
  while (x < edges[bin]) --bin;
#pragma unroll 1
  while (bin < last && x >= edges[bin + 1]) ++bin;
  return bin;
}

/// Counts the values that fall in the bins of `slice`. A bin has 2^`copy_bits` counters.
INLINE void count_values(global const T* in, long n, BinRule rule, global const T* edges,
                         Range slice, global uint* table, int copy_bits) {
  const bool is_highest = slice.end > rule.last;
  const T low = edges[slice.first], limit = is_highest ? rule.high : edges[slice.end];
  if (rule.low > rule.high || (!is_highest && low == limit)) return;
  // A branch on each value would be guessed wrong. So a stray value is counted as `low`, and the
  // strays are taken off at the end.
  const int low_bin = settle(low, slice.first, edges, rule.last);
  const IntVector copy = TO_INTS(lane_numbers()) & ((1 << copy_bits) - 1);
  Mask strays = 0;

  for (long first = 0; first < n; first += BATCH) {
    union {
      Vector vectors[BATCH / LANES];
      T at[BATCH];
    } values;
    union {
      IntVector vectors[BATCH / LANES];
      uint at[BATCH];
    } counters;
    Mask doubts = 0;
    const int left = min(n - first, (long)BATCH);
#pragma unroll 1
    for (int v = 0; v < BATCH / LANES; ++v) {
      PREFETCH(in + first + v * LANES + PREFETCH_DISTANCE);
      const Vector loaded = load_before(in + n, in + first + v * LANES);
      const Mask counted = (lane_numbers() < (T)(left - v * LANES)) & (loaded >= low) &
                           (is_highest ? loaded <= limit : loaded < limit);
      const Vector x = counted ? loaded : low;
      const RealVector position = position_of(x, rule);
      const IntVector whole = TO_INTS(position), bin = whole < rule.last ? whole : rule.last;
      const RealVector off_centre = position - TO_REALS(bin) - (REAL)0.5f;
      doubts |= counted & ((off_centre >= rule.trusted) | (off_centre <= -rule.trusted));
      strays += counted ? (Mask)0 : (Mask)1;
      values.vectors[v] = x;
      counters.vectors[v] = ((TO_INTS(counted) ? bin : low_bin) << copy_bits) + copy;
    }
    if (SUM_OF_LANES(doubts) != 0) {
#pragma unroll 4
      for (int e = 0; e < BATCH; ++e) {
        const int guess = counters.at[e] >> copy_bits;
        const int bin = settle(values.at[e], guess, edges, rule.last);
        if (bin != guess) counters.at[e] += (uint)(bin - guess) << copy_bits;
      }
    }
#pragma unroll 8
    for (int e = 0; e < BATCH; ++e) ++table[counters.at[e]];
  }
  table[low_bin << copy_bits] -= SUM_OF_LANES(strays);
}

// The groups along x share the values, and each has a table, `pitch` counters after the last. If
// the tables are too large to go round, the groups along y share one: each takes a slice of its
// bins.
CPU_KERNEL void histogram_cpu(global const T* in, ulong in_offset, global const T* edges,
                              ulong edges_offset, global uint* tables, ulong tables_offset, ulong n,
                              BinRule rule, ulong pitch, int copy_bits) {
  const ulong bins = rule.last + 1, self = get_group_id(1), slices = get_num_groups(1);
  const Range share = own_share(n), slice = {bins * self / slices, bins * (self + 1) / slices};
  global uint* table = tables + tables_offset + get_group_id(0) * pitch;
  for (ulong i = slice.first << copy_bits; i < slice.end << copy_bits; ++i) table[i] = 0;
  count_values(in + in_offset + share.first, share.end - share.first, rule, edges + edges_offset,
               slice, table, copy_bits);
}

// Adds up the tables, which stop at the bin `last`. If `continues`, `counts` holds earlier values.
CPU_KERNEL void add_tables_cpu(global const uint* tables, ulong tables_offset, global long* counts,
                               ulong counts_offset, ulong bins, int last, ulong table_count,
                               ulong pitch, int copy_bits, int continues) {
  tables += tables_offset, counts += counts_offset;
  const Range own = own_share(bins);
  for (ulong bin = own.first; bin < own.end; ++bin) {
    uint count = 0;  // taking off the strays may have wrapped a copy, and this wraps back
#pragma unroll 1
    for (ulong table = 0; table < table_count && bin <= last; ++table) {
#pragma unroll 1
      for (ulong i = bin << copy_bits; i < (bin + 1) << copy_bits; ++i)
        count += tables[table * pitch + i];
    }
    counts[bin] = (continues ? counts[bin] : 0) + count;
  }
}
