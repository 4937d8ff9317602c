// sum: each block adds up its share of `in` and writes one partial sum to `out`.
//
// Sums are kept in 64 bits, so that rounding does not grow with the length and i32 does not
// overflow. The host launches a kernel again on the partial sums, until one is left.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/cuda/common.cuh"

namespace triptych::cuda {

/// Unsigned, since a `dot` of integers may wrap.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;
/// A few floats are added as floats, because most GPUs are slow at double.
template <class T>
using Batch = std::conditional_t<std::is_integral_v<T>, Wide<T>, T>;

constexpr int sum_threads = 256;
constexpr int sum_loads = 4;

// One element a thread, added in pairs, then in pairs of pairs. The threads that work lie
// scattered, so a warp takes a step for a few of its lanes while the others idle.
template <class In, class Out>
__global__ void sum_interleaved(const In* in, Out* out, size_t n) {
  __shared__ Wide<In> totals[sum_threads];
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  totals[threadIdx.x] = i < n ? in[i] : 0;
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    __syncthreads();
    if (threadIdx.x % (2 * stride) == 0) totals[threadIdx.x] += totals[threadIdx.x + stride];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = static_cast<Out>(totals[0]);
}

// Sequential addressing: the first half of the threads add the other half's values, and so on.
// Whole warps fall idle together.
template <class In, class Out>
__global__ void sum_textbook(const In* in, Out* out, size_t n) {
  __shared__ Wide<In> totals[sum_threads];
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  totals[threadIdx.x] = i < n ? in[i] : 0;
  for (unsigned active = sum_threads / 2; active > 0; active /= 2) {
    __syncthreads();
    if (threadIdx.x < active) totals[threadIdx.x] += totals[threadIdx.x + active];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = static_cast<Out>(totals[0]);
}

/// The loop of `sum_textbook`. Thread 0 gets the total of the block's values.
template <class T>
__device__ T total_by_halving(T value) {
  __shared__ T totals[sum_threads];
  totals[threadIdx.x] = value;
  for (unsigned active = sum_threads / 2; active > 0; active /= 2) {
    __syncthreads();
    if (threadIdx.x < active) totals[threadIdx.x] = value += totals[threadIdx.x + active];
  }
  return value;
}

/// The same with one barrier: the lanes of a warp add each other's registers.
template <class T>
__device__ T total_by_shuffles(T value) {
  constexpr int WARPS = sum_threads / warp_size;
  __shared__ T totals[WARPS];
  value = warp_total(value);
  if (threadIdx.x % warp_size == 0) totals[threadIdx.x / warp_size] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < WARPS; ++warp) value += totals[warp];
  }
  return value;
}

/// Half of the textbook's threads do nothing but load. With two elements each, all of them add.
template <class In>
__device__ Wide<In> two_elements(const In* in, size_t n) {
  const size_t i = size_t{blockIdx.x} * 2 * sum_threads + threadIdx.x;
  const Wide<In> first = i < n ? in[i] : 0, second = i + sum_threads < n ? in[i + sum_threads] : 0;
  return first + second;
}

template <class In, class Out>
__global__ void sum_sequential(const In* in, Out* out, size_t n) {
  const Wide<In> total = total_by_halving(two_elements(in, n));
  if (threadIdx.x == 0) out[blockIdx.x] = static_cast<Out>(total);
}

template <class In, class Out>
__global__ void sum_shuffles(const In* in, Out* out, size_t n) {
  const Wide<In> total = total_by_shuffles(two_elements(in, n));
  if (threadIdx.x == 0) out[blockIdx.x] = static_cast<Out>(total);
}

// Those kernels spend their time combining. Here a thread first adds up many elements on
// its own, with several 16-byte loads in flight, and the block combines only once.
template <int WIDTH, class In, class Out>
__global__ __launch_bounds__(sum_threads) void sum_tuned(const In* __restrict__ in,
                                                         Out* __restrict__ out, size_t n,
                                                         size_t share) {
  constexpr int TILE = sum_threads * sum_loads * WIDTH;
  size_t first = blockIdx.x * share;
  const size_t end = min(first + share, n);

  Wide<In> total = 0;
  for (; first + TILE <= end; first += TILE) {
    Batch<In> batch = 0;
#pragma unroll
    for (int load = 0; load < sum_loads; ++load) {
      const auto pack = load_pack<WIDTH>(in + first + (load * sum_threads + threadIdx.x) * WIDTH);
      Batch<In> of_pack = pack.at[0];
      for (int i = 1; i < WIDTH; ++i) of_pack += pack.at[i];
      batch += of_pack;
    }
    total += batch;
  }
  for (size_t i = first + threadIdx.x; i < end; i += sum_threads) total += in[i];

  total = total_by_shuffles(total);
  if (threadIdx.x == 0) out[blockIdx.x] = static_cast<Out>(total);
}

}  // namespace triptych::cuda
