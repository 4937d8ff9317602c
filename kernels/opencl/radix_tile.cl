// One tile of a radix sort, in local memory, and the steps that sort it by one digit.
//
// Items of one digit must keep their order, and there are two ways to give each its place.
//
// The quick way is an atomic addition to the digit's counter. NVIDIA's GPUs serve the lanes of a
// warp in order, but nothing promises that. So the result is checked, which costs one comparison
// of neighbours. It goes by the bits, so a tile with a -0 or a NaN takes the other way.
//
// The careful way tells each lane its peers. A warp is here any 32 neighbouring work-items: only
// the speed depends on the hardware's having warps.
#define SUMMAND uint
#include "block_scan.cl"
#include "radix_items.cl"

#define WARP_SIZE 32
#define WARPS (THREADS / WARP_SIZE)
#define SIZE (THREADS * ITEMS)
/// The loads or atomics that a work-item has under way at a time.
#define BATCH 4
/// An unrolled batch repeats its barriers, and a CPU's compiler takes long over each one.
#define CAREFUL_BATCH (NVIDIA ? BATCH : 1)

/// The items of one digit, within the sorted tile.
typedef struct {
  uint start, count;
} Stretch;

typedef struct {
  Item sorted[SIZE];
  uint counters[WARPS][RADIX];  ///< first a count, and then the next place in `sorted`
  uint shifts[RADIX];           ///< from a place in `sorted` to one in the output
  uint sums[THREADS];
  uint index;
  /// A copy, which the ranking reads. If it used the original, the compiler would see that it
  /// needs the same counters as the counting, and spend a register on each one's address.
  int pass_number;
} Tile;

INLINE uint own_lane() { return (uint)get_local_id(0) % WARP_SIZE; }
INLINE uint own_warp() { return (uint)get_local_id(0) / WARP_SIZE; }
INLINE local uint* own_counters(local Tile* tile) { return tile->counters[own_warp()]; }

/// Where this work-item's item of that row lies in the unsorted tile, and in the whole input.
INLINE uint place_in_tile(int row) { return (own_warp() * ITEMS + row) * WARP_SIZE + own_lane(); }
INLINE ulong position(local const Tile* tile, int row) {
  return (ulong)(tile->index * SIZE + place_in_tile(0)) + row * WARP_SIZE;
}

/// Orders the warp's accesses to local memory. OpenCL 1.2 can do that only for the whole group.
INLINE void sync_warp() {
#if NVIDIA
  asm volatile("bar.warp.sync -1;" : : : "memory");
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

/// The lanes that have an item with this lane's digit.
INLINE uint peers_of(local Tile* tile, uint digit, bool has_item) {
#if NVIDIA
  uint peers = ~0U;
  const uint bits = has_item ? digit : RADIX;
#pragma unroll
  for (int bit = 0; bit <= DIGIT_BITS; ++bit) {
    const uint is_set = bits & 1 << bit;
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(votes)
                 : "r"(is_set));
    peers &= is_set ? votes : ~votes;
  }
#else
  uint peers = 0;
  local uint* const digits = tile->sums + own_warp() * WARP_SIZE;
  digits[own_lane()] = has_item ? digit : RADIX;
  sync_warp();
  for (int lane = 0; lane < WARP_SIZE; ++lane) peers |= (uint)(digits[lane] == digit) << lane;
#endif
  return peers;
}

INLINE void clear_own_counters(local Tile* tile) {
#pragma unroll
  for (int i = 0; i < RADIX; i += WARP_SIZE) own_counters(tile)[i + own_lane()] = 0;
  sync_warp();
}

/// Turns the counts into places. Work-item d gets the stretch of digit d.
INLINE Stretch scan_counts(local Tile* tile) {
  const uint digit = get_local_id(0);
  uint count = 0;
  if (digit < RADIX) {
    for (int warp = 0; warp < WARPS; ++warp) count += tile->counters[warp][digit];
  }
  const uint start = block_scan(tile->sums, count).before;
  if (digit < RADIX) {
    uint place = start;
    for (int warp = 0; warp < WARPS; ++warp) {
      const uint of_warp = tile->counters[warp][digit];
      tile->counters[warp][digit] = place;
      place += of_warp;
    }
  }
  return (Stretch){start, count};
}

// The quick way, for a whole tile.

/// Returns whether an item is an alias, in which case the counts are wrong.
INLINE bool load_and_count(local Tile* tile, Pass pass, Item* held) {
  const ulong first = position(tile, 0);
  if (is_first(pass)) {
#pragma unroll
    for (int row = 0; row < ITEMS; ++row) held[row] = load(pass, first + row * WARP_SIZE, true);
  } else {
#pragma unroll
    for (int row = 0; row < ITEMS; ++row) held[row] = load(pass, first + row * WARP_SIZE, false);
  }
  bool has_alias = false;
#pragma unroll
  for (int row = 0; row < ITEMS; ++row) {
    atomic_add(&own_counters(tile)[digit_of(code_of(held[row]), pass.number)], 1);
    has_alias |= is_alias(held[row]);
  }
  return has_alias;
}

INLINE void rank_by_atomics(local Tile* tile, const Item* held) {
  const int number = tile->pass_number;
#pragma unroll
  for (int first = 0; first < ITEMS; first += BATCH) {
    uint places[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; ++i)
      places[i] = atomic_add(&own_counters(tile)[digit_of(code_of(held[first + i]), number)], 1);
#pragma unroll
    for (int i = 0; i < BATCH; ++i) tile->sorted[places[i]] = held[first + i];
  }
}

/// If all items have one digit, the tile is sorted already.
INLINE void keep_order(local Tile* tile, const Item* held) {
#pragma unroll
  for (int row = 0; row < ITEMS; ++row) tile->sorted[place_in_tile(row)] = held[row];
}

/// Returns whether each of this work-item's items stood rightly after its neighbour.
INLINE bool store_and_check(local const Tile* tile, Pass pass, bool last) {
  bool in_order = true;
#pragma unroll
  for (int step = 0; step < ITEMS; ++step) {
    const int i = step * THREADS + (int)get_local_id(0);
    const Item item = tile->sorted[i];
    in_order &= are_in_order(tile->sorted[step == 0 ? max(i - 1, 0) : i - 1], item, pass.number);
    store(pass, tile->shifts[digit_of(code_of(item), pass.number)] + i, item, last);
  }
  return in_order;
}

// The careful way. It is the rare one, so it loads the items again and spares the registers.

/// Rows beyond the end repeat the last item.
INLINE void load_batch(local const Tile* tile, Pass pass, int first, Item* items) {
#pragma unroll
  for (int i = 0; i < CAREFUL_BATCH; ++i)
    items[i] = load(pass, min(position(tile, first + i), (ulong)pass.n - 1), is_first(pass));
}

INLINE void count_carefully(local Tile* tile, Pass pass) {
  clear_own_counters(tile);
#pragma unroll 1
  for (int first = 0; first < ITEMS; first += CAREFUL_BATCH) {
    Item items[CAREFUL_BATCH];
    load_batch(tile, pass, first, items);
#pragma unroll
    for (int i = 0; i < CAREFUL_BATCH; ++i) {
      if (position(tile, first + i) < pass.n)
        atomic_add(&own_counters(tile)[canonical_digit(pass, items[i])], 1);
    }
  }
}

INLINE void rank_by_votes(local Tile* tile, Pass pass) {
#pragma unroll 1
  for (int first = 0; first < ITEMS; first += CAREFUL_BATCH) {
    Item items[CAREFUL_BATCH];
    load_batch(tile, pass, first, items);
#pragma unroll
    for (int i = 0; i < CAREFUL_BATCH; ++i) {
      const bool has_item = position(tile, first + i) < pass.n;
      const uint digit = canonical_digit(pass, items[i]), peers = peers_of(tile, digit, has_item);
      const uint place = own_counters(tile)[digit] + popcount(peers & ((1U << own_lane()) - 1));
      sync_warp();
      const bool is_last_peer = has_item && peers >> own_lane() == 1;
      if (is_last_peer) own_counters(tile)[digit] = place + 1;
      if (has_item) tile->sorted[place] = items[i];
      sync_warp();
    }
  }
}

INLINE void store_carefully(local const Tile* tile, Pass pass) {
  const uint size = min(pass.n - tile->index * SIZE, (uint)SIZE);
  for (uint i = get_local_id(0); i < size; i += THREADS) {
    const Item item = tile->sorted[i];
    store(pass, tile->shifts[canonical_digit(pass, item)] + i, item, is_last(pass));
  }
}
