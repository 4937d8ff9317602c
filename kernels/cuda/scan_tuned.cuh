// The tuned scan: the look-back on large tiles, with a prefetch that keeps the memory busy.
//
// A serial loop is the cheapest scan, so each thread runs one along a row of the tile. Neighbouring
// threads must still load and store neighbouring packs, so the tile turns in shared memory:
//
//   global   [t0][t1][t2][t3][t4][t5] ...      a pack is 16 bytes
//   shared   thread 0: [  ][  ][  ][  ] pad    the padding starts each row in another bank
//            thread 1: [  ][  ][  ][  ] pad
#pragma once

#include "kernels/cuda/block_scan.cuh"
#include "kernels/cuda/scan_look_back.cuh"

namespace triptych::cuda {

/// The blocks that a multiprocessor should hold, which caps a thread's registers.
#if __CUDA_ARCH__ == 750
constexpr int scan_blocks = 4;  // Turing holds only 1024 threads
#else
constexpr int scan_blocks = 6;
#endif

template <int THREADS, int PACKS, class T>
struct ScanTile {
  static constexpr int WIDTH = 16 / sizeof(T);
  static constexpr int SIZE = THREADS * PACKS * WIDTH;
  Pack<T, WIDTH> rows[THREADS][PACKS + 1];

  __device__ Pack<T, WIDTH>& pack(unsigned index) { return rows[index / PACKS][index % PACKS]; }
  __device__ T& element(unsigned index) { return pack(index / WIDTH).at[index % WIDTH]; }

  /// `left` counts the elements from `in` to the end of the array.
  __device__ void load(const T* in, size_t left, bool aligned) {
    if (aligned && left >= SIZE) {
      Pack<T, WIDTH> held[PACKS];  // all loads are issued before the first is used
#pragma unroll
      for (int i = 0; i < PACKS; ++i)
        held[i] = load_pack<WIDTH>(in + (i * THREADS + threadIdx.x) * WIDTH);
#pragma unroll
      for (int i = 0; i < PACKS; ++i) pack(i * THREADS + threadIdx.x) = held[i];
    } else {
#pragma unroll 8
      for (int step = 0; step < PACKS * WIDTH; ++step) {
        const unsigned i = step * THREADS + threadIdx.x;
        element(i) = i < left ? in[i] : 0;
      }
    }
  }

  __device__ void store(T* out, size_t left, bool aligned) {
    if (aligned && left >= SIZE) {
#pragma unroll
      for (int i = 0; i < PACKS; ++i)
        store_pack(out + (i * THREADS + threadIdx.x) * WIDTH, pack(i * THREADS + threadIdx.x));
    } else {
      for (unsigned i = threadIdx.x; i < SIZE && i < left; i += THREADS) out[i] = element(i);
    }
  }

  __device__ T total_of_row() const {
    T total = 0;
#pragma unroll
    for (int i = 0; i < PACKS; ++i) {
      const Pack<T, WIDTH> terms = rows[threadIdx.x][i];
      T of_pack = terms.at[0];
      for (int j = 1; j < WIDTH; ++j) of_pack += terms.at[j];
      total += of_pack;
    }
    return total;
  }

  /// `before`, the sum of all earlier rows, is added last: a large float rounds a small one away.
  __device__ void scan_row(T before, bool exclusive) {
    T of_row = 0;
#pragma unroll
    for (int i = 0; i < PACKS; ++i) {
      Pack<T, WIDTH> values = rows[threadIdx.x][i];
      T of_pack = 0;
      for (int j = 0; j < WIDTH; ++j) {
        const T without_own = of_pack;
        of_pack += values.at[j];
        values.at[j] = before + (of_row + (exclusive ? without_own : of_pack));
      }
      of_row += of_pack;
      rows[threadIdx.x][i] = values;
    }
  }
};

/// Asks for a tile that a later block will load. It comes as far as the L2 cache, so the memory
/// works while this block waits, and takes no registers or shared memory on the way.
template <int THREADS, int SIZE, class T>
__device__ void prefetch_tile(const T* in, size_t n, size_t index) {
  constexpr int LINE = 128 / sizeof(T);
  if ((index + 1) * SIZE > n) return;
  for (int i = threadIdx.x * LINE; i < SIZE; i += THREADS * LINE)
    asm volatile("prefetch.global.L2 [%0];" : : "l"(in + index * SIZE + i));
}

/// `ahead` is the distance of the prefetch, in tiles.
template <int THREADS, int PACKS, class T>
__global__ __launch_bounds__(THREADS, scan_blocks) void scan_tuned(const T* __restrict__ in,
                                                                   T* __restrict__ out,
                                                                   Node<T>* tree, size_t n,
                                                                   bool exclusive, bool aligned,
                                                                   unsigned ahead) {
  __shared__ ScanTile<THREADS, PACKS, T> tile;
  T earlier_rows;
  // The lambda gets this block's tile. If an earlier one is late it gets that, and then ours again.
  const T before = sum_of_earlier_tiles(tree, [&](size_t index) {
    tile.load(in + index * tile.SIZE, n - index * tile.SIZE, aligned);
    prefetch_tile<THREADS, tile.SIZE>(in, n, index + ahead);
    __syncthreads();
    const BlockSums<T> sums = block_scan<THREADS>(tile.total_of_row());
    earlier_rows = sums.before;
    return sums.total;
  });
  tile.scan_row(before + earlier_rows, exclusive);
  __syncthreads();
  const size_t first = size_t{blockIdx.x} * tile.SIZE;
  tile.store(out + first, n - first, aligned);
}

}  // namespace triptych::cuda
