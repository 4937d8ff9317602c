// How a group of the radix sort learns where its items of each digit go.
//
// A pass has a table with a column for each digit. Row 0 says where each digit starts in the
// output, and row t + 1 belongs to tile t. A group first publishes its counts there. Then one
// work-item for each digit walks up its column and adds counts, until it meets a row that already
// knows its end. This is the decoupled look-back of Merrill and Garland.
#include "radix_tile.cl"
#include "words_between_groups.cl"

// A cell is 0 until it is published. Then it is one of these marks, plus the number.
#define COUNT_MARK 1
#define END_MARK (1U << 16)  // above any count

#define WINDOW 4

INLINE uint count_in(Pass pass, uint tile, uint digit) {
  uint count = 0;
#pragma unroll 1
  for (uint i = tile * SIZE; i < (tile + 1) * SIZE; ++i)
    count += canonical_digit(pass, load(pass, i, is_first(pass))) == digit;
  return count;
}

/// Where `digit` ends after the tiles before `tile`.
///
/// A work-item that has waited too long counts for itself. So no order of groups can make it hang.
INLINE uint look_back(Pass pass, global uint* table, int tile, uint digit) {
  uint counts = 0;
  for (int row = tile, attempts = 0;;) {
    // Each load is a trip to the L2 cache, so several travel together.
    uint cells[WINDOW];
#pragma unroll
    for (int i = 0; i < WINDOW; ++i) cells[i] = read_word(table + max(row - i, 0) * RADIX + digit);
#pragma unroll
    for (int i = 0; i < WINDOW; ++i) {
      if (cells[i] == 0) break;
      if (cells[i] >= END_MARK) return cells[i] - END_MARK + counts;
      counts += cells[i] - COUNT_MARK;
      --row;
    }
    if (cells[0] == 0 && ++attempts > PATIENCE) {
      counts += count_in(pass, --row, digit);
      attempts = 0;  // counting takes far longer than waiting, so the next tile gets its chance
    }
  }
}
