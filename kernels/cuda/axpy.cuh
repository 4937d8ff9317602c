// axpy: out[i] = alpha * x[i] + y[i], which BabelStream calls the triad.
//
// Two operations for every 12 bytes, so memory sets the speed. `out` may be an input.
#pragma once

#include "kernels/cuda/common.cuh"

namespace triptych::cuda {

// One element a thread.
template <class T>
__global__ void axpy_textbook(T alpha, const T* x, const T* y, T* out, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = alpha * x[i] + y[i];
}

// WIDTH elements a thread: 16-byte loads put enough bytes in flight to hide the memory's latency.
template <int WIDTH, class T>
__global__ void axpy_tuned(T alpha, const T* x, const T* y, T* out, size_t n) {
  const size_t first = global_index() * WIDTH;
  if (first + WIDTH <= n) {
    const auto xs = load_pack<WIDTH>(x + first), ys = load_pack<WIDTH>(y + first);
    Pack<T, WIDTH> results;
    for (int i = 0; i < WIDTH; ++i) results.at[i] = alpha * xs.at[i] + ys.at[i];
    store_pack(out + first, results);
  } else {
    for (size_t i = first; i < n; ++i) out[i] = alpha * x[i] + y[i];
  }
}

}  // namespace triptych::cuda
