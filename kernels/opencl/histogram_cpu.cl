// histogram, shaped for a CPU: each core counts in a table of its own, so nothing is atomic.
//
// Vector code finds the bins of a batch, by the rule of backends/core/histogram_bins.hpp, and a
// scalar loop counts them. An increment must wait for the last one of the same counter, so a small
// table has several copies of each, which take turns. The host defines the types T, REAL and MASK,
// and LANES and INTEGERS.
#include "common_cpu.cl"
#include "histogram_rule.cl"

typedef JOIN(REAL, LANES) RealVector;
typedef JOIN(int, LANES) IntVector;
typedef JOIN(MASK, LANES) Mask;  // what comparing two `Vector`s gives
#define TO_INTS JOIN(convert_int, LANES)
#define TO_REALS JOIN(convert_, JOIN(REAL, LANES))

// Whether any lane is not zero. Oclgrind's `true` is at times 1, which `any` would miss.
#define ANY_OF_2(v) ((v).lo | (v).hi)
#define ANY_OF_4(v) ANY_OF_2(ANY_OF_2(v))
#define ANY_OF_8(v) ANY_OF_2(ANY_OF_4(v))
#define ANY_OF_16(v) ANY_OF_2(ANY_OF_8(v))
#define ANY_LANE JOIN(ANY_OF_, LANES)

#define VECTORS 4
#define BATCH (VECTORS * LANES)
#define FOR_EACH_VECTOR _Pragma("unroll") for (int v = 0; v < VECTORS; ++v)

typedef union {
  Vector vectors[VECTORS];
  T at[BATCH];
} Values;

typedef union {
  IntVector vectors[VECTORS];
  uint at[BATCH];
} Indices;

/// In bins from the lowest edge, give or take rounding.
INLINE RealVector position_of(Vector x, BinRule rule) {
#if !INTEGERS
  return (x - rule.low) * rule.scale + rule.start;
#else
  return TO_REALS(JOIN(as_uint, LANES)(x) - (uint)rule.low) * rule.scale + rule.start;
#endif
}

INLINE IntVector bin_at(RealVector position, int last) {
  const IntVector whole = TO_INTS(position);
  return whole < last ? whole : (IntVector)last;
}

/// Guesses the bins, and says whether every guess can be trusted.
INLINE bool guess_bins(const Values* values, BinRule rule, Indices* bins) {
  Mask doubts = 0;
  FOR_EACH_VECTOR {
    const RealVector position = position_of(values->vectors[v], rule);
    bins->vectors[v] = bin_at(position, rule.last);
    const RealVector off_centre = position - TO_REALS(bins->vectors[v]) - (REAL)0.5f;
    doubts |= (off_centre >= rule.trusted) | (off_centre <= -rule.trusted);
  }
  return !ANY_LANE(doubts);
}

/// While a position errs by less than half a bin, the nearest edge decides, with no branch.
INLINE void look_up_bins(const Values* values, BinRule rule, global const T* edges, Indices* bins) {
  FOR_EACH_VECTOR bins->vectors[v] =
      bin_at(position_of(values->vectors[v], rule) + (REAL)0.5f, rule.last);
  Values nearest;
#pragma unroll 8
  for (int e = 0; e < BATCH; ++e) nearest.at[e] = edges[bins->at[e]];
  FOR_EACH_VECTOR {
    const IntVector edge = bins->vectors[v];
    bins->vectors[v] = TO_INTS(values->vectors[v] < nearest.vectors[v]) ? edge - 1 : edge;
  }
  if (rule.trusted > 0) return;
#pragma unroll 1
  for (int e = 0; e < BATCH; ++e)
    bins->at[e] = settle(values->at[e], bins->at[e], edges, rule.last);
}

/// Counts the values that fall in the bins of `slice`. A bin has 2^`copy_bits` counters.
INLINE void count_values(global const T* in, long n, BinRule rule, global const T* edges,
                         Range slice, global uint* table, int copy_bits) {
  const bool is_highest = slice.end > rule.last;
  const T low = edges[slice.first], limit = is_highest ? rule.high : edges[slice.end];
  if (rule.low > rule.high || (!is_highest && low == limit)) return;
  const Mask includes_limit = is_highest ? -1 : 0;
  const IntVector copy = TO_INTS(lane_numbers()) & ((1 << copy_bits) - 1);
  // A branch on each value would be guessed wrong. So a value from outside is replaced by one from
  // inside, and those are taken off at the end. One far from any edge raises no doubts.
  const T next_edge = slice.first < rule.last ? edges[slice.first + 1] : limit;
  const T middle = low + (next_edge / 2 - low / 2);
  const T stand_in = middle < limit ? middle : low;
  Mask replaced = 0;

  for (long first = 0; first < n; first += BATCH) {
    Values values;
    if (first + BATCH <= n) {
      FOR_EACH_VECTOR PREFETCH(in + first + v * LANES + PREFETCH_DISTANCE);
      FOR_EACH_VECTOR values.vectors[v] = load_vector(in + first + v * LANES);
    } else {
      Values padded;
#pragma unroll 1
      for (int e = 0; e < BATCH; ++e) padded.at[e] = first + e < n ? in[first + e] : stand_in;
      values = padded;
    }
    Mask differences = 0;
    FOR_EACH_VECTOR {
      const Vector x = values.vectors[v];
      const Mask is_inside = (x >= low) & ((x < limit) | ((x == limit) & includes_limit));
      replaced += is_inside ? (Mask)0 : (Mask)1;
      values.vectors[v] = is_inside ? x : (Vector)stand_in;
      differences |= values.vectors[v] != values.vectors[0].s0;
    }

    Indices counters;
    const bool are_trusted = guess_bins(&values, rule, &counters);
    if (!ANY_LANE(differences)) {
      table[settle(values.at[0], counters.at[0], edges, rule.last) << copy_bits] += BATCH;
      continue;
    }
    if (!are_trusted) look_up_bins(&values, rule, edges, &counters);
    FOR_EACH_VECTOR counters.vectors[v] = (counters.vectors[v] << copy_bits) + copy;
#pragma unroll 8
    for (int e = 0; e < BATCH; ++e) ++table[counters.at[e]];
  }
  const uint stand_ins = SUM_OF_LANES(replaced) + (-n & (BATCH - 1));
  table[settle(stand_in, slice.first, edges, rule.last) << copy_bits] -= stand_ins;
}

// The groups along x share the values, and each has a table, `pitch` counters after the last. If
// the tables are too large to go round, the groups along y share one, a slice of its bins each.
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
    uint count = 0;  // taking off the stand-ins may have wrapped a copy, and this wraps back
#pragma unroll 1
    for (ulong table = 0; table < table_count && bin <= last; ++table) {
#pragma unroll 1
      for (ulong i = bin << copy_bits; i < (bin + 1) << copy_bits; ++i)
        count += tables[table * pitch + i];
    }
    counts[bin] = (continues ? counts[bin] : 0) + count;
  }
}
