// argsort: the positions of the keys, in the order of a stable sort.
//
// The tuned variant is the radix sort of radix_sort.cuh, which carries each key's position along.
#pragma once

#include <cstdint>

#include "kernels/cuda/common.cuh"
#include "kernels/cuda/sort_order.cuh"

namespace triptych::cuda {

// The merge pass of `sort_textbook`, on positions. The keys stay where they are, so each step of
// the search jumps to a far place in memory. The first pass has no `in`: each position is its own.
template <class T>
__global__ void argsort_textbook(const T* keys, const std::int32_t* in, std::int32_t* out, size_t n,
                                 size_t run) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const std::int32_t position = run == 1 ? i : in[i];
  const T key = keys[position];
  const size_t own = i & ~(run - 1);
  const size_t other = own ^ run;
  size_t low = other, high = min(other + run, n);
  while (low < high) {
    const size_t middle = (low + high) / 2;
    const T rival = keys[run == 1 ? middle : in[middle]];
    const bool goes_first = other < own ? !before(key, rival) : before(rival, key);
    if (goes_first) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const size_t ahead_in_own = i - own, ahead_in_other = low - other;
  out[min(own, other) + ahead_in_own + ahead_in_other] = position;
}

}  // namespace triptych::cuda
