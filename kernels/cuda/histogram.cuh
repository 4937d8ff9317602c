// histogram: counts[b] is the number of elements in bin b.
//
// Many threads add to one counter, so each addition must be atomic. Atomics on one address take
// turns, and in global memory a turn is slow. So a block counts in shared memory, and adds its
// counts to the output once. docs/patterns.md explains each step.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/cuda/common.cuh"

namespace triptych::cuda {

using Count = unsigned long long;

/// How to guess a value's bin; backends/core/histogram_bins.hpp makes it. A guess is surely right
/// if its position lies within `trusted` of the middle of a bin.
template <class T>
struct BinRule {
  using Real = std::conditional_t<std::is_integral_v<T>, float, T>;
  T low, high;
  Real scale, start, trusted;
  int last;

  __device__ bool counts(T x) const { return x >= low && x <= high; }
  __device__ Real position(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<float>(static_cast<unsigned>(x) - low) * scale + start;
    } else {
      return (x - low) * scale;
    }
  }
};

/// Rounding may put a guess on the wrong side of an edge, so the edges have the last word.
template <class T>
__device__ int bin_of(T x, const BinRule<T>& rule, const T* edges) {
  int bin = min(static_cast<int>(rule.position(x)), rule.last);
  while (x < edges[bin]) --bin;
  while (bin < rule.last && x >= edges[bin + 1]) ++bin;
  return bin;
}

// One element a thread, and one atomic addition in global memory for each. A course writes
//
//   atomicAdd(&counts[int((x - low) * scale)], 1);
//
// and `bin_of` is that index, corrected for rounding.
template <class T>
__global__ void histogram_textbook(const T* in, Count* counts, size_t n, BinRule<T> rule,
                                   const T* edges) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n && rule.counts(in[i])) atomicAdd(&counts[bin_of(in[i], rule, edges)], 1);
}

// Privatisation: each block has its own copy of the first `private_bins` counters.
template <class T>
__global__ void histogram_privatised(const T* in, Count* counts, size_t n, BinRule<T> rule,
                                     const T* edges, int private_bins) {
  extern __shared__ unsigned own_counts[];
  for (int bin = threadIdx.x; bin < private_bins; bin += blockDim.x) own_counts[bin] = 0;
  __syncthreads();
  for (size_t i = global_index(); i < n; i += size_t{gridDim.x} * blockDim.x) {
    if (!rule.counts(in[i])) continue;
    const int bin = bin_of(in[i], rule, edges);
    if (bin < private_bins) {
      atomicAdd(&own_counts[bin], 1);
    } else {
      atomicAdd(&counts[bin], 1);
    }
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < private_bins; bin += blockDim.x) {
    if (own_counts[bin] > 0) atomicAdd(&counts[bin], own_counts[bin]);
  }
}

/// `bin_of` with no loop, for a rule whose guesses err by less than half a bin. Only the nearest
/// edge is then in doubt, and it is loaded only if the guess is too near to tell.
template <class T>
__device__ int bin_by_nearest_edge(T x, const BinRule<T>& rule, const T* edges) {
  using Real = typename BinRule<T>::Real;
  const Real position = rule.position(x);
  const int nearest = min(static_cast<int>(position + Real{0.5}), rule.last);
  const Real beyond = position - nearest;
  const bool is_below = fabs(beyond) > Real{0.5} - rule.trusted ? beyond < 0 : x < edges[nearest];
  return nearest - is_below;
}

// The next tile's loads are in flight while this one is counted. Bins beyond shared memory are
// split into windows: neighbouring blocks read the same elements, mostly from the cache, and each
// counts those in its own window. One more counter takes all the others, which spares a branch.
//
//   bins      [  window 0  ][  window 1  ]
//   tile 0      block 0       block 1
//   tile 1      block 2       block 3
template <int THREADS, int LOADS, int WIDTH, class T>
__global__ void __launch_bounds__(THREADS, 1)
    histogram_tuned(const T* __restrict__ in, Count* counts, size_t n, BinRule<T> rule,
                    const T* __restrict__ edges, unsigned window_bins, unsigned windows) {
  extern __shared__ unsigned own_counts[];
  for (unsigned bin = threadIdx.x; bin <= window_bins; bin += THREADS) own_counts[bin] = 0;
  __syncthreads();

  const unsigned first_bin = blockIdx.x % windows * window_bins;
  const auto slot_of = [&](T x) -> unsigned {
    const int bin = bin_by_nearest_edge(rule.counts(x) ? x : rule.low, rule, edges);
    return rule.counts(x) ? bin - first_bin : window_bins;
  };
  constexpr int TILE = THREADS * LOADS * WIDTH;
  const size_t step = size_t{gridDim.x / windows} * TILE;
  size_t first = size_t{blockIdx.x / windows} * TILE;
  Pack<T, WIDTH> arriving[LOADS];
  const auto fetch = [&](size_t tile) {
    if (tile + TILE > n) return;
#pragma unroll
    for (int load = 0; load < LOADS; ++load)
      arriving[load] = load_pack<WIDTH>(in + tile + (load * THREADS + threadIdx.x) * WIDTH);
  };
  fetch(first);
  for (; first + TILE <= n; first += step) {
    T values[LOADS * WIDTH];
#pragma unroll
    for (int i = 0; i < LOADS * WIDTH; ++i) values[i] = arriving[i / WIDTH].at[i % WIDTH];
    fetch(first + step);
    unsigned slots[LOADS * WIDTH];
#pragma unroll
    for (int i = 0; i < LOADS * WIDTH; ++i) slots[i] = slot_of(values[i]);
#pragma unroll
    for (const unsigned slot : slots) atomicAdd(&own_counts[min(slot, window_bins)], 1);
  }
  for (size_t i = first + threadIdx.x; i < n; i += THREADS)
    atomicAdd(&own_counts[min(slot_of(in[i]), window_bins)], 1);
  __syncthreads();

  for (unsigned bin = threadIdx.x; bin < window_bins; bin += THREADS) {
    if (own_counts[bin] > 0) atomicAdd(&counts[first_bin + bin], own_counts[bin]);
  }
}

// For more bins than a few windows hold. Atomics in global memory then seldom meet, unless many
// values are equal; so a thread adds a whole run of its values at once.
template <class T>
__global__ void histogram_runs(const T* in, Count* counts, size_t n, BinRule<T> rule,
                               const T* edges) {
  int run_bin = 0;
  unsigned run_length = 0;
  for (size_t i = global_index(); i < n; i += size_t{gridDim.x} * blockDim.x) {
    if (!rule.counts(in[i])) continue;
    const int bin = bin_of(in[i], rule, edges);
    if (bin != run_bin && run_length > 0) {
      atomicAdd(&counts[run_bin], run_length);
      run_length = 0;
    }
    run_bin = bin;
    ++run_length;
  }
  if (run_length > 0) atomicAdd(&counts[run_bin], run_length);
}

}  // namespace triptych::cuda
