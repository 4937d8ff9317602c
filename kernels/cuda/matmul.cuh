// matmul, the first four rungs: C (m x n) = A (m x k) times B (k x n).
//
// There are 2mnk operations on only mk + kn + mn numbers, so arithmetic should set the speed.
// It does only if each number that is fetched gets used many times. The second rung makes the
// loads cheaper, and the later ones raise that reuse.
//
// A grid has at most 65535 blocks along y, so each kernel strides over whatever lies beyond.
#pragma once

#include "kernels/cuda/common.cuh"

namespace triptych::cuda {

// One element of C a thread, with x for the row, as mathematics writes it. Neighbouring threads
// then read A a whole row apart, and each load of a warp becomes many memory transactions.
// The inputs, of type `In`, may be 16-bit floats.
template <class T, class In>
__global__ void matmul_textbook(const In* a, const In* b, T* c, size_t m, size_t n, size_t k) {
  const size_t row = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= m) return;
  for (size_t column = blockIdx.y * blockDim.y + threadIdx.y; column < n;
       column += gridDim.y * blockDim.y) {
    T sum = 0;
    for (size_t i = 0; i < k; ++i) sum += T(a[row * k + i]) * T(b[i * n + column]);
    c[row * n + column] = sum;
  }
}

// The same with x for the column. Neighbours now share an element of A and read adjacent
// elements of B. There are still two loads for each multiplication.
template <class T>
__global__ void matmul_coalesced(const T* a, const T* b, T* c, size_t m, size_t n, size_t k) {
  const size_t column = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (column >= n) return;
  for (size_t row = blockIdx.y * blockDim.y + threadIdx.y; row < m; row += gridDim.y * blockDim.y) {
    T sum = 0;
    for (size_t i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
  }
}

// A block copies a tile of A and one of B to shared memory, one element a thread, and then uses
// each of them SIDE times. Beyond the edges of the matrices the tiles hold zeros.
template <int SIDE, class T>
__global__ void matmul_shared_tiles(const T* a, const T* b, T* c, size_t m, size_t n, size_t k) {
  __shared__ T a_tile[SIDE][SIDE], b_tile[SIDE][SIDE];
  const int x = threadIdx.x, y = threadIdx.y;
  const size_t column = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  for (size_t top = blockIdx.y * SIDE; top < m; top += gridDim.y * SIDE) {
    const size_t row = top + y;
    T sum = 0;
    for (size_t first = 0; first < k; first += SIDE) {
      a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0;
      b_tile[y][x] = first + y < k && column < n ? b[(first + y) * n + column] : 0;
      __syncthreads();
#pragma unroll
      for (int i = 0; i < SIDE; ++i) sum += a_tile[y][i] * b_tile[i][x];
      __syncthreads();
    }
    if (row < m && column < n) c[row * n + column] = sum;
  }
}

// Shared memory is now the bottleneck: two reads for each multiplication. So a thread computes
// EACH x EACH elements of C in registers, and 2 * EACH reads feed EACH * EACH multiplications.
template <int SIDE, int EACH, class T>
__global__ __launch_bounds__(SIDE* SIDE) void matmul_register_tiles(const T* a, const T* b, T* c,
                                                                    size_t m, size_t n, size_t k) {
  constexpr int TILE = SIDE * EACH;
  __shared__ T a_tile[TILE][SIDE], b_tile[SIDE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  // A thread's rows, and its columns, are SIDE apart, so that neighbours still touch neighbours.
  const size_t column = size_t{blockIdx.x} * TILE + x;
  for (size_t top = size_t{blockIdx.y} * TILE; top < m; top += gridDim.y * TILE) {
    const size_t row = top + y;
    T accumulators[EACH][EACH] = {};
    for (size_t first = 0; first < k; first += SIDE) {
#pragma unroll
      for (int s = 0; s < TILE; s += SIDE) {
        a_tile[y + s][x] = row + s < m && first + x < k ? a[(row + s) * k + first + x] : 0;
        b_tile[y][x + s] = first + y < k && column + s < n ? b[(first + y) * n + column + s] : 0;
      }
      __syncthreads();
#pragma unroll 4
      for (int i = 0; i < SIDE; ++i) {
#pragma unroll
        for (int r = 0; r < EACH; ++r) {
#pragma unroll
          for (int s = 0; s < EACH; ++s)
            accumulators[r][s] += a_tile[y + r * SIDE][i] * b_tile[i][x + s * SIDE];
        }
      }
      __syncthreads();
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

}  // namespace triptych::cuda
