// transpose: out[column][row] = in[row][column].
//
// There is no arithmetic. What counts is that neighbouring threads touch neighbouring addresses,
// so that the memory serves a warp in a few wide transactions.
#pragma once

#include "kernels/cuda/common.cuh"

namespace triptych::cuda {

// Neighbouring threads read neighbours, but write a whole row of `out` apart.
template <class T>
__global__ void transpose_textbook(const T* in, T* out, size_t rows, size_t columns) {
  const size_t column = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  // A grid has at most 65535 blocks along y, so a thread may have to take several rows.
  for (size_t row = blockIdx.y * blockDim.y + threadIdx.y; row < rows;
       row += gridDim.y * blockDim.y) {
    out[column * rows + row] = in[row * columns + column];
  }
}

// A block reads a tile along its rows and writes it along its columns, turning it in shared memory.
// With no PADDING, the 32 elements of a column lie in one bank, and a warp's reads take 32 turns.
// One element of padding puts them in different banks. A block has 32 x 8 threads.
template <int PADDING, class T>
__global__ void transpose_tile(const T* in, T* out, size_t rows, size_t columns) {
  constexpr int SIDE = 32;
  __shared__ T tile[SIDE][SIDE + PADDING];
  const unsigned tiles_across = (columns + SIDE - 1) / SIDE, x = threadIdx.x;
  const size_t top = size_t{blockIdx.x / tiles_across} * SIDE;
  const size_t left = size_t{blockIdx.x % tiles_across} * SIDE;
  for (unsigned y = threadIdx.y; y < SIDE; y += blockDim.y) {
    if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
  }
  __syncthreads();
  for (unsigned y = threadIdx.y; y < SIDE; y += blockDim.y) {
    if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
}

// The padded tile again, but larger, and with more loads in flight.
template <int SIDE, int THREADS, bool DOWN_COLUMNS, class T>
__global__ __launch_bounds__(THREADS) void transpose_tuned(const T* __restrict__ in,
                                                           T* __restrict__ out, size_t rows,
                                                           size_t columns) {
  __shared__ T tile[SIDE][SIDE + 1];
  constexpr int STEP = THREADS / SIDE;
  const int x = threadIdx.x % SIDE, y = threadIdx.x / SIDE;

  const unsigned tiles_in_line = ((DOWN_COLUMNS ? rows : columns) + SIDE - 1) / SIDE;
  const size_t along = blockIdx.x % tiles_in_line, line = blockIdx.x / tiles_in_line;
  const size_t top = (DOWN_COLUMNS ? along : line) * SIDE,
               left = (DOWN_COLUMNS ? line : along) * SIDE;
  const int height = min(rows - top, size_t{SIDE}), width = min(columns - left, size_t{SIDE});
  in += (top + y) * columns + left + x;
  out += (left + y) * rows + top + x;

  // All of a thread's loads are issued before the first is used.
  T held[SIDE / STEP];
#pragma unroll
  for (int i = 0; i < SIDE; i += STEP) {
    held[i / STEP] = y + i < height && x < width ? in[i * columns] : T{};
  }
#pragma unroll
  for (int i = 0; i < SIDE; i += STEP) tile[y + i][x] = held[i / STEP];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < SIDE; i += STEP) {
    if (y + i < width && x < height) out[i * rows] = tile[x][y + i];
  }
}

}  // namespace triptych::cuda
