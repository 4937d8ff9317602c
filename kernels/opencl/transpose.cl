// transpose: out[column][row] = in[row][column].
//
// There is no arithmetic. What counts is that neighbouring work-items touch neighbouring
// addresses, so that the memory serves them in a few wide transactions.
// The host defines T, and SIDE with either PADDING, or THREADS and DOWN_COLUMNS.
#include "common.cl"

// Neighbouring work-items read neighbours, but write a whole row of `out` apart.
kernel void transpose_textbook(global const T* in, ulong in_offset, global T* out, ulong out_offset,
                               ulong rows, ulong columns) {
  in += in_offset, out += out_offset;
  const size_t column = get_global_id(0);
  if (column >= columns) return;
  // A GPU may allow only 65535 groups along y, so a work-item may have to take several rows.
  for (size_t row = get_global_id(1); row < rows; row += get_global_size(1)) {
    out[column * rows + row] = in[row * columns + column];
  }
}

#ifdef PADDING
// A group reads a tile along its rows and writes it along its columns, turning it in local memory.
// With no PADDING, the 32 elements of a column lie in one bank, and a warp's reads take 32 turns.
// One element of padding puts them in different banks. A group is SIDE work-items wide.
kernel void transpose_tile(global const T* in, ulong in_offset, global T* out, ulong out_offset,
                           ulong rows, ulong columns) {
  local T tile[SIDE][SIDE + PADDING];
  in += in_offset, out += out_offset;
  const uint tiles_across = (columns + SIDE - 1) / SIDE, x = get_local_id(0);
  const ulong top = (ulong)((uint)get_group_id(0) / tiles_across) * SIDE;
  const ulong left = (ulong)((uint)get_group_id(0) % tiles_across) * SIDE;
  for (uint y = get_local_id(1); y < SIDE; y += get_local_size(1)) {
    if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint y = get_local_id(1); y < SIDE; y += get_local_size(1)) {
    if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
}
#endif

#ifdef THREADS
#define STEP (THREADS / SIDE)

// The padded tile again, but larger, and with more loads in flight.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void transpose_tuned(
    global const T* restrict in, ulong in_offset, global T* restrict out, ulong out_offset,
    ulong rows, ulong columns) {
  local T tile[SIDE][SIDE + 1];
  const int x = (uint)get_local_id(0) % SIDE, y = (uint)get_local_id(0) / SIDE;

  const uint tiles_in_line = ((DOWN_COLUMNS ? rows : columns) + SIDE - 1) / SIDE;
  const ulong along = (uint)get_group_id(0) % tiles_in_line,
              line = (uint)get_group_id(0) / tiles_in_line;
  const ulong top = (DOWN_COLUMNS ? along : line) * SIDE,
              left = (DOWN_COLUMNS ? line : along) * SIDE;
  const int height = min(rows - top, (ulong)SIDE), width = min(columns - left, (ulong)SIDE);
  in += in_offset + (top + y) * columns + left + x;
  out += out_offset + (left + y) * rows + top + x;

  // All of a work-item's loads are issued before the first is used.
  T held[SIDE / STEP];
#pragma unroll
  for (int i = 0; i < SIDE; i += STEP) {
    held[i / STEP] = y + i < height && x < width ? in[i * columns] : 0;
  }
#pragma unroll
  for (int i = 0; i < SIDE; i += STEP) tile[y + i][x] = held[i / STEP];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < SIDE; i += STEP) {
    if (y + i < width && x < height) out[i * rows] = tile[x][y + i];
  }
}
#endif
