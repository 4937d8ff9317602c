// scan: out[i] = in[0] + ... + in[i]. An exclusive scan leaves out in[i] itself.
//
// Each sum seems to need the one before it. But sums can be regrouped, so a tree of them takes only
// log n steps. The variants cross memory log n times, twice, and at last once. docs/patterns.md
// explains each.
#pragma once

#include "kernels/cuda/scan_look_back.cuh"

namespace triptych::cuda {

/// An exclusive scan is an inclusive one of the input, moved up by one place.
template <class T>
__device__ T term(const T* in, size_t i, size_t n, bool exclusive) {
  if (i >= n) return 0;
  if (!exclusive) return in[i];
  return i == 0 ? 0 : in[i - 1];
}

// Hillis and Steele: the host launches this for distances of 1, 2, 4 and so on. After each pass,
// an element holds the sum of twice as many of those up to it.
template <class T>
__global__ void scan_textbook(const T* in, T* out, size_t n, size_t distance, bool exclusive) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const T own = term(in, i, n, exclusive);
  out[i] = i < distance ? own : term(in, i - distance, n, exclusive) + own;
}

constexpr int scan_threads = 512;

/// Kogge-Stone: the same doubling, in shared memory. It takes few steps, but n log n additions.
template <class T>
__device__ T kogge_stone(T* sums, T value) {
  const unsigned self = threadIdx.x;
  for (unsigned distance = 1; distance < scan_threads; distance *= 2) {
    sums[self] = value;
    __syncthreads();
    if (self >= distance) value += sums[self - distance];
    __syncthreads();  // all have read before anyone writes again
  }
  return value;
}

// Each block scans its own tile. The host then scans the tiles' totals in the same way, and
// `add_earlier_tiles` finishes the job.
template <class T>
__global__ void scan_kogge_stone(const T* in, T* out, T* totals, size_t n, bool exclusive) {
  __shared__ T sums[scan_threads];
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const T sum = kogge_stone(sums, term(in, i, n, exclusive));
  if (i < n) out[i] = sum;
  if (threadIdx.x == scan_threads - 1) totals[blockIdx.x] = sum;
}

// Brent-Kung: twice the steps, but only 2n additions, so a thread serves two elements.
template <class T>
__global__ void scan_brent_kung(const T* in, T* out, T* totals, size_t n, bool exclusive) {
  constexpr unsigned TILE = 2 * scan_threads;
  __shared__ T sums[TILE];
  const unsigned self = threadIdx.x;
  const size_t first = size_t{blockIdx.x} * TILE;
  for (unsigned i = self; i < TILE; i += scan_threads) sums[i] = term(in, first + i, n, exclusive);

  // Up the tree: the last element of each stretch of 2, 4, 8... gets the stretch's total.
  for (unsigned stride = 1; stride < TILE; stride *= 2) {
    __syncthreads();
    const unsigned last = (self + 1) * 2 * stride - 1;
    if (last < TILE) sums[last] += sums[last - stride];
  }
  // Down again: each finished sum finishes the one in the middle of the next stretch.
  for (unsigned stride = TILE / 4; stride > 0; stride /= 2) {
    __syncthreads();
    const unsigned last = (self + 1) * 2 * stride - 1;
    if (last + stride < TILE) sums[last + stride] += sums[last];
  }
  __syncthreads();

  for (unsigned i = self; i < TILE && first + i < n; i += scan_threads) out[first + i] = sums[i];
  if (self == 0) totals[blockIdx.x] = sums[TILE - 1];
}

/// Block b serves tile b + 1, since nothing lies before the first.
template <class T>
__global__ void add_earlier_tiles(T* out, const T* scanned_totals, size_t n, unsigned tile) {
  const size_t first = (size_t{blockIdx.x} + 1) * tile;
  for (unsigned i = threadIdx.x; i < tile && first + i < n; i += blockDim.x)
    out[first + i] += scanned_totals[blockIdx.x];
}

// One launch and one trip through memory: a block holds its sums until it has looked back.
template <class T>
__global__ void scan_look_back(const T* in, T* out, Node<T>* tree, size_t n, bool exclusive) {
  __shared__ T sums[scan_threads];
  __shared__ T total;
  T sum;
  const T before = sum_of_earlier_tiles(tree, [&](size_t tile) {
    sum = kogge_stone(sums, term(in, tile * scan_threads + threadIdx.x, n, exclusive));
    if (threadIdx.x == scan_threads - 1) total = sum;
    __syncthreads();
    return total;
  });
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = before + sum;
}

}  // namespace triptych::cuda
