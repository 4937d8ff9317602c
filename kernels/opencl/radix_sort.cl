// A radix sort, from the lowest digit up, after Onesweep (Adinets and Merrill).
//
// It never compares. A pass moves each item to the stretch of the output that belongs to its digit,
// and keeps items of one digit in their order. So 32-bit keys cross memory four times, after one
// reading that counts the digits. In a pass, a group takes one tile through these steps:
//
//   load      warp 0 [row][row]...  warp 1 [row][row]...    a row is 32 neighbouring items
//   count     how many of each digit each warp holds
//   scan      where each warp's items of each digit start in the sorted tile
//   rank      [0 0 0][1 1][2 2 2 2]...                      the tile, sorted in local memory
//   look back where the earlier tiles' items of each digit end
//   store     a digit's items are neighbours, so their stores coalesce
//
// radix_tile.cl explains the quick and the careful way to rank, and radix_look_back.cl the table.
//
// The host defines what radix_items.cl asks for, and THREADS, ITEMS and NVIDIA.
#include "radix_look_back.cl"

#define LOADS 16

INLINE void count_digits(local uint (*counts)[RADIX], CODE key) {
  const CODE code = canonical(encode(key));
#pragma unroll
  for (int pass = 0; pass < PASSES; ++pass) atomic_add(&counts[pass][digit_of(code, pass)], 1);
}

/// Finds where each digit starts in the output of each pass: row 0 of its table. That is the scan
/// of all groups' counts, which equals the sum of each group's own scan.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void radix_count(
    global const CODE* restrict keys, ulong keys_offset, ulong n, global uint* tables,
    ulong tables_offset, ulong table_size) {
  local uint counts[PASSES][RADIX], sums[THREADS];
  keys += keys_offset, tables += tables_offset;
  const uint self = get_local_id(0);
  for (int pass = 0; pass < PASSES && self < RADIX; ++pass) counts[pass][self] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  ulong first = get_group_id(0) * LOADS * THREADS;
  for (; first + LOADS * THREADS <= n; first += get_num_groups(0) * LOADS * THREADS) {
    CODE held[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; ++i) held[i] = keys[first + i * THREADS + self];
#pragma unroll
    for (int i = 0; i < LOADS; ++i) count_digits(counts, held[i]);
  }
  for (ulong i = first + self; i < n; i += THREADS) count_digits(counts, keys[i]);

#pragma unroll 1
  for (int pass = 0; pass < PASSES; ++pass) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint start = block_scan(sums, self < RADIX ? counts[pass][self] : 0).before;
    if (self < RADIX)
      atomic_add(&tables[pass * table_size + self], start + (get_group_id(0) == 0 ? END_MARK : 0));
  }
}

/// Whether `condition` holds for any work-item of the group. It is a barrier too. `flag` starts as
/// zero, and serves once.
INLINE bool sync_or(local uint* flag, bool condition) {
  if (condition) atomic_or(flag, 1);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *flag != 0;
}

/// `table` is the look-back's. The arrays' offsets are in bytes.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void radix_pass(
    global const char* in, ulong in_offset, global char* out, ulong out_offset, uint n, int number,
    global uint* table, ulong table_offset, global uint* next_tile, ulong next_tile_offset) {
  local Tile tile;
  local uint alias_flag, one_digit_flag, disorder_flag;
  const Pass pass = {in + in_offset, out + out_offset, n, number};
  table += table_offset, next_tile += next_tile_offset;
  // Tiles are handed out as groups start, so that a group waits only for those that are running.
  if (get_local_id(0) == 0) {
    tile.index = atomic_inc(next_tile);
    tile.pass_number = number;
    alias_flag = one_digit_flag = disorder_flag = 0;
  }
  clear_own_counters(&tile);
  barrier(CLK_LOCAL_MEM_FENCE);

  Item held[ITEMS];
  const bool is_whole = n - tile.index * SIZE >= SIZE;
  const bool is_careful = sync_or(&alias_flag, !is_whole || load_and_count(&tile, pass, held));
  if (is_careful) {
    count_carefully(&tile, pass);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  const uint digit = get_local_id(0);
  global uint* const own_cell = table + (tile.index + 1) * RADIX + digit;
  const Stretch stretch = scan_counts(&tile);
  if (digit < RADIX) publish_word(own_cell, COUNT_MARK + stretch.count);
  const bool has_one_digit = sync_or(&one_digit_flag, stretch.count == SIZE);
  if (is_careful) {
    rank_by_votes(&tile, pass);
  } else if (has_one_digit) {
    keep_order(&tile, held);  // atomics on one counter would take turns
  } else {
    rank_by_atomics(&tile, held);
  }

  if (digit < RADIX) {
    const uint before = look_back(pass, table, tile.index, digit);
    publish_word(own_cell, END_MARK + before + stretch.count);
    tile.shifts[digit] = before - stretch.start;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  bool in_order = true;
  if (is_careful) {
    store_carefully(&tile, pass);
  } else {
    in_order =
        is_last(pass) ? store_and_check(&tile, pass, true) : store_and_check(&tile, pass, false);
  }
  if (sync_or(&disorder_flag, !in_order)) {
    // The items went to the right stretches, in the wrong order. They are written again.
    count_carefully(&tile, pass);
    barrier(CLK_LOCAL_MEM_FENCE);
    scan_counts(&tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    rank_by_votes(&tile, pass);
    barrier(CLK_LOCAL_MEM_FENCE);
    store_carefully(&tile, pass);
  }
}
