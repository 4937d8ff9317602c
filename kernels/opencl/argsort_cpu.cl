// argsort, shaped for a CPU: a radix sort, lowest digit first, which is stable by nature.
//
// An item is 32 bits of a key's rank above the key's position. In each pass a core counts the
// digits of its share, and then deals its items out to their places. Writing to hundreds of places
// at once would thrash the cache, so items wait in a small bucket for each digit, and leave in
// whole cache lines. A 64-bit key is sorted by its low half, and then by its high half.
// One program serves every type. The host defines T as `ulong`, and LANES.
#include "common_cpu.cl"

enum Keys { I32, F32, F64 };

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)
#define PASSES_PER_HALF 4
#define BUCKET 16  // items, whose positions fill a cache line

/// A work-group's working memory.
typedef struct {
  ulong buckets[DIGITS][BUCKET];
  uint counts[DIGITS];
  uint first[DIGITS], next[DIGITS];  // the group's places for each digit
} Dealer;

/// An unsigned integer in the order of the floats: -0 equals +0, and all NaNs come last.
INLINE ulong rank_of_float(ulong bits, ulong sign, ulong infinity) {
  const ulong magnitude = bits & (sign - 1), negative = -(ulong)(bits >= sign);
  return magnitude > infinity ? ULONG_MAX : sign + ((magnitude ^ negative) - negative);
}

/// Items take the low half of their ranks before the first pass, and the high half when it is due.
INLINE void load_ranks(global const uint* keys, int kind, int pass, global ulong* items,
                       Range own) {
  if (kind != F64) {
    for (ulong i = own.first; i < own.end; ++i) {
      const ulong rank =
          kind == I32 ? keys[i] ^ 1u << 31 : rank_of_float(keys[i], 1u << 31, 0x7f800000);
      items[i] = rank << 32 | i;
    }
    return;
  }
  global const ulong* doubles = (global const ulong*)keys;
#pragma unroll 1
  for (ulong i = own.first; i < own.end; ++i) {
    if (pass > 0) PREFETCH(doubles + (uint)items[min(i + 64, own.end - 1)]);
    const ulong position = pass == 0 ? i : (uint)items[i];
    const ulong rank = rank_of_float(doubles[position], 1ul << 63, 0x7fful << 52);
    items[i] = (pass == 0 ? rank : rank >> 32) << 32 | position;
  }
}

INLINE uint digit_of(ulong item, int pass) {
  return item >> (32 + pass % PASSES_PER_HALF * DIGIT_BITS) & (DIGITS - 1);
}

INLINE void count_digits(global const ulong* items, Range own, int pass, global uint* counts) {
  for (int digit = 0; digit < DIGITS; ++digit) counts[digit] = 0;
#pragma unroll 4
  for (ulong i = own.first; i < own.end; ++i) {
    PREFETCH(items + i + PREFETCH_DISTANCE);
    ++counts[digit_of(items[i], pass)];
  }
}

/// A group's items go after all with a lesser digit, and after earlier groups' with the same.
INLINE void find_places(global Dealer* dealers) {
  global Dealer* own = dealers + get_group_id(0);
  uint place = 0;
  for (int digit = 0; digit < DIGITS; ++digit) {
#pragma unroll 1
    for (size_t group = 0; group < get_num_groups(0); ++group) {
      if (group == get_group_id(0)) own->first[digit] = own->next[digit] = place;
      place += dealers[group].counts[digit];
    }
  }
}

/// Where a pass puts the items. The last one keeps only their positions.
typedef struct {
  global ulong* items;
  global uint* positions;
  bool is_last, streaming;
} Destination;

/// Writes out the digit's bucket, whose last item belongs just before `end`.
INLINE void empty_bucket(global const Dealer* dealer, uint digit, uint end, Destination to) {
  global const ulong* bucket = dealer->buckets[digit];
  const uint first = max((end - 1) / BUCKET * BUCKET, dealer->first[digit]);
  if (end - first < BUCKET || (to.is_last && (size_t)to.positions % sizeof(Vector) != 0)) {
#pragma unroll 1
    for (uint place = first; place < end; ++place) {
      if (to.is_last) {
        to.positions[place] = bucket[place % BUCKET];
      } else {
        to.items[place] = bucket[place % BUCKET];
      }
    }
  } else if (to.is_last) {
    union {
      Vector vectors[BUCKET / 2 / LANES];
      uint at[BUCKET];
    } positions;
#pragma unroll
    for (int e = 0; e < BUCKET; ++e) positions.at[e] = bucket[e];
#pragma unroll
    for (int v = 0; v < BUCKET / 2 / LANES; ++v)
      store_aligned((global ulong*)(to.positions + first) + v * LANES, positions.vectors[v],
                    to.streaming);
  } else {
#pragma unroll
    for (int e = 0; e < BUCKET; e += LANES)
      store_aligned(to.items + first + e, load_vector(bucket + e), to.streaming);
  }
}

INLINE void deal(global const ulong* items, Range own, int pass, global Dealer* dealer,
                 Destination to) {
#pragma unroll 1
  for (ulong i = own.first; i < own.end; ++i) {
    PREFETCH(items + i + PREFETCH_DISTANCE);
    const ulong item = items[i];
    const uint digit = digit_of(item, pass), place = dealer->next[digit]++;
    dealer->buckets[digit][place % BUCKET] = item;
    if (place % BUCKET == BUCKET - 1) empty_bucket(dealer, digit, place + 1, to);
  }
#pragma unroll 1
  for (uint digit = 0; digit < DIGITS; ++digit) {
    if (dealer->next[digit] % BUCKET != 0) empty_bucket(dealer, digit, dealer->next[digit], to);
  }
  END_STREAMING();
}

// A pass is two steps, counting and dealing, and each needs all groups to have finished the one
// before. So only a lone group takes more than one step in a launch.
// `memory` holds two arrays of items, `pitch` apart, and then a `Dealer` for each group.
CPU_KERNEL void argsort_cpu(global const uint* keys, ulong keys_offset, global uint* order,
                            ulong order_offset, global ulong* memory, ulong memory_offset, ulong n,
                            ulong pitch, int kind, int first_step, int end_step, int streaming) {
  const int words = kind == F64 ? 2 : 1;
  keys += keys_offset * words, memory += memory_offset;
  global Dealer* dealers = (global Dealer*)(memory + 2 * pitch);
  global Dealer* dealer = dealers + get_group_id(0);
  const Range own = own_share(n);
  for (int step = first_step; step < end_step; ++step) {
    const int pass = step / 2;
    global ulong* items = memory + pass % 2 * pitch;
    if (step % 2 == 0) {
      if (pass % PASSES_PER_HALF == 0) load_ranks(keys, kind, pass, items, own);
      count_digits(items, own, pass, dealer->counts);
    } else {
      const Destination to = {memory + (pass + 1) % 2 * pitch, order + order_offset,
                              pass + 1 == words * PASSES_PER_HALF, streaming};
      find_places(dealers);
      deal(items, own, pass, dealer, to);
    }
  }
}
