// The tuned pairwise distances.
//
// The plain loop works on one pair at a time, and each addition waits for the one before. Here a
// block of b's points is packed coordinate by coordinate, so that a vector holds one coordinate of
// many points, and a tile of the output stays in registers, as in matmul_micro_kernel.hpp. With
// many coordinates the arithmetic units then set the speed; with few, square roots and stores do.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "kernels/openmp/pairwise.hpp"

namespace triptych::openmp {

template <class T>
class TunedPairwise {
 public:
  /// A tile is wide, and a distance is the same from either end. So if b has few points and a has
  /// more, the two change roles, and the output is written transposed.
  TunedPairwise(const Cpu& cpu, const T* a, const T* b, T* out, size_t m, size_t n, size_t d)
      : isa_(cpu.isa), a_(a), b_(b), out_(out), m_(m), n_(n), d_(d), row_stride_(n) {
    if (n < widest_tile / 4 && m > n) {
      std::swap(a_, b_);
      std::swap(m_, n_);
      std::swap(row_stride_, column_stride_);
    }
    streaming_ = m * n * sizeof(T) > cpu.cache_bytes && d <= most_depth && starts_a_line(out) &&
                 n * sizeof(T) % cache_line == 0;
    const size_t steps = m * n * (d + steps_for_a_root);
    threads_ = std::clamp<size_t>(steps / least_steps_for_a_thread, 1, omp_get_max_threads());
    choose_blocks();
    choose_splits();
  }

  size_t scratch_size() const {
    return threads_ * packed_size() + (splits_ > 1 ? splits_ * m_ * n_ : 0);
  }

  void operator()(T* scratch) const {
    if (splits_ > 1) return compute_by_splits(scratch);
    compute(scratch);
  }

 private:
  static constexpr size_t per_line = cache_line / sizeof(T);
  static constexpr size_t tile_vectors = 4, widest_tile = tile_vectors * per_line;
  static constexpr size_t most_depth = 256, most_packed_bytes = 128 * 1024;
  static constexpr size_t steps_for_a_root = 8, least_steps_for_a_thread = 256 * 1024;
  static constexpr size_t few_points = 8, few_pairs = 256, pair_lanes = per_line;
  static constexpr size_t least_rows = 64, most_rows = 1024;

  struct Range {
    size_t first, end;
    size_t size() const { return end - first; }
  };

  static size_t ceil_div(size_t count, size_t step) { return (count + step - 1) / step; }
  size_t packed_size() const { return block_columns_ * std::min(d_, most_depth); }

  /// A packed block fits in the cache, and there are several blocks for each thread.
  void choose_blocks() {
    const size_t wanted = 4 * threads_;
    const size_t panel_bytes = widest_tile * std::min(d_, most_depth) * sizeof(T);
    const size_t least_across = ceil_div(wanted, ceil_div(m_, least_rows));
    const size_t panels = ceil_div(n_, widest_tile);
    block_columns_ =
        widest_tile * std::min(most_packed_bytes / panel_bytes, ceil_div(panels, least_across));
    const size_t down = ceil_div(wanted, ceil_div(n_, block_columns_));
    block_rows_ = std::min(least_rows * ceil_div(m_, down * least_rows), most_rows);
  }

  /// If the blocks are too few to go round, the coordinates are shared out, as in split-K. A few
  /// points' split fits in the cache. No split is short, or adding them up would outweigh the rest.
  void choose_splits() {
    constexpr size_t least_depth = 2048, cached_bytes = 256 * 1024;
    if (ceil_div(m_, block_rows_) * ceil_div(n_, block_columns_) >= 2 * threads_) return;
    const size_t depth = std::max(least_depth, cached_bytes / sizeof(T) / (m_ + n_));
    splits_ = std::max<size_t>(d_ / depth, 1);
  }

  void compute_by_splits(T* scratch) const {
    T* const squares = scratch + threads_ * packed_size();
    const size_t count = m_ * n_;
#pragma omp parallel num_threads(static_cast <int>(threads_))
    {
      TunedPairwise part = *this;
      part.threads_ = 1;
      part.takes_roots_ = false;
#pragma omp for schedule(guided)
      for (size_t split = 0; split < splits_; ++split) {
        part.split_ = {d_ * split / splits_, d_ * (split + 1) / splits_};
        part.out_ = squares + split * count;
        part.compute(scratch + omp_get_thread_num() * packed_size());
      }
#pragma omp for
      for (size_t i = 0; i < count; ++i) {
        double total = 0;
        for (size_t split = 0; split < splits_; ++split) total += squares[split * count + i];
        out_[i] = static_cast<T>(std::sqrt(total));
      }
    }
  }

  void compute(T* scratch) const {
    // Packing pays only if several points use what was packed, or if a point cannot fill a vector.
    const bool has_few = std::min(m_, n_) < few_points || m_ * n_ <= few_pairs;
    if (has_few && d_ >= pair_lanes) return compute_pair_by_pair();
#pragma omp parallel for collapse(2) schedule(dynamic) num_threads(static_cast <int>(threads_))
    for (size_t top = 0; top < m_; top += block_rows_) {
      for (size_t left = 0; left < n_; left += block_columns_) {
        T* packed = scratch + omp_get_thread_num() * packed_size();
        const Range rows{top, std::min(top + block_rows_, m_)};
        const Range columns{left, std::min(left + block_columns_, n_)};
        for (size_t k = split_.first; k < split_.end; k += most_depth) {
          const Range coordinates{k, std::min(k + most_depth, split_.end)};
          with_isa(isa_,
                   [&]<class Set>(Set) { compute_block<Set>(rows, columns, coordinates, packed); });
        }
      }
    }
  }

  template <class Set>
  void compute_block(Range rows, Range columns, Range coordinates, T* packed) const {
    // The tile takes half of the vector registers, of which AVX-512 has 32 and the others 16.
    constexpr size_t tile_rows = Set::vector_bytes == 64 ? 4 : 2;
    pack<tile_vectors * Set::vector_bytes / sizeof(T)>(columns, coordinates, packed);
    size_t top = rows.first;
    for (; top + tile_rows <= rows.end; top += tile_rows)
      compute_rows<Set, tile_rows>(top, columns, coordinates, packed);
    for (; top < rows.end; ++top) compute_rows<Set, 1>(top, columns, coordinates, packed);
    Set::end_streaming();
  }

  /// Makes a panel of each WIDTH points: all their first coordinates, then all their second, and so
  /// on. The last point is repeated to fill the last panel.
  template <size_t WIDTH>
  void pack(Range columns, Range coordinates, T* __restrict packed) const {
    constexpr size_t together = 8;  // or a loop over three coordinates would be mostly overhead
    const size_t depth = coordinates.size();
    for (size_t left = columns.first; left < columns.end; left += WIDTH, packed += WIDTH * depth) {
      for (size_t x = 0; x < WIDTH; x += together) {
        const T* points[together];
        for (size_t i = 0; i < together; ++i)
          points[i] = b_ + std::min(left + x + i, columns.end - 1) * d_ + coordinates.first;
        prefetch_ahead(b_, points[0] - b_, n_ * d_);
        for (size_t k = 0; k < depth; ++k) {
#pragma GCC unroll 8
          for (size_t i = 0; i < together; ++i) packed[k * WIDTH + x + i] = points[i][k];
        }
      }
    }
  }

  template <class Set, size_t ROWS>
  void compute_rows(size_t top, Range columns, Range coordinates, const T* panel) const {
    using Vector [[gnu::vector_size(Set::vector_bytes)]] = T;
    constexpr size_t lanes = Set::vector_bytes / sizeof(T), width = tile_vectors * lanes;
    const T* points = a_ + top * d_ + coordinates.first;
    for (size_t left = columns.first; left < columns.end; left += width) {
      Vector totals[ROWS][tile_vectors] = {};
      for (size_t k = 0; k < coordinates.size(); ++k, panel += width) {
#pragma GCC unroll 4
        for (size_t v = 0; v < tile_vectors; ++v) {
          Vector others;
          std::memcpy(&others, panel + v * lanes, sizeof others);
#pragma GCC unroll 4
          for (size_t y = 0; y < ROWS; ++y) {
            const Vector difference = others - points[y * d_ + k];
            totals[y][v] += difference * difference;
          }
        }
      }
      alignas(cache_line) T sums[ROWS][width];
#pragma GCC unroll 16
      for (size_t i = 0; i < ROWS * tile_vectors; ++i) {
        const Vector total = totals[i / tile_vectors][i % tile_vectors];
        std::memcpy(&sums[i / tile_vectors][i % tile_vectors * lanes], &total, sizeof total);
      }
      for (size_t y = 0; y < ROWS; ++y) {
        T* out = out_ + (top + y) * row_stride_ + left * column_stride_;
        write<Set, width>(sums[y], out, std::min(width, columns.end - left), coordinates);
      }
    }
  }

  /// Writes the first `count` results of a tile's row. Until the last coordinates are in, the
  /// output holds the sums of squares so far.
  template <class Set, size_t WIDTH>
  void write(T* sums, T* out, size_t count, Range coordinates) const {
    if (coordinates.first > split_.first) {
      for (size_t x = 0; x < count; ++x) sums[x] += out[x * column_stride_];
    }
    if (coordinates.end == d_ && takes_roots_) {
#pragma omp simd
      for (size_t x = 0; x < WIDTH; ++x) sums[x] = std::sqrt(sums[x]);
    }
    if (count < WIDTH || column_stride_ != 1) {
      for (size_t x = 0; x < count; ++x) out[x * column_stride_] = sums[x];
    } else if (streaming_) {
      for (size_t x = 0; x < WIDTH; x += per_line) Set::stream_line(out + x, sums + x);
    } else {
      for (size_t x = 0; x < WIDTH; x += per_line) prefetch_ahead(out_, out + x - out_, m_ * n_);
#pragma omp simd
      for (size_t x = 0; x < WIDTH; ++x) out[x] = sums[x];
    }
  }

  /// The vectors run along the coordinates. The few points stay in the cache as the many pass by.
  void compute_pair_by_pair() const {
    const size_t group = std::max<size_t>(16 * 1024 / split_.size(), 1);
#pragma omp parallel for collapse(2) schedule(guided) num_threads(static_cast <int>(threads_))
    for (size_t left = 0; left < n_; left += group) {
      for (size_t top = 0; top < m_; top += group) {
        with_isa(isa_, [&](auto) {
          for (size_t j = left; j < std::min(left + group, n_); ++j) {
            for (size_t i = top; i < std::min(top + group, m_); ++i)
              out_[i * row_stride_ + j * column_stride_] = distance(a_ + i * d_, b_ + j * d_);
          }
        });
      }
    }
  }

  /// Stretches are added as doubles, so that rounding does not grow with d.
  T distance(const T* p, const T* q) const {
    constexpr size_t stretch = 64 * pair_lanes;
    const size_t rest = split_.size() % pair_lanes, whole = split_.end - rest;
    double total = squared_distance(p + whole, q + whole, rest);
    for (size_t first = split_.first; first < whole; first += stretch) {
      const size_t end = std::min(first + stretch, whole);
      T totals[pair_lanes] = {};
      for (size_t k = first; k < end; k += pair_lanes) {
        prefetch_ahead(b_, q + k - b_, n_ * d_);
#pragma omp simd
        for (size_t lane = 0; lane < pair_lanes; ++lane) {
          const T difference = p[k + lane] - q[k + lane];
          totals[lane] += difference * difference;
        }
      }
#pragma GCC unroll 4
      for (size_t half = pair_lanes / 2; half > 0; half /= 2) {
#pragma omp simd
        for (size_t lane = 0; lane < half; ++lane) totals[lane] += totals[lane + half];
      }
      total += totals[0];
    }
    return static_cast<T>(takes_roots_ ? std::sqrt(total) : total);
  }

  Isa isa_;
  const T *a_, *b_;
  T* out_;
  size_t m_, n_, d_;
  size_t row_stride_, column_stride_ = 1;
  Range split_{0, d_};  ///< the coordinates that `compute` covers
  size_t threads_ = 1, block_rows_ = 0, block_columns_ = 0, splits_ = 1;
  bool streaming_ = false, takes_roots_ = true;
};

}  // namespace triptych::openmp
