// The tuned histogram.
//
// Each thread counts in bins of its own, which are added up at the end, so no cache line travels
// between cores. Vector code finds the bins of a block of values. What is left is one increment for
// each value, and the rate of those sets the speed. Few bins are counted in bit planes, without it.
#pragma once

#include <omp.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "kernels/openmp/histogram_binning.hpp"
#include "kernels/openmp/histogram_bit_planes.hpp"

namespace triptych::openmp {

/// The counters in one copy of the bins. Not a multiple of 4 KiB, or a CPU would take the copies of
/// a bin for the same address.
constexpr size_t copy_size = 1024 + 40;

/// A thread's own counters. An increment waits for the last one of the same counter, so where there
/// is room each bin has `COPIES` counters, which take turns.
template <size_t COPIES>
struct PrivateBins {
  std::int64_t* counters;

  void add(size_t bin, std::int64_t count) { counters[bin] += count; }

  void add_block(const BlockOfBins& bins) {
    for (size_t i = 0; i < bins.size(); i += 8) {
#pragma GCC unroll 8
      for (size_t turn = 0; turn < 8; ++turn) add(turn % COPIES * copy_size + bins[i + turn], 1);
    }
  }

  void finish() const {}
};

/// For bins too many to give to each thread: atomic additions to the shared counts. Threads would
/// fight over the bins that recur, so each keeps the counts of its latest bins to itself.
class SharedBins {
 public:
  explicit SharedBins(std::span<std::int64_t> counts) : counts_(counts) {}

  void add(size_t bin, std::int64_t count) {
    // Fibonacci hashing, because the bins in use are often evenly spaced.
    Entry& entry = latest_[static_cast<std::uint32_t>(bin * 0x9e3779b9U) >> (32 - entry_bits)];
    if (entry.bin != bin) {
      hand_over(entry);
      entry = {bin, 0};
      prefetch(counts_.data() + bin);
    }
    entry.count += count;
  }

  void add_block(const BlockOfBins& bins) {
    for (const std::int32_t bin : bins) add(bin, 1);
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
        copies_(bins < copy_size ? most_copies : 1),
        stride_(std::max(bins + 1, copies_ * copy_size) + gap) {}

  size_t scratch_size() const { return has_private_bins() ? threads_ * stride_ : 0; }

  void operator()(const T* in, std::int64_t* counts, std::int64_t* scratch) const {
    // No integer lies in a range such as 0.2 to 0.8.
    if (rule_.low > rule_.high) return std::fill(counts, counts + bins_, 0);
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
  static constexpr size_t block = binning_block, chunk = 32 * 1024;
  static constexpr size_t most_copies = 4;
  static constexpr size_t most_private_bytes = size_t{64} << 20;
  /// A page between two threads' counters, or one's prefetcher would take lines from the other.
  static constexpr size_t gap = 4096 / sizeof(std::int64_t);

  /// They must fit, and clearing and adding them must not outweigh the counting.
  bool has_private_bins() const {
    return threads_ * stride_ * sizeof(std::int64_t) <= most_private_bytes &&
           threads_ * bins_ <= 8 * n_;
  }

  void count_privately(const T* in, std::int64_t* counts, std::int64_t* scratch) const {
    std::int64_t* own = scratch + omp_get_thread_num() * stride_;
    std::fill_n(own, stride_ - gap, 0);
    count_share_into(in, own);
#pragma omp barrier
    const size_t team = omp_get_num_threads();
#pragma omp for nowait
    for (size_t bin = 0; bin < bins_; ++bin) {
      std::int64_t total = 0;
      for (size_t thread = 0; thread < team; ++thread) {
        for (size_t copy = 0; copy < copies_; ++copy)
          total += scratch[thread * stride_ + copy * copy_size + bin];
      }
      counts[bin] = total;
    }
  }

  void count_share_into(const T* in, std::int64_t* own) const {
#ifdef __x86_64__
    if (BitPlaneBins::suits(isa_, bins_)) return count_share(in, BitPlaneBins(own, bins_));
#endif
    if (copies_ == most_copies) return count_share(in, PrivateBins<most_copies>{own});
    count_share(in, PrivateBins<1>{own});
  }

  void count_in_shared_bins(const T* in, std::int64_t* counts) const {
#pragma omp for
    for (size_t bin = 0; bin < bins_; ++bin) counts[bin] = 0;
    count_share(in, SharedBins({counts, bins_}));
  }

  /// Counts this thread's share of the values. One that no bin covers goes to the extra bin
  /// `bins_`, which is never read.
  template <class Counters>
  void count_share(const T* in, Counters&& counters) const {
#pragma omp for schedule(guided) nowait
    for (size_t first = 0; first < n_; first += chunk) {
      const size_t end = std::min(first + chunk, n_);
      size_t i = first;
      with_isa(isa_, [&]<class Set>(Set) {
        with_binning<Set>(rule_, static_cast<std::int32_t>(bins_), [&](const auto& find) {
          for (; i + block <= end; i += block) count_block(in, i, find, counters);
        });
      });
      for (; i < end; ++i) counters.add(bin_or_extra(in[i]), 1);
    }
    counters.finish();
  }

  template <class Find, class Counters>
  void count_block(const T* in, size_t first, const Find& find, Counters& counters) const {
    // A block is read in one burst, so it is fetched a page ahead, and into the first level.
    const size_t ahead = std::min(first + 4096 / sizeof(T), n_ - block);
    for (size_t line = 0; line < block; line += cache_line / sizeof(T))
      __builtin_prefetch(in + ahead + line);
    if (are_all_equal(in + first)) return counters.add(bin_or_extra(in[first]), block);
    BlockOfBins bins;
    find(in + first, bins);
    counters.add_block(bins);
  }

  size_t bin_or_extra(T x) const { return rule_.covers(x) ? rule_.bin_of(x) : bins_; }

  static bool are_all_equal(const T* values) {
    if (values[0] != values[block - 1]) return false;
    int others = 0;
    for (size_t i = 0; i < block; ++i) others += values[i] != values[0];
    return others == 0;
  }

  Isa isa_;
  size_t n_;
  BinRule<T> rule_;
  size_t bins_, threads_, copies_;
  size_t stride_;  ///< from one thread's counters to the next's
};

}  // namespace triptych::openmp
