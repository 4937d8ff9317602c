// The tuned scan, which crosses memory once.
//
// Threads take chunks in order, small enough to stay in a core's cache between being summed and
// being scanned. A thread publishes each chunk's total, and finds a carry by looking back over the
// totals before it. It holds three chunks at a time:
//
//   current    is scanned, from the cache
//   summed     has its total published, a whole turn before other threads will ask for it
//   incoming   is fetched from memory during that scan, so reads overlap writes
//
// No thread ever waits: if a total is late, whoever needs it sums that chunk too. Totals are always
// added in the same order, so the result is the same for any number of threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "kernels/openmp/scan.hpp"

namespace triptych::openmp {

/// Scans a cache line's worth of elements in vector registers. Sums within the line are of so few
/// terms that `T` is precise enough. Only the addition to the carry depends on the line before, so
/// many lines are under way at once. Vectors go by reference: see sort_lanes.hpp.
template <class Set, class T>
class LineScanner {
 public:
  /// Returns the line's total.
  static T scan(const T* in, T* out, T carry, bool exclusive) {
    T total = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < cache_line / sizeof(T); i += width) {
      Vector sums = *reinterpret_cast<const UnalignedVector*>(in + i);
      kogge_stone<1>(sums);
      const T vector_total = sums[width - 1];
      if (exclusive) shift_up<1>(sums, LaneNumbers{});
      if (i > 0) sums += total;
      *reinterpret_cast<UnalignedVector*>(out + i) = sums + carry;
      total = i > 0 ? total + vector_total : vector_total;
    }
    return total;
  }

 private:
  using Vector [[gnu::vector_size(Set::vector_bytes)]] = T;
  using UnalignedVector [[gnu::vector_size(Set::vector_bytes), gnu::aligned(4), gnu::may_alias]] =
      T;
  static constexpr size_t width = Set::vector_bytes / sizeof(T);
  using LaneNumbers = std::make_index_sequence<width>;

  /// Each lane adds the lane 1 below it, then the lane 2 below, then 4, and so on.
  template <size_t DISTANCE>
  static void kogge_stone(Vector& v) {
    if constexpr (DISTANCE < width) {
      Vector below = v;
      shift_up<DISTANCE>(below, LaneNumbers{});
      v += below;
      kogge_stone<2 * DISTANCE>(v);
    }
  }

  /// Zeros move into the lowest lanes.
  template <size_t DISTANCE, size_t... LANE>
  static void shift_up(Vector& v, std::index_sequence<LANE...> /*lanes*/) {
#ifdef __clang__
    v = __builtin_shufflevector(Vector{}, v, (width + LANE - DISTANCE)...);
#else
    using Sources = decltype(v < v);
    v = __builtin_shuffle(Vector{}, v, Sources{(width + LANE - DISTANCE)...});
#endif
  }
};

template <class T>
class TunedScan {
 public:
  TunedScan(const Cpu& cpu, const T* in, T* out, size_t n, bool exclusive)
      : isa_(cpu.isa),
        in_(in, n),
        out_(out),
        exclusive_(exclusive),
        streaming_(2 * n * sizeof(T) > cpu.cache_bytes && starts_a_line(out)),
        totals_((n + chunk_size - 1) / chunk_size) {}

  void run() {
    const size_t chunks = totals_.size();
    const auto threads = static_cast<int>(std::clamp<size_t>(chunks / 4, 1, omp_get_max_threads()));
    std::atomic<size_t> next_chunk = 0;
#pragma omp parallel num_threads(threads)
    {
      Carry<T> carry = 0;
      size_t carried = 0;  // how many chunks' totals are in `carry`
      size_t current = next_chunk++;
      publish_total(current);
      size_t summed = next_chunk++;
      publish_total(summed);
      while (current < chunks) {
        for (; carried < current; ++carried) {
          if (!totals_[carried].is_published.load(std::memory_order_acquire))
            publish_total(carried);
          carry += totals_[carried].value.load(std::memory_order_relaxed);
        }
        const size_t incoming = next_chunk++;
        scan_chunk(current, carry, incoming < chunks ? incoming : current);
        publish_total(incoming);
        current = std::exchange(summed, incoming);
      }
    }
  }

 private:
  static constexpr size_t chunk_size = 64 * 1024 / sizeof(T);
  static constexpr size_t per_line = cache_line / sizeof(T);

  struct Total {
    std::atomic<Carry<T>> value;
    std::atomic<bool> is_published;
  };

  std::span<const T> elements_of(size_t chunk) const {
    return in_.subspan(chunk * chunk_size, std::min(chunk_size, in_.size() - chunk * chunk_size));
  }

  void publish_total(size_t chunk) {
    if (chunk + 1 >= totals_.size()) return;  // no chunk follows it
    const T* in = elements_of(chunk).data();
    with_isa(isa_, [&]<class Set>(Set) {
      constexpr size_t lanes = 8 * Set::vector_bytes / sizeof(Carry<T>);
      Carry<T> totals[lanes] = {};
      for (size_t i = 0; i < chunk_size; i += lanes) {
#pragma omp simd
        for (size_t lane = 0; lane < lanes; ++lane) totals[lane] += in[i + lane];
      }
      totals_[chunk].value.store(std::accumulate(totals, totals + lanes, Carry<T>{0}),
                                 std::memory_order_relaxed);
    });
    totals_[chunk].is_published.store(true, std::memory_order_release);
  }

  void scan_chunk(size_t chunk, Carry<T> carry_in, size_t chunk_to_fetch) const {
    with_isa(isa_, [=, this]<class Set>(Set) {
      const std::span<const T> in = elements_of(chunk), to_fetch = elements_of(chunk_to_fetch);
      T* out = out_ + chunk * chunk_size;
      const bool streaming = streaming_, exclusive = exclusive_;
      Carry<T> carry = carry_in;
      const auto scan_line = [&](size_t first, T* to) {
        carry += LineScanner<Set, T>::scan(&in[first], to, static_cast<T>(carry), exclusive);
      };
      size_t i = 0;
      for (; i + per_line <= in.size(); i += per_line) {
        if (i < to_fetch.size()) prefetch(&to_fetch[i]);
        if (streaming) {
          alignas(cache_line) T sums[per_line];
          scan_line(i, sums);
          Set::stream_line(out + i, sums);
        } else {
          scan_line(i, out + i);
        }
      }
      scan_serial(in.data() + i, out + i, in.size() - i, exclusive, carry);
      Set::end_streaming();
    });
  }

  Isa isa_;
  std::span<const T> in_;
  T* out_;
  bool exclusive_, streaming_;
  std::vector<Total> totals_;
};

template <class T>
void scan_tuned(const Cpu& cpu, const T* in, T* out, size_t n, bool exclusive) {
  TunedScan<T>(cpu, in, out, n, exclusive).run();
}

}  // namespace triptych::openmp
