// How a block of the radix sort learns where its items of each digit go.
//
// A pass has a table with a column for each digit. Row 0 says where each digit starts in the
// output, and row t + 1 belongs to tile t. A block first publishes its counts there. Then one
// thread for each digit walks up its column and adds counts, until it meets a row that already
// knows its end. This is the decoupled look-back of Merrill and Garland.
#pragma once

#include "kernels/cuda/radix_items.cuh"

namespace triptych::cuda {

// A cell is 0 until it is published. Then it is one of these marks, plus the number.
constexpr unsigned count_mark = 1;
constexpr unsigned end_mark = 1 << 16;  // above any count

/// Where this thread's digit ends after the tiles before `tile`. `column` points into row 0.
///
/// A thread that has waited too long calls `count_in(tile)` to count for itself. So no order of
/// blocks can make it hang.
template <class CountIn>
__device__ unsigned look_back(const volatile unsigned* column, int tile, CountIn count_in) {
  constexpr int WINDOW = 4, patience = 4096;
  unsigned counts = 0;
  for (int row = tile, attempts = 0;;) {
    // Each load is a trip to the L2 cache, so several travel together.
    unsigned cells[WINDOW];
#pragma unroll
    for (int i = 0; i < WINDOW; ++i) cells[i] = column[max(row - i, 0) * radix];
#pragma unroll
    for (int i = 0; i < WINDOW; ++i) {
      if (cells[i] == 0) break;
      if (cells[i] >= end_mark) return cells[i] - end_mark + counts;
      counts += cells[i] - count_mark;
      --row;
    }
    if (cells[0] == 0 && ++attempts > patience) {
      counts += count_in(--row);
      attempts = 0;  // counting takes far longer than waiting, so the next tile gets its chance
    }
  }
}

}  // namespace triptych::cuda
