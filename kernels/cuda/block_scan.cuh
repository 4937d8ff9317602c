// Running sums across the threads of one block, from shuffles.
#pragma once

#include "kernels/cuda/common.cuh"

namespace triptych::cuda {

template <class T>
struct BlockSums {
  T before;  ///< of the values of the threads before this one
  T total;
};

/// Kogge-Stone within each warp; then every thread adds up the totals of the warps. All THREADS
/// must call it, and pass a barrier before they call it again.
template <int THREADS, class T>
__device__ BlockSums<T> block_scan(T value) {
  constexpr int WARPS = THREADS / warp_size;
  __shared__ T warp_totals[WARPS];
  const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = __shfl_up_sync(whole_warp, value, distance);
    if (lane >= distance) value += earlier;
  }
  if (lane == warp_size - 1) warp_totals[warp] = value;
  const T earlier_lanes = __shfl_up_sync(whole_warp, value, 1);
  __syncthreads();

  BlockSums<T> sums{};
#pragma unroll
  for (int other = 0; other < WARPS; ++other) {
    if (other == warp) sums.before = sums.total;
    sums.total += warp_totals[other];
  }
  if (lane > 0) sums.before += earlier_lanes;
  return sums;
}

}  // namespace triptych::cuda
