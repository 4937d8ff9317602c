// scan: out[i] = in[0] + ... + in[i]. An exclusive scan leaves out in[i] itself.
//
// Each sum seems to need the one before it. But sums can be regrouped, so a tree of them takes only
// log n steps. The variants cross memory log n times, twice, and at last once. docs/patterns.md
// explains each. The host defines T, THREADS and NVIDIA.
#define SUMMAND T
#include "block_scan.cl"
#include "scan_look_back.cl"

/// An exclusive scan is an inclusive one of the input, moved up by one place.
T term(global const T* in, ulong i, ulong n, int exclusive) {
  if (i >= n) return 0;
  if (!exclusive) return in[i];
  return i == 0 ? 0 : in[i - 1];
}

// Hillis and Steele: the host launches this for distances of 1, 2, 4 and so on. After each pass,
// an element holds the sum of twice as many of those up to it.
kernel void scan_textbook(global const T* in, ulong in_offset, global T* out, ulong out_offset,
                          ulong n, ulong distance, int exclusive) {
  in += in_offset, out += out_offset;
  const size_t i = get_global_id(0);
  if (i >= n) return;
  const T own = term(in, i, n, exclusive);
  out[i] = i < distance ? own : term(in, i - distance, n, exclusive) + own;
}

// The same doubling in local memory. Each group scans its own tile. The host then scans the tiles'
// totals in the same way, and `add_earlier_tiles` finishes the job.
kernel void scan_kogge_stone(global const T* in, ulong in_offset, global T* out, ulong out_offset,
                             global T* totals, ulong totals_offset, ulong n, int exclusive) {
  local T sums[THREADS];
  in += in_offset, out += out_offset, totals += totals_offset;
  const size_t i = get_global_id(0);
  const T sum = kogge_stone(sums, term(in, i, n, exclusive));
  if (i < n) out[i] = sum;
  if (get_local_id(0) == THREADS - 1) totals[get_group_id(0)] = sum;
}

// Brent-Kung: twice the steps, but only 2n additions, so a work-item serves two elements.
kernel void scan_brent_kung(global const T* in, ulong in_offset, global T* out, ulong out_offset,
                            global T* totals, ulong totals_offset, ulong n, int exclusive) {
  enum { TILE = 2 * THREADS };
  local T sums[TILE];
  in += in_offset, out += out_offset, totals += totals_offset;
  const uint self = get_local_id(0);
  const ulong first = get_group_id(0) * TILE;
  for (uint i = self; i < TILE; i += THREADS) sums[i] = term(in, first + i, n, exclusive);

  // Up the tree: the last element of each stretch of 2, 4, 8... gets the stretch's total.
  for (uint stride = 1; stride < TILE; stride *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint last = (self + 1) * 2 * stride - 1;
    if (last < TILE) sums[last] += sums[last - stride];
  }
  // Down again: each finished sum finishes the one in the middle of the next stretch.
  for (uint stride = TILE / 4; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint last = (self + 1) * 2 * stride - 1;
    if (last + stride < TILE) sums[last + stride] += sums[last];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = self; i < TILE && first + i < n; i += THREADS) out[first + i] = sums[i];
  if (self == 0) totals[get_group_id(0)] = sums[TILE - 1];
}

/// Group g serves tile g + 1, since nothing lies before the first.
kernel void add_earlier_tiles(global T* out, ulong out_offset, global const T* scanned_totals,
                              ulong totals_offset, ulong n, uint tile) {
  out += out_offset, scanned_totals += totals_offset;
  const ulong first = (get_group_id(0) + 1) * tile;
  for (uint i = get_local_id(0); i < tile && first + i < n; i += THREADS)
    out[first + i] += scanned_totals[get_group_id(0)];
}

// One launch and one trip through memory: a group holds its sums until it has looked back.
kernel void scan_look_back(global const T* in, ulong in_offset, global T* out, ulong out_offset,
                           global Node* tree, ulong n, int exclusive) {
  local T sums[THREADS];
  local LookBack found;
  in += in_offset, out += out_offset;
  T sum, before;
  uint tile = get_group_id(0);
  do {
    sum = kogge_stone(sums, term(in, (ulong)tile * THREADS + get_local_id(0), n, exclusive));
    before = climb_tree(tree, tile, sums[THREADS - 1], &found);
    tile = next_tile(tile, &found);
  } while (tile != NO_TILE);
  const size_t i = get_group_id(0) * THREADS + get_local_id(0);
  if (i < n) out[i] = before + sum;
}
