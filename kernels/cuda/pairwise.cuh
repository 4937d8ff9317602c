// pairwise: out[i][j] is the distance from row i of a to row j of b.
//
// |a|^2 + |b|^2 - 2ab would make this a matrix product, but it loses every digit for points that
// are near each other and far from the origin. So the differences are squared, at twice the work.
#pragma once

#include "kernels/cuda/common.cuh"

namespace triptych::cuda {

// One distance a thread, which loads two numbers for every three operations.
template <class T>
__global__ void pairwise_textbook(const T* a, const T* b, T* out, size_t m, size_t n, size_t d) {
  const size_t index = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index >= m * n) return;
  const size_t i = index / n, j = index % n;
  double squares = 0;  // a float would lose the small terms of a long sum
  for (size_t k = 0; k < d; ++k) {
    const T difference = a[i * d + k] - b[j * d + k];
    squares += difference * difference;
  }
  out[index] = sqrt(squares);
}

/// The compiler's `sqrt` takes these same steps, but first branches for tiny and huge squares,
/// which keeps a thread from overlapping its roots.
__device__ inline float root_of(float square) {
  const float reciprocal = rsqrtf(square), guess = square * reciprocal;
  const float root = fmaf(fmaf(-guess, guess, square), reciprocal / 2, guess);  // Newton's step
  return isnan(root) ? square : root;  // 0 and infinity are their own roots
}
__device__ inline double root_of(double square) { return sqrt(square); }

constexpr int pairwise_threads = 256;

/// Zeros stand for coordinates beyond the last, and add nothing. A point beyond the last repeats
/// it, and its distances are never stored.
template <int WIDTH, class T>
__device__ Pack<T, WIDTH> load_coordinates(const T* points, size_t count, size_t d, size_t point,
                                           size_t first) {
  const T* from = points + min(point, count - 1) * d + first;
  Pack<T, WIDTH> pack = {};
#pragma unroll
  for (int k = 0; k < WIDTH; ++k) {
    if (first + k < d) pack.at[k] = from[k];
  }
  return pack;
}

/// A thread's share of PACKS packs from each of POINTS points, on its way to shared memory.
template <int POINTS, int PACKS, int WIDTH, class T>
struct Staged {
  static constexpr int STEP = pairwise_threads / PACKS, LOADS = (POINTS + STEP - 1) / STEP;
  Pack<T, WIDTH> held[LOADS];

  __device__ Staged(const T* points, size_t count, size_t d, size_t first_point, size_t first) {
    const size_t point = first_point + threadIdx.x / PACKS;
    const size_t coordinate = first + threadIdx.x % PACKS * WIDTH;
#pragma unroll
    for (int i = 0; i < LOADS; ++i)
      held[i] = load_coordinates<WIDTH>(points, count, d, point + i * STEP, coordinate);
  }

  __device__ void store(Pack<T, WIDTH> (&tile)[POINTS][PACKS + 1]) const {
#pragma unroll
    for (int i = 0; i < LOADS; ++i) {
      const int point = threadIdx.x / PACKS + i * STEP;
      if (POINTS >= STEP || point < POINTS) tile[point][threadIdx.x % PACKS] = held[i];
    }
  }
};

template <class T, int WIDTH>
__device__ T add_squares(T squares, const Pack<T, WIDTH>& a, const Pack<T, WIDTH>& b) {
#pragma unroll
  for (int k = 0; k < WIDTH; ++k) {
    const T difference = a.at[k] - b.at[k];
    squares += difference * difference;
  }
  return squares;
}

// Tiled like a matrix product: a block keeps its points in shared memory, and a thread keeps
// TM x TN accumulators in registers. A thread's columns lie LANES apart, so that stores coalesce
// at any alignment, which is all that counts when the points have few coordinates.
//
// A tile of the output, with the thread that owns each distance, if LANES is 4 and TM = TN = 2:
//
//                   points of b
//                0 1 2 3 0 1 2 3
//   points of a  0 1 2 3 0 1 2 3
//                4 5 6 7 4 5 6 7
//                4 5 6 7 4 5 6 7
//
// Each row of the grid takes `depth` coordinates, a whole number of stages. If there are several
// such splits, each stores its squares in a matrix of its own, for `pairwise_add_splits`.
template <int LANES, int TM, int TN, int PACKS, class T>
__global__ void __launch_bounds__(pairwise_threads, 2)
    pairwise_tuned(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ out, size_t m,
                   size_t n, size_t d, size_t depth) {
  constexpr int WIDTH = 16 / sizeof(T), BM = pairwise_threads / LANES * TM, BN = LANES * TN;
  // One pack of padding keeps neighbouring points out of each other's banks.
  __shared__ Pack<T, WIDTH> a_tile[BM][PACKS + 1], b_tile[BN][PACKS + 1];
  const unsigned tiles_across = (n + BN - 1) / BN;
  const size_t top = size_t{blockIdx.x / tiles_across} * BM;
  const size_t left = size_t{blockIdx.x % tiles_across} * BN;
  const int row = threadIdx.x / LANES * TM, column = threadIdx.x % LANES;

  T squares[TM][TN] = {};
  const size_t begin = blockIdx.y * depth, end = min(begin + depth, d);
  for (size_t first = begin; first < end; first += PACKS * WIDTH) {
    // The loads start before the barrier, so they travel while slower warps still compute.
    const Staged<BM, PACKS, WIDTH, T> from_a(a, m, d, top, first);
    const Staged<BN, PACKS, WIDTH, T> from_b(b, n, d, left, first);
    if (first > begin) __syncthreads();
    from_a.store(a_tile);
    from_b.store(b_tile);
    __syncthreads();
    const int packs = min((d - first + WIDTH - 1) / WIDTH, size_t{PACKS});
#pragma unroll 1
    for (int pack = 0; pack < packs; ++pack) {
      Pack<T, WIDTH> of_b[TN];
#pragma unroll
      for (int j = 0; j < TN; ++j) of_b[j] = b_tile[column + j * LANES][pack];
#pragma unroll
      for (int i = 0; i < TM; ++i) {
        const Pack<T, WIDTH> of_a = a_tile[row + i][pack];
#pragma unroll
        for (int j = 0; j < TN; ++j) squares[i][j] = add_squares(squares[i][j], of_a, of_b[j]);
      }
    }
  }

  const int rows = min(m - top, size_t{BM}) - row, columns = min(n - left, size_t{BN}) - column;
  out += (blockIdx.y * m + top + row) * n + left + column;
#pragma unroll
  for (int i = 0; i < TM; ++i, out += n) {
    if (i >= rows) break;
#pragma unroll
    for (int j = 0; j < TN; ++j) {
      const T distance = root_of(squares[i][j]);
      if (j * LANES < columns) out[j * LANES] = gridDim.y == 1 ? distance : squares[i][j];
    }
  }
}

// From one point to `count` others, as in a search for its neighbours. No load can be reused, so
// `lanes` threads read along each point, and then add their shares as `sum` does.
template <class T>
__global__ void pairwise_one_point(const T* __restrict__ point, const T* __restrict__ others,
                                   T* __restrict__ out, size_t count, size_t d, size_t depth,
                                   unsigned lanes) {
  constexpr int BATCH = 8;
  __shared__ T shares[pairwise_threads];
  const unsigned self = threadIdx.x, lane = self % lanes;
  const size_t other = size_t{blockIdx.x} * (pairwise_threads / lanes) + self / lanes;
  const size_t begin = blockIdx.y * depth + lane;
  const int length = other < count ? min(depth, d - blockIdx.y * depth) - lane : 0;
  point += begin, others += other * d + begin;
  T squares = 0;
  for (int first = 0; first < length; first += BATCH * lanes) {
    // Surplus loads repeat the last. With no branch between them, several are in flight at once.
#pragma unroll
    for (int i = 0; i < BATCH; ++i) {
      const int k = first + i * lanes, safe_k = min(k, length - 1);
      const T difference = point[safe_k] - others[safe_k];
      squares += k < length ? difference * difference : 0;
    }
  }
  for (unsigned step = lanes / 2; step > 0; step /= 2) {
    if (lane >= step && lane < 2 * step) shares[self] = squares;
    __syncthreads();
    if (lane < step) squares += shares[self + step];
  }
  if (lane == 0 && other < count)
    out[blockIdx.y * count + other] = gridDim.y == 1 ? root_of(squares) : squares;
}

template <class T>
__global__ void pairwise_add_splits(const T* squares, T* out, size_t count, size_t splits) {
  const size_t index = global_index();
  if (index >= count) return;
  T total = 0;
#pragma unroll 8
  for (size_t split = 0; split < splits; ++split) total += squares[split * count + index];
  out[index] = root_of(total);
}

// For points that fit in one pack. Each distance is stored as soon as it is known, so there are no
// accumulators, and a multiprocessor holds three times the threads to keep the stores flowing.
template <int LANES, int TM, int TN, class T>
__global__ void __launch_bounds__(pairwise_threads)
    pairwise_short_points(const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ out,
                          size_t m, size_t n, size_t d) {
  constexpr int WIDTH = 16 / sizeof(T), BM = pairwise_threads / LANES * TM, BN = LANES * TN;
  static_assert(BM <= pairwise_threads && BN <= pairwise_threads);
  __shared__ Pack<T, WIDTH> a_tile[BM], b_tile[BN];
  const unsigned tiles_across = (n + BN - 1) / BN;
  const size_t top = size_t{blockIdx.x / tiles_across} * BM;
  const size_t left = size_t{blockIdx.x % tiles_across} * BN;
  const int row = threadIdx.x / LANES * TM, column = threadIdx.x % LANES;
  const unsigned self = threadIdx.x;
  if (self < BM) a_tile[self] = load_coordinates<WIDTH>(a, m, d, top + self, 0);
  if (self < BN) b_tile[self] = load_coordinates<WIDTH>(b, n, d, left + self, 0);
  __syncthreads();

  Pack<T, WIDTH> of_b[TN];
#pragma unroll
  for (int j = 0; j < TN; ++j) of_b[j] = b_tile[column + j * LANES];
  const int rows = min(m - top, size_t{BM}) - row, columns = min(n - left, size_t{BN}) - column;
  out += (top + row) * n + left + column;
#pragma unroll 2
  for (int i = 0; i < min(rows, TM); ++i, out += n) {
    const Pack<T, WIDTH> of_a = a_tile[row + i];
#pragma unroll
    for (int j = 0; j < TN; ++j) {
      const T distance = root_of(add_squares(T{0}, of_a, of_b[j]));
      if (j * LANES < columns) out[j * LANES] = distance;
    }
  }
}

}  // namespace triptych::cuda
