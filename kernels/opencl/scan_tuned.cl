// The tuned scan: the look-back on large tiles, with a prefetch that keeps the memory busy.
//
// A serial loop is the cheapest scan, so each work-item runs one along a row of the tile.
// Neighbours must still load and store neighbouring packs, so the tile turns in local memory:
//
//   global   [t0][t1][t2][t3][t4][t5] ...         a pack is 16 bytes
//   local    work-item 0: [  ][  ][  ][  ] pad    the padding starts each row in another bank
//            work-item 1: [  ][  ][  ][  ] pad
//
// The host defines T, THREADS, PACKS, WIDTH and NVIDIA.
#define SUMMAND T
#include "block_scan.cl"
#include "scan_look_back.cl"

#define SIZE (THREADS * PACKS * WIDTH)

typedef struct {
  Pack rows[THREADS][PACKS + 1];
} Tile;

INLINE local Pack* pack(local Tile* tile, uint index) {
  return &tile->rows[index / PACKS][index % PACKS];
}
INLINE local T* element(local Tile* tile, uint index) {
  return &pack(tile, index / WIDTH)->at[index % WIDTH];
}

/// `left` counts the elements from `in` to the end of the array.
INLINE void load(local Tile* tile, global const T* in, ulong left, bool aligned) {
  const uint self = get_local_id(0);
  if (aligned && left >= SIZE) {
    Vector held[PACKS];  // all loads are issued before the first is used
#pragma unroll
    for (int i = 0; i < PACKS; ++i) held[i] = load_pack(in + (i * THREADS + self) * WIDTH).all;
#pragma unroll
    for (int i = 0; i < PACKS; ++i) pack(tile, i * THREADS + self)->all = held[i];
  } else {
#pragma unroll 8
    for (int step = 0; step < PACKS * WIDTH; ++step) {
      const uint i = step * THREADS + self;
      *element(tile, i) = i < left ? in[i] : 0;
    }
  }
}

INLINE void store(local Tile* tile, global T* out, ulong left, bool aligned) {
  const uint self = get_local_id(0);
  if (aligned && left >= SIZE) {
#pragma unroll
    for (int i = 0; i < PACKS; ++i)
      ((global Vector*)out)[i * THREADS + self] = pack(tile, i * THREADS + self)->all;
  } else {
    for (uint i = self; i < SIZE && i < left; i += THREADS) out[i] = *element(tile, i);
  }
}

INLINE T total_of_row(local const Pack* row) {
  T total = 0;
#pragma unroll
  for (int i = 0; i < PACKS; ++i) {
    const Pack terms = {row[i].all};
    T of_pack = terms.at[0];
#pragma unroll
    for (int j = 1; j < WIDTH; ++j) of_pack += terms.at[j];
    total += of_pack;
  }
  return total;
}

/// `before`, the sum of all earlier rows, is added last: a large float rounds a small one away.
INLINE void scan_row(local Pack* row, T before, bool exclusive) {
  T of_row = 0;
#pragma unroll
  for (int i = 0; i < PACKS; ++i) {
    Pack values = {row[i].all};
    T of_pack = 0;
#pragma unroll
    for (int j = 0; j < WIDTH; ++j) {
      const T without_own = of_pack;
      of_pack += values.at[j];
      values.at[j] = before + (of_row + (exclusive ? without_own : of_pack));
    }
    of_row += of_pack;
    row[i].all = values.all;
  }
}

/// Asks for a tile that a later group will load. It comes as far as the L2 cache, so the memory
/// works while this group waits, and takes no registers or local memory on the way.
INLINE void prefetch_tile(global const T* in, ulong n, ulong index) {
#if NVIDIA
  enum { LINE = 128 / sizeof(T) };
  if ((index + 1) * SIZE > n) return;
  for (int i = get_local_id(0) * LINE; i < SIZE; i += THREADS * LINE)
    asm volatile("prefetch.global.L2 [%0];" : : "l"(in + index * SIZE + i));
#endif
}

/// `ahead` is the distance of the prefetch, in tiles.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void scan_tuned(
    global const T* restrict in, ulong in_offset, global T* restrict out, ulong out_offset,
    global Node* tree, ulong n, int exclusive, int aligned, uint ahead) {
  local Tile tile;
  local T sums[THREADS];
  local LookBack found;
  in += in_offset, out += out_offset;
  local Pack* const row = tile.rows[get_local_id(0)];
  T before;
  uint index = get_group_id(0);
  do {
    load(&tile, in + (ulong)index * SIZE, n - (ulong)index * SIZE, aligned);
    prefetch_tile(in, n, index + ahead);
    barrier(CLK_LOCAL_MEM_FENCE);
    const BlockSums of_rows = block_scan(sums, total_of_row(row));
    before = climb_tree(tree, index, of_rows.total, &found) + of_rows.before;
    index = next_tile(index, &found);
  } while (index != NO_TILE);
  scan_row(row, before, exclusive);
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong first = get_group_id(0) * SIZE;
  store(&tile, out + first, n - first, aligned);
}
