// matmul, the last two rungs without tensor cores: `double-buffer` and `tuned`.
//
// With register tiles a block still stops to wait for memory, and spends instructions on loads.
// The goal now is that nearly every instruction issued is a multiply-add.
//
// double-buffer  Loads move four elements, and A is stored transposed so that reads of both tiles
//                do too. The next tiles arrive while these are multiplied, in a second buffer.
// tuned          The same code with a larger tile for each thread, and each warp on a compact
//                patch of C, so that its lanes share their reads.
//
//     a block's tile of C         a warp's patch: LANES_M x LANES_N lanes, 4 x 4 elements each,
//     <------- BN ------->        repeated until a lane has TM x TN
//     +---------+---------+       +----+----+----+--    --+----+----+--
//     | warp 0  | warp 1  |       |  0 |  1 |  4 |   ..   |  0 |  1 | ..
//     +---------+---------+ BM    +----+----+----+--    --+----+----+--
//     | warp 2  | warp 3  |       |  2 |  3 |  6 |   ..   |  2 |  3 | ..
//     +---------+---------+       +----+----+----+--    --+----+----+--
//
// A block computes BM x BN elements of C, from BK columns of A at a time, and a thread TM x TN.
// A small C has too few tiles to fill the card, and there are two cures. In sliced-K, a block has
// SLICES sets of warps, each of which takes its share of those BK columns. In split-K, several
// blocks share a tile, and a second kernel adds their partial results.
#pragma once

#include "kernels/cuda/common.cuh"
#include "kernels/cuda/matmul_launch_order.cuh"

namespace triptych::cuda {

/// Which matrices are known to have every row at a boundary of four elements.
enum class Aligned { none, inputs, all };

/// Four elements, of which only the first `count` exist; zeros stand for the rest.
/// If ALIGNED, they are one access, and `count` is never 1, 2 or 3.
template <bool ALIGNED, class T, class In>
__device__ Pack<T, 4> load_four(const In* first, int count) {
  Pack<T, 4> four{};
  if constexpr (ALIGNED) {
    if (count > 0) four = load_pack<4>(first);
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (i < count) four.at[i] = T(first[i]);
    }
  }
  return four;
}

template <class T>
__device__ void store_singly(T* first, const Pack<T, 4>& four, int count) {
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (i < count) first[i] = four.at[i];
  }
}

/// Sliced-K: gathers the accumulators of all slices in slice 0, in a fixed order.
template <class Tile, class T>
__device__ void add_slices(T (&accumulators)[Tile::TM][Tile::TN], int slice, int within_slice) {
  __shared__ T sums[Tile::TM * Tile::TN][Tile::THREADS / Tile::SLICES];
#pragma unroll 1
  for (int giver = 1; giver < Tile::SLICES; ++giver) {
    __syncthreads();
    if (slice == giver) {
#pragma unroll
      for (int i = 0; i < Tile::TM * Tile::TN; ++i)
        sums[i][within_slice] = accumulators[i / Tile::TN][i % Tile::TN];
    }
    __syncthreads();
    if (slice == 0) {
#pragma unroll
      for (int i = 0; i < Tile::TM * Tile::TN; ++i)
        accumulators[i / Tile::TN][i % Tile::TN] += sums[i][within_slice];
    }
  }
}

/// Computes the tile of C at (top, left) from `depth` columns of A and rows of B, BK at a time.
/// Their rows start `a_stride` and `b_stride` apart.
template <class Tile, Aligned WHICH, class T, class In>
__device__ __forceinline__ void multiply_tile(const In* a, size_t a_stride, const In* b,
                                              size_t b_stride, T* c, size_t m, size_t n, size_t top,
                                              size_t left, size_t depth) {
  constexpr int BM = Tile::BM, BN = Tile::BN, BK = Tile::BK, TM = Tile::TM, TN = Tile::TN;
  constexpr int LANES_M = Tile::LANES_M, LANES_N = Tile::LANES_N;
  constexpr int THREADS = Tile::THREADS, SLICES = Tile::SLICES, STEPS = BK / SLICES;
  constexpr bool ALIGNED = WHICH != Aligned::none;
  // A is stored transposed. Four spare elements in each row spread those stores over more banks.
  __shared__ alignas(4 * sizeof(T)) T a_tile[2][BK][BM + 4];
  __shared__ alignas(4 * sizeof(T)) T b_tile[2][BK][BN];

  // What this thread copies. Rows and columns beyond the matrices are replaced by ones that
  // exist: that spares the loop all tests, and spoils only results that are never stored.
  constexpr int A_ROWS_AT_ONCE = THREADS / (BK / 4), A_LOADS = BM / A_ROWS_AT_ONCE;
  constexpr int B_ROWS_AT_ONCE = THREADS / (BN / 4), B_LOADS = BK / B_ROWS_AT_ONCE;
  static_assert(BM % A_ROWS_AT_ONCE == 0 && BK % B_ROWS_AT_ONCE == 0 && STEPS % 2 == 0);
  const int a_row = threadIdx.x / (BK / 4), a_column = threadIdx.x % (BK / 4) * 4;
  const int b_row = threadIdx.x / (BN / 4), b_column = threadIdx.x % (BN / 4) * 4;
  const size_t b_first = left + b_column < n ? left + b_column : 0;
  const int b_count = ALIGNED ? 4 : min(n - b_first, size_t{4});
  const In* a_next[A_LOADS];
#pragma unroll
  for (int i = 0; i < A_LOADS; ++i)
    a_next[i] = a + min(top + a_row + i * A_ROWS_AT_ONCE, m - 1) * a_stride + a_column;
  const In* b_next = b + b_row * b_stride + b_first;

  Pack<T, 4> a_held[A_LOADS], b_held[B_LOADS];
  const auto fetch = [&](int steps) {
    const bool whole = steps == BK;
#pragma unroll
    for (int i = 0; i < A_LOADS; ++i) {
      a_held[i] = load_four<ALIGNED, T>(a_next[i], whole ? 4 : steps - a_column);
      a_next[i] += steps;
    }
#pragma unroll
    for (int i = 0; i < B_LOADS; ++i) {
      b_held[i] = load_four<ALIGNED, T>(b_next + i * B_ROWS_AT_ONCE * b_stride,
                                        whole || b_row + i * B_ROWS_AT_ONCE < steps ? b_count : 0);
    }
    b_next += steps * b_stride;
  };
  const auto publish = [&](int buffer) {
#pragma unroll
    for (int i = 0; i < A_LOADS; ++i) {
#pragma unroll
      for (int j = 0; j < 4; ++j)
        a_tile[buffer][a_column + j][a_row + i * A_ROWS_AT_ONCE] = a_held[i].at[j];
    }
#pragma unroll
    for (int i = 0; i < B_LOADS; ++i)
      store_pack(&b_tile[buffer][b_row + i * B_ROWS_AT_ONCE][b_column], b_held[i]);
  };

  // What this thread computes. Lanes are laid out in squares of four, because shared memory
  // serves such neighbours in one go.
  constexpr int SLICE_THREADS = THREADS / SLICES, PATCH_LANES = LANES_M * LANES_N;
  constexpr int PATCHES_N = BN / (LANES_N * TN), SQUARES_N = LANES_N / 2;
  const int slice = SLICES == 1 ? 0 : threadIdx.x / SLICE_THREADS;
  const unsigned within_slice = threadIdx.x - slice * SLICE_THREADS;
  const int patch = within_slice / PATCH_LANES, lane = within_slice % PATCH_LANES;
  const int square = lane / 4;
  const int lane_row = square / SQUARES_N * 2 + lane / 2 % 2;
  const int lane_column = square % SQUARES_N * 2 + lane % 2;
  const int patch_top = patch / PATCHES_N * LANES_M * TM;
  const int patch_left = patch % PATCHES_N * LANES_N * TN;
  const int y = patch_top + lane_row * 4, x = patch_left + lane_column * 4;

  // The operands of one step along k are double-buffered too, in registers.
  Pack<T, 4> as[2][TM / 4], bs[2][TN / 4];
  T accumulators[TM][TN] = {};
  const auto read_step = [&](int buffer, int step) {
#pragma unroll
    for (int i = 0; i < TM / 4; ++i)
      as[step % 2][i] = load_pack<4>(&a_tile[buffer][slice * STEPS + step][y + i * LANES_M * 4]);
#pragma unroll
    for (int j = 0; j < TN / 4; ++j)
      bs[step % 2][j] = load_pack<4>(&b_tile[buffer][slice * STEPS + step][x + j * LANES_N * 4]);
  };
  const auto multiply_step = [&](int step) {
    // To and fro along the shorter side, so that each multiply-add can reuse an operand of the one
    // before. The register file cannot supply three new ones in every cycle.
    constexpr int SHORT = TM <= TN ? TM : TN;
#pragma unroll
    for (int turn = 0; turn < TM * TN; ++turn) {
      const int outer = turn / SHORT;
      const int inner = outer % 2 == 0 ? turn % SHORT : SHORT - 1 - turn % SHORT;
      const int i = TM <= TN ? inner : outer, j = TM <= TN ? outer : inner;
      accumulators[i][j] += as[step % 2][i / 4].at[i % 4] * bs[step % 2][j / 4].at[j % 4];
    }
  };

  // If BK does not divide `depth`, the spare columns go first, so the loop sees only whole tiles.
  fetch((depth - 1) % BK + 1);
  publish(0);
  __syncthreads();
  read_step(0, 0);
  int buffer = 0;
  for (unsigned tiles_left = (depth - 1) / BK + 1; tiles_left > 0; --tiles_left) {
    if (tiles_left > 1) fetch(BK);
#pragma unroll
    for (int step = 0; step < STEPS - 1; ++step) {
      read_step(buffer, step + 1);
      multiply_step(step);
    }
    buffer ^= 1;
    publish(buffer);
    __syncthreads();
    read_step(buffer, 0);
    multiply_step(STEPS - 1);
  }
  if constexpr (SLICES > 1) add_slices<Tile>(accumulators, slice, within_slice);
  if (slice > 0) return;

  const bool found_aligned = n % 4 == 0 && reinterpret_cast<size_t>(c) % (4 * sizeof(T)) == 0;
  const bool c_aligned = WHICH == Aligned::all || (ALIGNED && found_aligned);
#pragma unroll
  for (int i = 0; i < TM; ++i) {
    const size_t row = top + y + i / 4 * LANES_M * 4 + i % 4;
#pragma unroll
    for (int j = 0; j < TN / 4; ++j) {
      const size_t column = left + x + j * LANES_N * 4;
      // A wide store needs consecutive registers. Adding zero moves the sums there only now,
      // which leaves the compiler free to spread them over the register banks in the loop.
      Pack<T, 4> four;
#pragma unroll
      for (int e = 0; e < 4; ++e) four.at[e] = accumulators[i][4 * j + e] + 0;
      if (row >= m || column >= n) continue;
      if (c_aligned) {
        store_pack(c + row * n + column, four);
      } else {
        store_singly(c + row * n + column, four, min(n - column, size_t{4}));
      }
    }
  }
}

/// Block x takes a tile of C, and block y a part of k, which it writes to a matrix of its own.
template <class Tile, Aligned WHICH, class T, class In>
__global__ __launch_bounds__(Tile::THREADS,
                             Tile::RESIDENT) void matmul_tuned(const In* a, size_t a_stride,
                                                               const In* b, size_t b_stride, T* c,
                                                               size_t m, size_t n, size_t k,
                                                               size_t split_depth) {
  wait_for_previous_kernel();
  const unsigned tiles_n = (n + Tile::BN - 1) / Tile::BN;
  const size_t top = size_t{blockIdx.x / tiles_n} * Tile::BM;
  const size_t left = size_t{blockIdx.x % tiles_n} * Tile::BN;
  const size_t first = blockIdx.y * split_depth;
  multiply_tile<Tile, WHICH>(a + first, a_stride, b + first * b_stride, b_stride,
                             c + blockIdx.y * m * n, m, n, top, left, min(split_depth, k - first));
}

}  // namespace triptych::cuda
