// matmul, the last two rungs without tensor cores: `double-buffer` and `tuned`.
//
// With register tiles a group still stops to wait for memory, and spends instructions on loads.
// The goal now is that nearly every instruction issued is a multiply-add.
//
// double-buffer  Loads move four elements, and A is stored transposed so that reads of both tiles
//                do too. The next tiles arrive while these are multiplied, in a second buffer.
// tuned          The same code with a larger tile for each work-item, and each warp on a compact
//                patch of C, so that its lanes share their reads.
//
//     a group's tile of C         a warp's patch: LANES_M x LANES_N lanes, 4 x 4 elements each,
//     <------- BN ------->        repeated until a lane has TM x TN
//     +---------+---------+       +----+----+----+--    --+----+----+--
//     | warp 0  | warp 1  |       |  0 |  1 |  4 |   ..   |  0 |  1 | ..
//     +---------+---------+ BM    +----+----+----+--    --+----+----+--
//     | warp 2  | warp 3  |       |  2 |  3 |  6 |   ..   |  2 |  3 | ..
//     +---------+---------+       +----+----+----+--    --+----+----+--
//
// A group computes BM x BN elements of C, from BK columns of A at a time, and a work-item TM x TN.
// A small C has too few tiles to fill the card, and there are two cures. In sliced-K, a group has
// SLICES sets of warps, each of which takes its share of those BK columns. In split-K, several
// groups share a tile, and a second kernel adds their partial results.
//
// The host defines those capitals, T, ALIGNED and PADDED (for A and B), and C_ALIGNED. This is
// plain OpenCL 1.2.
#define WIDTH 4
#include "matmul_input.cl"

#define SLICE_THREADS (BM / TM * (BN / TN))
#define THREADS (SLICE_THREADS * SLICES)
#define STEPS (BK / SLICES)
#define A_ROWS_AT_ONCE (THREADS / (BK / 4))
#define A_LOADS (BM / A_ROWS_AT_ONCE)
#define B_ROWS_AT_ONCE (THREADS / (BN / 4))
#define B_LOADS (BK / B_ROWS_AT_ONCE)

/// Four doubles in a matrix are aligned only as well as four floats.
typedef Vector __attribute__((aligned(16))) GlobalVector;

/// Four elements, of which only the first `count` exist; zeros stand for the rest.
/// If ALIGNED, they are one access, and `count` is never 1, 2 or 3.
INLINE Vector load_four(global const In* first, int count) {
  Vector four = 0;
#if ALIGNED
  if (count > 0) four = *(global const GlobalVector*)first;
#else
  if (count > 0) four.x = widen(first);
  if (count > 1) four.y = widen(first + 1);
  if (count > 2) four.z = widen(first + 2);
  if (count > 3) four.w = widen(first + 3);
#endif
  return four;
}

INLINE void store_four(global T* first, Vector four, int count) {
#if C_ALIGNED
  *(global GlobalVector*)first = four;
#else
  first[0] = four.x;
  if (count > 1) first[1] = four.y;
  if (count > 2) first[2] = four.z;
  if (count > 3) first[3] = four.w;
#endif
}

typedef struct {
  Vector a[BK][BM / 4 + 1];  // stored transposed; the padding spreads those stores over more banks
  Vector b[BK][BN / 4];
} Tiles;

/// Sliced-K: gathers the accumulators of all slices in slice 0, in a fixed order.
INLINE void add_slices(T accumulators[TM][TN], local T* sums, uint slice, uint within_slice) {
#pragma unroll 1
  for (uint giver = 1; giver < SLICES; ++giver) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice == giver) {
#pragma unroll
      for (int i = 0; i < TM * TN; ++i)
        sums[i * SLICE_THREADS + within_slice] = accumulators[i / TN][i % TN];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice == 0) {
#pragma unroll
      for (int i = 0; i < TM * TN; ++i)
        accumulators[i / TN][i % TN] += sums[i * SLICE_THREADS + within_slice];
    }
  }
}

/// What a work-item copies.
typedef struct {
  int a_row, a_column, b_row, b_column, b_count;
  global const In* a_next[A_LOADS];
  global const In* b_next;
  Vector a_held[A_LOADS], b_held[B_LOADS];
} Copier;

INLINE void fetch(Copier* my, ulong b_stride, int steps) {
  const bool whole = steps == BK;
#pragma unroll
  for (int i = 0; i < A_LOADS; ++i) {
    my->a_held[i] = load_four(my->a_next[i], whole ? 4 : steps - my->a_column);
    my->a_next[i] += steps;
  }
#pragma unroll
  for (int i = 0; i < B_LOADS; ++i) {
    my->b_held[i] = load_four(my->b_next + i * B_ROWS_AT_ONCE * b_stride,
                              whole || my->b_row + i * B_ROWS_AT_ONCE < steps ? my->b_count : 0);
  }
  my->b_next += steps * b_stride;
}

INLINE void publish(const Copier* my, local Tiles* tiles) {
#pragma unroll
  for (int i = 0; i < A_LOADS; ++i) {
    local T* column = (local T*)tiles->a[my->a_column] + my->a_row + i * A_ROWS_AT_ONCE;
    column[0 * (BM + 4)] = my->a_held[i].x;
    column[1 * (BM + 4)] = my->a_held[i].y;
    column[2 * (BM + 4)] = my->a_held[i].z;
    column[3 * (BM + 4)] = my->a_held[i].w;
  }
#pragma unroll
  for (int i = 0; i < B_LOADS; ++i)
    tiles->b[my->b_row + i * B_ROWS_AT_ONCE][my->b_column / 4] = my->b_held[i];
}

/// The operands of one step along k.
typedef struct {
  T a[TM], b[TN];
} Step;

INLINE void spread(Vector four, T* to) {
  to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
}

/// `y` and `x` count pieces of four.
INLINE void read_step(Step* operands, local const Tiles* tiles, int step, int y, int x) {
#pragma unroll
  for (int i = 0; i < TM / 4; ++i) spread(tiles->a[step][y + i * LANES_M], operands->a + 4 * i);
#pragma unroll
  for (int j = 0; j < TN / 4; ++j) spread(tiles->b[step][x + j * LANES_N], operands->b + 4 * j);
}

#define SHORT (TM <= TN ? TM : TN)

// To and fro along the shorter side, so that each multiply-add can reuse an operand of the one
// before. The register file cannot supply three new ones in every cycle.
INLINE void multiply_step(T accumulators[TM][TN], const Step* operands) {
#pragma unroll
  for (int turn = 0; turn < TM * TN; ++turn) {
    const int outer = turn / SHORT;
    const int inner = outer % 2 == 0 ? turn % SHORT : SHORT - 1 - turn % SHORT;
    const int i = TM <= TN ? inner : outer, j = TM <= TN ? outer : inner;
    accumulators[i][j] += operands->a[i] * operands->b[j];
  }
}

/// Group x takes a tile of C, and group y a part of k, which it writes to a matrix of its own.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void matmul_tuned(
    global const In* restrict a, ulong a_offset, ulong a_stride, global const In* restrict b,
    ulong b_offset, ulong b_stride, global T* restrict c, ulong c_offset, ulong m, ulong n, ulong k,
    ulong split_depth) {
  local Tiles tiles[2];
  if (!PADDED) a_stride = k, b_stride = n;  // which the compiler turns into a faster loop
  const uint self = get_local_id(0), tile = get_group_id(0), tiles_n = (n + BN - 1) / BN;
  const ulong top = (ulong)(tile / tiles_n) * BM, left = (ulong)(tile % tiles_n) * BN;
  const ulong first = get_group_id(1) * split_depth, depth = min(split_depth, k - first);
  a += a_offset + first, b += b_offset + first * b_stride, c += c_offset + get_group_id(1) * m * n;

  // What this work-item copies. Rows and columns beyond the matrices are replaced by ones that
  // exist: that spares the loop all tests, and spoils only results that are never stored.
  Copier my;
  my.a_row = self / (BK / 4), my.a_column = self % (BK / 4) * 4;
  my.b_row = self / (BN / 4), my.b_column = self % (BN / 4) * 4;
  const ulong b_first = left + my.b_column < n ? left + my.b_column : 0;
  my.b_count = ALIGNED ? 4 : min(n - b_first, 4UL);
#pragma unroll
  for (int i = 0; i < A_LOADS; ++i)
    my.a_next[i] = a + min(top + my.a_row + i * A_ROWS_AT_ONCE, m - 1) * a_stride + my.a_column;
  my.b_next = b + my.b_row * b_stride + b_first;

  // What it computes. Lanes are laid out in squares of four, because local memory serves such
  // neighbours in one go.
  enum { PATCH_LANES = LANES_M * LANES_N };
  enum { PATCHES_N = BN / (LANES_N * TN), SQUARES_N = (LANES_N + 1) / 2 };
  const uint slice = SLICES == 1 ? 0 : self / SLICE_THREADS;
  const uint within_slice = self - slice * SLICE_THREADS;
  const uint patch = within_slice / PATCH_LANES, lane = within_slice % PATCH_LANES;
  const uint square = lane / 4;
  const uint lane_row = square / SQUARES_N * 2 + lane / 2 % 2;
  const uint lane_column = square % SQUARES_N * 2 + lane % 2;
  const uint patch_top = patch / PATCHES_N * LANES_M * (TM / 4);
  const uint patch_left = patch % PATCHES_N * LANES_N * (TN / 4);
  const int y = patch_top + lane_row, x = patch_left + lane_column;
  const int first_step = slice * STEPS;

  // The operands of one step along k are double-buffered too, in registers.
  Step operands[2];
  T accumulators[TM][TN];
#pragma unroll
  for (int i = 0; i < TM * TN; ++i) accumulators[i / TN][i % TN] = 0;

  const uint tile_count = (depth - 1) / BK + 1;
  // If BK does not divide `depth`, the spare columns go first, so the loop sees only whole tiles.
  fetch(&my, b_stride, (depth - 1) % BK + 1);
  publish(&my, &tiles[0]);
  barrier(CLK_LOCAL_MEM_FENCE);
  read_step(&operands[0], &tiles[0], first_step, y, x);
  // The counter is the only variable that all work-items change alike. PoCL 5 miscompiles a
  // second one, such as a buffer index that is flipped before the barrier.
  for (uint tiles_left = tile_count; tiles_left > 0; --tiles_left) {
    const uint buffer = (tile_count - tiles_left) % 2;
    if (tiles_left > 1) fetch(&my, b_stride, BK);
#pragma unroll
    for (int step = 0; step < STEPS - 1; ++step) {
      read_step(&operands[(step + 1) % 2], &tiles[buffer], first_step + step + 1, y, x);
      multiply_step(accumulators, &operands[step % 2]);
    }
    publish(&my, &tiles[1 - buffer]);
    barrier(CLK_LOCAL_MEM_FENCE);
    read_step(&operands[0], &tiles[1 - buffer], first_step, y, x);
    multiply_step(accumulators, &operands[1]);
  }
#if SLICES > 1
  local T slice_sums[BM * BN];
  add_slices(accumulators, slice_sums, slice, within_slice);
  if (slice > 0) return;
#endif

#pragma unroll
  for (int i = 0; i < TM; ++i) {
    const ulong row = top + 4 * (y + i / 4 * LANES_M) + i % 4;
#pragma unroll
    for (int j = 0; j < TN / 4; ++j) {
      const ulong column = left + 4 * (x + j * LANES_N);
      // A wide store needs consecutive registers. Adding zero moves the sums there only now,
      // which leaves the compiler free to spread them over the register banks in the loop.
      const T* sums = &accumulators[i][4 * j];
      const Vector four = (Vector)(sums[0], sums[1], sums[2], sums[3]) + (T)0;
      if (row < m && column < n) store_four(c + row * n + column, four, min(n - column, 4UL));
    }
  }
}
