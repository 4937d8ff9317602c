// The tuned histogram.
//
// Each thread counts in bins of its own, which are added up at the end, so no cache line travels
// between cores. Vector code finds the bins of a block of values, with no branch on any of them.
// What is left is one increment for each value, and the rate of those sets the speed.
#pragma once

#include <omp.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "kernels/openmp/histogram.hpp"

namespace triptych::openmp {

/// A thread's own counters. An increment waits for the last one of the same counter, so where there
/// is room each bin has `COPIES` counters, which take turns.
template <size_t COPIES>
struct PrivateBins {
  std::int64_t* counters;

  void add(size_t bin, std::int64_t count, size_t turn = 0) {
    counters[bin * COPIES + turn % COPIES] += count;
  }
};

/// For bins too many to give to each thread: atomic additions to the shared counts. Threads would
/// fight over the bins that recur, so each keeps the counts of its latest bins to itself.
class SharedBins {
 public:
  explicit SharedBins(std::span<std::int64_t> counts) : counts_(counts) {}

  void add(size_t bin, std::int64_t count, size_t /*turn*/ = 0) {
    // Fibonacci hashing, because the bins in use are often evenly spaced.
    Entry& entry = latest_[static_cast<std::uint32_t>(bin * 0x9e3779b9U) >> (32 - entry_bits)];
    if (entry.bin != bin) {
      hand_over(entry);
      entry = {bin, 0};
      prefetch(counts_.data() + bin);
    }
    entry.count += count;
  }

  void finish() const {
    for (const Entry& entry : latest_) hand_over(entry);
  }

 private:
  static constexpr int entry_bits = 10;
  struct Entry {
    size_t bin = 0;
    std::int64_t count = 0;
  };

  void hand_over(const Entry& entry) const {
    if (entry.count == 0 || entry.bin == counts_.size()) return;
#pragma omp atomic
    counts_[entry.bin] += entry.count;
  }

  std::span<std::int64_t> counts_;
  std::array<Entry, size_t{1} << entry_bits> latest_{};
};

template <class T>
class TunedHistogram {
 public:
  TunedHistogram(const Cpu& cpu, size_t n, const BinRule<T>& rule, size_t bins)
      : isa_(cpu.isa),
        n_(n),
        rule_(rule),
        bins_(bins),
        threads_(std::clamp<size_t>(n / chunk, 1, omp_get_max_threads())),
        copies_(bins <= most_bins_with_copies ? most_copies : 1),
        stride_((bins + 1) * copies_ + gap) {}

  size_t scratch_size() const { return has_private_bins() ? threads_ * stride_ : 0; }

  void operator()(const T* in, std::int64_t* counts, std::int64_t* scratch) const {
#pragma omp parallel num_threads(static_cast <int>(threads_))
    {
      if (has_private_bins()) {
        count_privately(in, counts, scratch);
      } else {
        count_in_shared_bins(in, counts);
      }
    }
  }

 private:
  static constexpr size_t block = 128, chunk = 32 * 1024;
  static constexpr size_t most_copies = 4, most_bins_with_copies = 1024;
  static constexpr size_t most_private_bytes = size_t{64} << 20;
  /// A page between two threads' counters, or one's prefetcher would take lines from the other.
  static constexpr size_t gap = 4096 / sizeof(std::int64_t);
  using Real = typename BinRule<T>::Real;

  /// They must fit, and clearing and adding them must not outweigh the counting.
  bool has_private_bins() const {
    return threads_ * stride_ * sizeof(std::int64_t) <= most_private_bytes &&
           threads_ * bins_ <= 8 * n_;
  }

  void count_privately(const T* in, std::int64_t* counts, std::int64_t* scratch) const {
    std::int64_t* own = scratch + omp_get_thread_num() * stride_;
    std::fill_n(own, stride_ - gap, 0);
    if (copies_ == most_copies) {
      PrivateBins<most_copies> counters{own};
      count_share(in, counters);
    } else {
      PrivateBins<1> counters{own};
      count_share(in, counters);
    }
    const size_t team = omp_get_num_threads();
#pragma omp for nowait
    for (size_t bin = 0; bin < bins_; ++bin) {
      std::int64_t total = 0;
      for (size_t thread = 0; thread < team; ++thread) {
        for (size_t copy = 0; copy < copies_; ++copy)
          total += scratch[thread * stride_ + bin * copies_ + copy];
      }
      counts[bin] = total;
    }
  }

  void count_in_shared_bins(const T* in, std::int64_t* counts) const {
#pragma omp for
    for (size_t bin = 0; bin < bins_; ++bin) counts[bin] = 0;
    SharedBins counters({counts, bins_});
    count_share(in, counters);
    counters.finish();
  }

  /// Counts this thread's share of the values. One that no bin covers goes to the extra bin
  /// `bins_`, which is never read.
  template <class Counters>
  void count_share(const T* in, Counters& counters) const {
#pragma omp for schedule(guided)
    for (size_t first = 0; first < n_; first += chunk) {
      const size_t end = std::min(first + chunk, n_);
      size_t i = first;
      for (; i + block <= end; i += block) {
        for (size_t line = 0; line < block; line += cache_line / sizeof(T))
          prefetch_ahead(in, i + line, n_);
        if (are_all_equal(in + i)) {
          counters.add(bin_or_extra(in[i]), block);
          continue;
        }
        alignas(cache_line) std::int32_t found[block];
        find_bins(in + i, found);
#pragma GCC unroll 8
        for (size_t j = 0; j < block; ++j) counters.add(found[j], 1, j);
      }
      for (; i < end; ++i) counters.add(bin_or_extra(in[i]), 1);
    }
  }

  size_t bin_or_extra(T x) const { return rule_.covers(x) ? rule_.bin_of(x) : bins_; }

  bool are_all_equal(const T* values) const {
    if (values[0] != values[block - 1]) return false;
    int others = 0;
    with_isa(isa_, [&](auto) {
      for (size_t i = 0; i < block; ++i) others += values[i] != values[0];
    });
    return others == 0;
  }

  void find_bins(const T* values, std::int32_t* found) const {
    with_isa(isa_, [=, this](auto) {
      const BinRule<T> rule = rule_;
      const auto extra = static_cast<std::int32_t>(bins_);
      std::int32_t doubts = 0;
#pragma omp simd reduction(| : doubts)
      for (size_t i = 0; i < block; ++i) {
        const T x = values[i];
        const T raised = x > rule.low ? x : rule.low;
        const T within = raised < rule.high ? raised : rule.high;
        const Real position = rule.position_of(within);
        const std::int32_t guess = rule.guess_at(position);
        const std::int32_t covered = -((x >= rule.low) & (x <= rule.high));
        found[i] = (guess & covered) | (extra & ~covered);
        doubts |= covered & -!rule.trusts(position, guess);
      }
      if (doubts == 0) return;
      for (size_t i = 0; i < block; ++i) {
        if (found[i] != extra) found[i] = rule.bin_of(values[i]);
      }
    });
  }

  Isa isa_;
  size_t n_;
  BinRule<T> rule_;
  size_t bins_, threads_, copies_;
  size_t stride_;  ///< from one thread's counters to the next's
};

}  // namespace triptych::openmp
