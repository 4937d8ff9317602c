// matmul, the first four rungs: C (m x n) = A (m x k) times B (k x n).
//
// There are 2mnk operations on only mk + kn + mn numbers, so arithmetic should set the speed.
// It does only if each number that is fetched gets used many times. The second rung makes the
// loads cheaper, and the later ones raise that reuse.
//
// A GPU may allow only 65535 groups along y, so each kernel strides over whatever lies beyond.
// The host defines T, SIDE (of the square work-group) and EACH.
#include "matmul_input.cl"

// One element of C a work-item, with x for the row, as mathematics writes it. Neighbours then
// read A a whole row apart, and each of their loads becomes many memory transactions.
// The inputs, of type `In`, may be 16-bit floats.
kernel void matmul_textbook(global const In* a, ulong a_offset, global const In* b, ulong b_offset,
                            global T* c, ulong c_offset, ulong m, ulong n, ulong k) {
  a += a_offset, b += b_offset, c += c_offset;
  const size_t row = get_global_id(0);
  if (row >= m) return;
  for (size_t column = get_global_id(1); column < n; column += get_global_size(1)) {
    T sum = 0;
    for (size_t i = 0; i < k; ++i) sum += widened(a[row * k + i]) * widened(b[i * n + column]);
    c[row * n + column] = sum;
  }
}

// The same with x for the column. Neighbours now share an element of A and read adjacent
// elements of B. There are still two loads for each multiplication.
kernel void matmul_coalesced(global const In* a, ulong a_offset, global const In* b, ulong b_offset,
                             global T* c, ulong c_offset, ulong m, ulong n, ulong k) {
  a += a_offset, b += b_offset, c += c_offset;
  const size_t column = get_global_id(0);
  if (column >= n) return;
  for (size_t row = get_global_id(1); row < m; row += get_global_size(1)) {
    T sum = 0;
    for (size_t i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
  }
}

// A group copies a tile of A and one of B to local memory, one element a work-item, and then uses
// each of them SIDE times. Beyond the edges of the matrices the tiles hold zeros.
kernel void matmul_shared_tiles(global const In* a, ulong a_offset, global const In* b,
                                ulong b_offset, global T* c, ulong c_offset, ulong m, ulong n,
                                ulong k) {
  local T a_tile[SIDE][SIDE] __attribute__((aligned(16))), b_tile[SIDE][SIDE];
  a += a_offset, b += b_offset, c += c_offset;
  const int x = get_local_id(0), y = get_local_id(1);
  const size_t column = get_global_id(0);
  for (size_t top = get_group_id(1) * SIDE; top < m; top += get_num_groups(1) * SIDE) {
    const size_t row = top + y;
    T sum = 0;
    for (size_t first = 0; first < k; first += SIDE) {
      a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
      b_tile[y][x] = first + y < k && column < n ? b[(first + y) * n + column] : 0;
      barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
      for (int i = 0; i < SIDE; ++i) sum += a_tile[y][i] * b_tile[i][x];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) c[row * n + column] = sum;
  }
}

#define TILE (SIDE * EACH)

// Local memory is now the bottleneck: two reads for each multiplication. So a work-item computes
// EACH x EACH elements of C in registers, and 2 * EACH reads feed EACH * EACH multiplications.
kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1))) void matmul_register_tiles(
    global const In* a, ulong a_offset, global const In* b, ulong b_offset, global T* c,
    ulong c_offset, ulong m, ulong n, ulong k) {
  local T a_tile[TILE][SIDE] __attribute__((aligned(16))), b_tile[SIDE][TILE];
  a += a_offset, b += b_offset, c += c_offset;
  const int x = get_local_id(0), y = get_local_id(1);
  // A work-item's rows, and its columns, are SIDE apart, so that neighbours touch neighbours.
  const size_t column = get_group_id(0) * TILE + x;
  for (size_t top = get_group_id(1) * TILE; top < m; top += get_num_groups(1) * TILE) {
    const size_t row = top + y;
    T accumulators[EACH][EACH] = {{0}};
    for (size_t first = 0; first < k; first += SIDE) {
#pragma unroll
      for (int s = 0; s < TILE; s += SIDE) {
        a_tile[y + s][x] = row + s < m && first + x < k ? a[(row + s) * k + first + x] : 0;
        b_tile[y][x + s] = first + y < k && column + s < n ? b[(first + y) * n + column + s] : 0;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
      for (int i = 0; i < SIDE; ++i) {
#pragma unroll
        for (int r = 0; r < EACH; ++r) {
#pragma unroll
          for (int s = 0; s < EACH; ++s)
            accumulators[r][s] += a_tile[y + r * SIDE][i] * b_tile[i][x + s * SIDE];
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int r = 0; r < EACH; ++r) {
#pragma unroll
      for (int s = 0; s < EACH; ++s) {
        if (row + r * SIDE < m && column + s * SIDE < n)
          c[(row + r * SIDE) * n + column + s * SIDE] = accumulators[r][s];
      }
    }
  }
}
