// dot: a sum whose terms are products. Each block writes one partial sum, and `sum` adds those.
//
// Multiplying on the way spares an array of products its trip to memory and back.
#pragma once

#include "kernels/cuda/sum.cuh"

namespace triptych::cuda {

// One product a thread, added up as in `sum_textbook`.
template <class In, class Out>
__global__ void dot_textbook(const In* x, const In* y, Out* out, size_t n) {
  __shared__ Wide<In> totals[sum_threads];
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  totals[threadIdx.x] = i < n ? static_cast<Wide<In>>(x[i]) * y[i] : 0;
  for (unsigned active = sum_threads / 2; active > 0; active /= 2) {
    __syncthreads();
    if (threadIdx.x < active) totals[threadIdx.x] += totals[threadIdx.x + active];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = static_cast<Out>(totals[0]);
}

// Many products a thread, with several 16-byte loads in flight, as in `sum_tuned`.
template <int WIDTH, class In, class Out>
__global__ __launch_bounds__(sum_threads) void dot_tuned(const In* __restrict__ x,
                                                         const In* __restrict__ y,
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
      const size_t place = first + (load * sum_threads + threadIdx.x) * WIDTH;
      const auto xs = load_pack<WIDTH>(x + place), ys = load_pack<WIDTH>(y + place);
      Batch<In> of_pack = 0;
      for (int i = 0; i < WIDTH; ++i) of_pack += static_cast<Batch<In>>(xs.at[i]) * ys.at[i];
      batch += of_pack;
    }
    total += batch;
  }
  for (size_t i = first + threadIdx.x; i < end; i += sum_threads)
    total += static_cast<Wide<In>>(x[i]) * y[i];

  total = total_by_shuffles(total);
  if (threadIdx.x == 0) out[blockIdx.x] = static_cast<Out>(total);
}

}  // namespace triptych::cuda
