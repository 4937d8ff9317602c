// histogram: counts[b] is the number of elements in bin b.
//
// Many work-items add to one counter, so each addition must be atomic. Atomics on one address take
// turns, and in global memory a turn is slow. So a group counts in local memory, and adds its
// counts to the output once. docs/patterns.md explains each step.
// The host defines what histogram_rule.cl asks for, and INTEGERS, WIDTH, THREADS, LOADS and
// LOCAL_BINS.
#include "common.cl"
#include "histogram_rule.cl"

INLINE bool is_counted(T x, BinRule rule) { return x >= rule.low && x <= rule.high; }

INLINE REAL position_of(T x, BinRule rule) {
#if INTEGERS
  return (float)((uint)x - (uint)rule.low) * rule.scale + rule.start;
#else
  return (x - rule.low) * rule.scale;
#endif
}

/// Rounding may put a guess on the wrong side of an edge, so the edges have the last word.
INLINE int bin_of(T x, BinRule rule, global const T* edges) {
  return settle(x, min((int)position_of(x, rule), rule.last), edges, rule.last);
}

/// OpenCL 1.2 has no atomics of 64 bits. So whoever makes the low word wrap adds the carry.
INLINE void add_to_count(global long* count, uint more) {
  volatile global uint* const words = (volatile global uint*)count;
  if (atomic_add(&words[0], more) > UINT_MAX - more) atomic_inc(&words[1]);
}

// One element a work-item, and one atomic addition in global memory for each. A course writes
//
//   atomic_inc(&counts[(int)((x - low) * scale)]);
//
// and `bin_of` is that index, corrected for rounding.
kernel void histogram_textbook(global const T* in, ulong in_offset, global long* counts,
                               ulong counts_offset, ulong n, BinRule rule, global const T* edges) {
  in += in_offset, counts += counts_offset;
  const size_t i = get_global_id(0);
  if (i < n && is_counted(in[i], rule)) add_to_count(&counts[bin_of(in[i], rule, edges)], 1);
}

// Privatisation: each group has its own copy of the first `private_bins` counters.
kernel void histogram_privatised(global const T* in, ulong in_offset, global long* counts,
                                 ulong counts_offset, ulong n, BinRule rule, global const T* edges,
                                 int private_bins, local uint* own_counts) {
  in += in_offset, counts += counts_offset;
  const int self = get_local_id(0), threads = get_local_size(0);
  for (int bin = self; bin < private_bins; bin += threads) own_counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (ulong i = get_global_id(0); i < n; i += get_global_size(0)) {
    if (!is_counted(in[i], rule)) continue;
    const int bin = bin_of(in[i], rule, edges);
    if (bin < private_bins) {
      atomic_add(&own_counts[bin], 1);
    } else {
      add_to_count(&counts[bin], 1);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = self; bin < private_bins; bin += threads) {
    if (own_counts[bin] > 0) add_to_count(&counts[bin], own_counts[bin]);
  }
}

/// `bin_of` with no loop, for a rule whose guesses err by less than half a bin. Only the nearest
/// edge is then in doubt, and it is loaded only if the guess is too near to tell.
INLINE int bin_by_nearest_edge(T x, BinRule rule, global const T* restrict edges) {
  const REAL position = position_of(x, rule);
  const int nearest = min((int)(position + 0.5f), rule.last);
  const REAL beyond = position - nearest;
  const bool is_below = fabs(beyond) > 0.5f - rule.trusted ? beyond < 0 : x < edges[nearest];
  return nearest - is_below;
}

INLINE uint slot_of(T x, BinRule rule, global const T* restrict edges, uint first_bin,
                    uint window_bins) {
  const int bin = bin_by_nearest_edge(is_counted(x, rule) ? x : rule.low, rule, edges);
  return is_counted(x, rule) ? min(bin - first_bin, window_bins) : window_bins;
}

#define TILE (THREADS * LOADS * WIDTH)

INLINE void fetch(Pack* arriving, global const T* restrict in, ulong n, ulong tile) {
  if (tile + TILE > n) return;
  const uint self = get_local_id(0);
#pragma unroll
  for (int load = 0; load < LOADS; ++load)
    arriving[load] = load_pack(in + tile + (load * THREADS + self) * WIDTH);
}

// The next tile's loads are in flight while this one is counted. Bins beyond local memory are
// split into windows: neighbouring groups read the same elements, mostly from the cache, and each
// counts those in its own window. One more counter takes all the others, which spares a branch.
//
//   bins      [  window 0  ][  window 1  ]
//   tile 0      group 0       group 1
//   tile 1      group 2       group 3
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void histogram_tuned(
    global const T* restrict in, ulong in_offset, global long* counts, ulong counts_offset, ulong n,
    BinRule rule, global const T* restrict edges, uint window_bins, uint windows) {
  local uint own_counts[LOCAL_BINS + 1];
  in += in_offset, counts += counts_offset;
  const uint self = get_local_id(0), group = get_group_id(0), groups = get_num_groups(0);
  for (uint bin = self; bin <= window_bins; bin += THREADS) own_counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint first_bin = group % windows * window_bins;
  const ulong step = (ulong)(groups / windows) * TILE;
  ulong first = (ulong)(group / windows) * TILE;
  Pack arriving[LOADS];
  fetch(arriving, in, n, first);
  for (; first + TILE <= n; first += step) {
    T values[LOADS * WIDTH];
#pragma unroll
    for (int i = 0; i < LOADS * WIDTH; ++i) values[i] = arriving[i / WIDTH].at[i % WIDTH];
    fetch(arriving, in, n, first + step);
    uint slots[LOADS * WIDTH];
#pragma unroll
    for (int i = 0; i < LOADS * WIDTH; ++i)
      slots[i] = slot_of(values[i], rule, edges, first_bin, window_bins);
#pragma unroll
    for (int i = 0; i < LOADS * WIDTH; ++i) atomic_add(&own_counts[slots[i]], 1);
  }
  for (ulong i = first + self; i < n; i += THREADS)
    atomic_add(&own_counts[slot_of(in[i], rule, edges, first_bin, window_bins)], 1);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = self; bin < window_bins; bin += THREADS) {
    if (own_counts[bin] > 0) add_to_count(&counts[first_bin + bin], own_counts[bin]);
  }
}

// For more bins than a few windows hold. Atomics in global memory then seldom meet, unless many
// values are equal; so a work-item adds a whole run of its values at once.
kernel void histogram_runs(global const T* in, ulong in_offset, global long* counts,
                           ulong counts_offset, ulong n, BinRule rule, global const T* edges) {
  in += in_offset, counts += counts_offset;
  int run_bin = 0;
  uint run_length = 0;
  for (ulong i = get_global_id(0); i < n; i += get_global_size(0)) {
    if (!is_counted(in[i], rule)) continue;
    const int bin = bin_of(in[i], rule, edges);
    if (bin != run_bin && run_length > 0) {
      add_to_count(&counts[run_bin], run_length);
      run_length = 0;
    }
    run_bin = bin;
    ++run_length;
  }
  if (run_length > 0) add_to_count(&counts[run_bin], run_length);
}
