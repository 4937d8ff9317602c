// The tuned sort: a sample sort, which crosses memory twice.
//
// Quicksort's first partitions leave one core to read the whole array. Here its first pivots, the
// splitters, are all chosen at once, from a sample. They divide the keys into buckets.
//
//   1. Each tile of the input is partitioned by all the splitters, in a core's cache.
//   2. Each bucket is gathered from all the tiles into its place, and sorted there by quicksort.
//
// Tiles are independent, and so are buckets, so every core has work in both steps.
#pragma once

#include <omp.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "kernels/openmp/sort_census.hpp"
#include "kernels/openmp/sort_quick.hpp"

namespace triptych::openmp {

template <class T>
class SampleSort {
 public:
  SampleSort(const Cpu& cpu, const T* in, size_t n)
      : isa_(cpu.isa),
        in_(in, n),
        threads_(std::clamp<size_t>(n / (2 * least_tile), 1, omp_get_max_threads())),
        tile_(std::clamp(n / (4 * threads_), least_tile, most_tile_bytes / sizeof(T))),
        censuses_((n + tile_ - 1) / tile_) {}

  /// `spare` is as long as the input. It may be the input, if that has no zeros and no NaNs.
  void operator()(T* out, T* spare) {
    if (threads_ == 1 && in_.size() * sizeof(T) <= most_tile_bytes) {
      for (size_t tile = 0; tile < tiles(); ++tile) copy_tile(tile, out);
      quicksort({out, in_.size()});
    } else {
      sort_by_buckets(out, spare);
    }
    restore_zeros_and_nans(in_, out, tile_, censuses_);
  }

 private:
  static constexpr size_t least_tile = 4096, most_tile_bytes = 512 * 1024;
  /// With more, a tile's piece of a bucket would be too short to copy quickly.
  static constexpr size_t most_buckets = 512;
  static constexpr size_t samples_per_bucket = 16;

  size_t tiles() const { return censuses_.size(); }
  size_t buckets() const { return splitters_.size() + 1; }

  /// Where a bucket starts within a tile. The one after the last starts at the tile's end.
  std::uint32_t& offset(size_t tile, size_t bucket) {
    return offsets_[tile * (buckets() + 1) + bucket];
  }

  void sort_by_buckets(T* out, T* spare) {
    choose_splitters();
    offsets_.resize(tiles() * (buckets() + 1));
    std::vector<size_t> starts(buckets() + 1);
#pragma omp parallel num_threads(static_cast <int>(threads_))
    {
#pragma omp for schedule(dynamic)
      for (size_t tile = 0; tile < tiles(); ++tile) {
        offset(tile, buckets()) = static_cast<std::uint32_t>(copy_tile(tile, spare));
        partition_tile(spare + tile * tile_, &offset(tile, 0), 0, buckets());
      }
#pragma omp for
      for (size_t bucket = 1; bucket <= buckets(); ++bucket) {
        size_t start = 0;
        for (size_t tile = 0; tile < tiles(); ++tile) start += offset(tile, bucket);
        starts[bucket] = start;
      }
#pragma omp for schedule(dynamic) nowait
      for (size_t bucket = 0; bucket < buckets(); ++bucket) {
        if (holds_one_value(bucket)) continue;
        gather(bucket, spare, out + starts[bucket]);
        quicksort({out + starts[bucket], out + starts[bucket + 1]});
      }
      // Such a bucket can be most of the array, so all threads share it.
      for (size_t bucket = 0; bucket < buckets(); ++bucket) {
        if (!holds_one_value(bucket)) continue;
        const T value = splitters_[bucket - 1];
#pragma omp for nowait
        for (size_t i = starts[bucket]; i < starts[bucket + 1]; ++i) out[i] = value;
      }
    }
  }

  /// A key that fills half a bucket or more gets one to itself, which needs no sorting.
  void choose_splitters() {
    const size_t wanted = std::min(tiles(), std::max(most_buckets, 4 * threads_));
    std::vector<T> sample(wanted * samples_per_bucket);
    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): it only breaks patterns
    const size_t stretch = in_.size() / sample.size();
    for (size_t i = 0; i < sample.size(); ++i) sample[i] = in_[i * stretch + random() % stretch];
    copy_without_nans<T>(sample, sample.data());
    quicksort(sample);
    for (size_t i = samples_per_bucket; i < sample.size(); i += samples_per_bucket) {
      const T key = sample[i];
      if (!splitters_.empty() && key < splitters_.back()) continue;
      if (splitters_.empty() || key > splitters_.back()) splitters_.push_back(key);
      const bool is_common = std::ranges::equal_range(sample, key).size() >= samples_per_bucket / 2;
      if (is_common && key < greatest<T>) splitters_.push_back(successor(key));
    }
  }

  /// Bucket i has the keys from splitter i - 1 up to, but without, splitter i.
  bool holds_one_value(size_t bucket) const {
    if (bucket == 0) return false;
    const T least = splitters_[bucket - 1];
    return least == greatest<T> ||
           (bucket < splitters_.size() && splitters_[bucket] == successor(least));
  }

  /// Returns the tile's size.
  size_t copy_tile(size_t tile, T* array) {
    const size_t first = tile * tile_, size = std::min(tile_, in_.size() - first);
    with_isa(isa_, [&](auto) {
      censuses_[tile] = copy_without_nans(in_.subspan(first, size), array + first);
    });
    return size;
  }

  /// Finds the offsets of the buckets between `first` and `end`, given those two.
  void partition_tile(T* tile, std::uint32_t* offsets, size_t first, size_t end) const {
    if (end - first < 2) return;
    const size_t middle = std::midpoint(first, end);
    const std::span<T> keys(tile + offsets[first], tile + offsets[end]);
    size_t below = 0;
    for_isa(isa_, [&]<class Set>(Set) {
      below = Quicksort<Set, T>::partition(keys, splitters_[middle - 1]);
    });
    offsets[middle] = offsets[first] + static_cast<std::uint32_t>(below);
    partition_tile(tile, offsets, first, middle);
    partition_tile(tile, offsets, middle, end);
  }

  void gather(size_t bucket, const T* partitioned, T* out) {
    for (size_t tile = 0; tile < tiles(); ++tile, partitioned += tile_) {
      out = std::copy(partitioned + offset(tile, bucket), partitioned + offset(tile, bucket + 1),
                      out);
    }
  }

  void quicksort(std::span<T> keys) const {
    for_isa(isa_, [&]<class Set>(Set) { Quicksort<Set, T>::sort(keys); });
  }

  Isa isa_;
  std::span<const T> in_;
  size_t threads_, tile_;
  std::vector<Census> censuses_;
  std::vector<T> splitters_;
  std::vector<std::uint32_t> offsets_;
};

template <class T>
void sort_tuned(const Cpu& cpu, const T* in, T* out, T* spare, size_t n) {
  SampleSort<T>(cpu, in, n)(out, spare);
}

}  // namespace triptych::openmp
