// pairwise: out[i][j] is the distance from row i of a to row j of b.
//
// |a|^2 + |b|^2 - 2ab would make this a matrix product, but it loses every digit for points that
// are near each other and far from the origin. So the differences are squared, at twice the work.
// The host defines T, and for the tuned kernel WIDTH, THREADS, LANES, TM, TN and PACKS.
#include "common.cl"

#ifdef cl_khr_fp64
typedef double Widest;
#else
typedef float Widest;
#endif

// One distance a work-item, which loads two numbers for every three operations.
kernel void pairwise_textbook(global const T* a, ulong a_offset, global const T* b, ulong b_offset,
                              global T* out, ulong out_offset, ulong m, ulong n, ulong d) {
  a += a_offset, b += b_offset, out += out_offset;
  const size_t index = get_global_id(0);
  if (index >= m * n) return;
  const ulong i = index / n, j = index % n;
  Widest squares = 0;  // a float would lose the small terms of a long sum
  for (ulong k = 0; k < d; ++k) {
    const T difference = a[i * d + k] - b[j * d + k];
    squares += difference * difference;
  }
  out[index] = sqrt(squares);
}

#ifdef LANES
/// The compiler's `sqrt` takes these same steps, but first branches for tiny and huge squares,
/// which keeps a work-item from overlapping its roots.
INLINE T root_of(T square) {
  if (sizeof(T) == 8) return sqrt(square);
  const T reciprocal = rsqrt(square), guess = square * reciprocal;
  const T root = fma(fma(-guess, guess, square), reciprocal * 0.5f, guess);  // Newton's step
  return isnan(root) ? square : root;  // 0 and infinity are their own roots
}

#define BM (THREADS / LANES * TM)
#define BN (LANES * TN)

/// One pack of padding keeps neighbouring points out of each other's banks.
typedef struct {
  Vector packs[PACKS + 1];
} Point;

/// Zeros stand for coordinates beyond the last, and add nothing. A point beyond the last repeats
/// it, and its distances are never stored.
INLINE Vector load_coordinates(global const T* points, ulong count, ulong d, ulong point,
                               ulong first) {
  global const T* from = points + min(point, count - 1) * d + first;
  Pack pack;
#pragma unroll
  for (int k = 0; k < WIDTH; ++k) pack.at[k] = first + k < d ? from[k] : 0;
  return pack.all;
}

#define STEP (THREADS / PACKS)
#define LOADS(POINTS) ((POINTS + STEP - 1) / STEP)

/// Loads a work-item's share of PACKS packs from each point, on their way to local memory.
INLINE void stage(Vector* held, int loads, global const T* points, ulong count, ulong d,
                  ulong first_point, ulong first) {
  const uint self = get_local_id(0);
  const ulong point = first_point + self / PACKS, coordinate = first + self % PACKS * WIDTH;
#pragma unroll
  for (int i = 0; i < loads; ++i)
    held[i] = load_coordinates(points, count, d, point + i * STEP, coordinate);
}

INLINE void store_staged(const Vector* held, local Point* tile, int points) {
  const uint self = get_local_id(0);
#pragma unroll
  for (int i = 0; i < LOADS(points); ++i) {
    const int point = self / PACKS + i * STEP;
    if (points >= STEP || point < points) tile[point].packs[self % PACKS] = held[i];
  }
}

INLINE T add_squares(T squares, Pack a, Pack b) {
#pragma unroll
  for (int k = 0; k < WIDTH; ++k) {
    const T difference = a.at[k] - b.at[k];
    squares += difference * difference;
  }
  return squares;
}

// Tiled like a matrix product: a group keeps its points in local memory, and a work-item keeps
// TM x TN accumulators in registers. Its columns lie LANES apart, so that stores coalesce at any
// alignment, which is all that counts when the points have few coordinates.
//
// A tile of the output, with the work-item that owns each distance, if LANES is 4 and TM = TN = 2:
//
//                   points of b
//                0 1 2 3 0 1 2 3
//   points of a  0 1 2 3 0 1 2 3
//                4 5 6 7 4 5 6 7
//                4 5 6 7 4 5 6 7
//
// Each row of groups takes `depth` coordinates, a whole number of stages. If there are several
// such splits, each stores its squares in a matrix of its own, for `pairwise_add_splits`.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void pairwise_tuned(
    global const T* restrict a, ulong a_offset, global const T* restrict b, ulong b_offset,
    global T* restrict out, ulong out_offset, ulong m, ulong n, ulong d, ulong depth) {
  local Point a_tile[BM], b_tile[BN];
  a += a_offset, b += b_offset, out += out_offset;
  const uint tiles_across = (n + BN - 1) / BN, self = get_local_id(0);
  const ulong top = (ulong)((uint)get_group_id(0) / tiles_across) * BM;
  const ulong left = (ulong)((uint)get_group_id(0) % tiles_across) * BN;
  const int row = self / LANES * TM, column = self % LANES;

  T squares[TM][TN] = {0};
  const ulong begin = get_group_id(1) * depth, end = min(begin + depth, d);
  for (ulong first = begin; first < end; first += PACKS * WIDTH) {
    // The loads start before the barrier, so they travel while slower warps still compute.
    Vector from_a[LOADS(BM)], from_b[LOADS(BN)];
    stage(from_a, LOADS(BM), a, m, d, top, first);
    stage(from_b, LOADS(BN), b, n, d, left, first);
    barrier(CLK_LOCAL_MEM_FENCE);
    store_staged(from_a, a_tile, BM);
    store_staged(from_b, b_tile, BN);
    barrier(CLK_LOCAL_MEM_FENCE);
    const int packs = min((d - first + WIDTH - 1) / WIDTH, (ulong)PACKS);
#pragma unroll 1
    for (int pack = 0; pack < packs; ++pack) {
      Pack of_b[TN];
#pragma unroll
      for (int j = 0; j < TN; ++j) of_b[j].all = b_tile[column + j * LANES].packs[pack];
#pragma unroll
      for (int i = 0; i < TM; ++i) {
        const Pack of_a = {a_tile[row + i].packs[pack]};
#pragma unroll
        for (int j = 0; j < TN; ++j) squares[i][j] = add_squares(squares[i][j], of_a, of_b[j]);
      }
    }
  }

  const int rows = min(m - top, (ulong)BM) - row, columns = min(n - left, (ulong)BN) - column;
  out += (get_group_id(1) * m + top + row) * n + left + column;
#pragma unroll
  for (int i = 0; i < TM; ++i, out += n) {
    if (i >= rows) break;
#pragma unroll
    for (int j = 0; j < TN; ++j) {
      const T distance = root_of(squares[i][j]);
      if (j * LANES < columns) out[j * LANES] = get_num_groups(1) == 1 ? distance : squares[i][j];
    }
  }
}

// From one point to `count` others, as in a search for its neighbours. No load can be reused, so
// `lanes` work-items read along each point, and then add their shares as `sum` does.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void pairwise_one_point(
    global const T* restrict point, ulong point_offset, global const T* restrict others,
    ulong others_offset, global T* restrict out, ulong out_offset, ulong count, ulong d,
    ulong depth, uint lanes) {
  enum { BATCH = 8 };
  local T shares[THREADS];
  point += point_offset, others += others_offset, out += out_offset;
  const uint self = get_local_id(0), lane = self % lanes;
  const ulong other = get_group_id(0) * (THREADS / lanes) + self / lanes;
  const ulong begin = get_group_id(1) * depth + lane;
  const int length = other < count ? min(depth, d - get_group_id(1) * depth) - lane : 0;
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
  for (uint step = lanes / 2; step > 0; step /= 2) {
    if (lane >= step && lane < 2 * step) shares[self] = squares;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) squares += shares[self + step];
  }
  if (lane == 0 && other < count)
    out[get_group_id(1) * count + other] = get_num_groups(1) == 1 ? root_of(squares) : squares;
}

kernel void pairwise_add_splits(global const T* squares, ulong squares_offset, global T* out,
                                ulong out_offset, ulong count, ulong splits) {
  squares += squares_offset, out += out_offset;
  const size_t index = get_global_id(0);
  if (index >= count) return;
  T total = 0;
#pragma unroll 8
  for (ulong split = 0; split < splits; ++split) total += squares[split * count + index];
  out[index] = root_of(total);
}

// For points that fit in one pack. Each distance is stored as soon as it is known, so there are no
// accumulators, and a compute unit holds three times the work-items to keep the stores flowing.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void pairwise_short_points(
    global const T* restrict a, ulong a_offset, global const T* restrict b, ulong b_offset,
    global T* restrict out, ulong out_offset, ulong m, ulong n, ulong d) {
  local Vector a_tile[BM], b_tile[BN];
  a += a_offset, b += b_offset, out += out_offset;
  const uint tiles_across = (n + BN - 1) / BN, self = get_local_id(0);
  const ulong top = (ulong)((uint)get_group_id(0) / tiles_across) * BM;
  const ulong left = (ulong)((uint)get_group_id(0) % tiles_across) * BN;
  const int row = self / LANES * TM, column = self % LANES;
  if (self < BM) a_tile[self] = load_coordinates(a, m, d, top + self, 0);
  if (self < BN) b_tile[self] = load_coordinates(b, n, d, left + self, 0);
  barrier(CLK_LOCAL_MEM_FENCE);

  Pack of_b[TN];
#pragma unroll
  for (int j = 0; j < TN; ++j) of_b[j].all = b_tile[column + j * LANES];
  const int rows = min(m - top, (ulong)BM) - row, columns = min(n - left, (ulong)BN) - column;
  out += (top + row) * n + left + column;
#pragma unroll 2
  for (int i = 0; i < min(rows, TM); ++i, out += n) {
    const Pack of_a = {a_tile[row + i]};
#pragma unroll
    for (int j = 0; j < TN; ++j) {
      const T distance = root_of(add_squares(0, of_a, of_b[j]));
      if (j * LANES < columns) out[j * LANES] = distance;
    }
  }
}
#endif
