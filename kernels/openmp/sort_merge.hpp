// The merge sort in vector registers.
//
// The GPU's plan, with the cache as shared memory: sort tiles, then merge several runs a pass, one
// tile of the output at a time. Every core has work to the end, and no merge branches on the data.
#pragma once

#include <omp.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "kernels/openmp/sort_census.hpp"
#include "kernels/openmp/sort_network.hpp"

namespace triptych::openmp {

template <class T>
class MergeSort {
 public:
  MergeSort(const Cpu& cpu, size_t n)
      : isa_(cpu.isa),
        n_(n),
        tile_(std::clamp<size_t>(std::bit_floor(n / (4 * omp_get_max_threads())), 4096,
                                 most_tile_bytes / sizeof(T))),
        tiles_((n + tile_ - 1) / tile_),
        threads_(static_cast<int>(std::min<size_t>(omp_get_max_threads(), tiles_))) {}

  /// Two tiles for each thread, and a spare array.
  size_t scratch_size() const { return 2 * tile_ * threads_ + n_; }

  void operator()(const T* in, T* out, T* scratch) const {
    std::vector<Census> censuses(tiles_);
#pragma omp parallel num_threads(threads_)
    {
      T* own = scratch + 2 * tile_ * omp_get_thread_num();
      size_t levels = std::bit_width(tiles_ - 1);
      size_t passes = (levels + most_levels - 1) / most_levels;
      T *from = out, *to = scratch + 2 * tile_ * threads_;
      if (passes % 2 == 1) std::swap(from, to);
#pragma omp for schedule(dynamic)
      for (size_t first = 0; first < n_; first += tile_) {
        censuses[first / tile_] = sort_tile(tile_at(in, first), from + first, own);
      }
      for (size_t run = tile_; passes > 0; --passes) {
        const size_t levels_now = (levels + passes - 1) / passes, ways = size_t{1} << levels_now;
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < n_; first += tile_) {
          merge_tile(from, to, first, run, ways, own);
        }
        std::swap(from, to);
        run *= ways;
        levels -= levels_now;
      }
    }
    restore_zeros_and_nans(Run{in, n_}, out, tile_, censuses);
  }

 private:
  static constexpr size_t most_tile_bytes = 512 * 1024;
  static constexpr size_t most_levels = 3, most_ways = 1 << most_levels;
  using Run = std::span<const T>;
  using Runs = std::array<Run, most_ways>;

  Run tile_at(const T* array, size_t first) const {
    return {array + first, std::min(tile_, n_ - first)};
  }

  Census sort_tile(Run in, T* out, T* own) const {
    Census census;
    size_t run = 0;
    with_isa(isa_, [&]<class Set>(Set) {
      census = copy_without_nans(in, own);
      run = Network<Set, T>::batch;
      const size_t padded_size = (in.size() + run - 1) / run * run;
      std::fill(own + in.size(), own + padded_size, greatest<T>);
      Network<Set, T>::sort_batches(own, padded_size);
    });
    T *from = own, *to = own + tile_;
    for (; 2 * run < in.size(); run *= 2, std::swap(from, to)) {
      merge_neighbours({from, in.size()}, run, to);
    }
    merge_neighbours({from, in.size()}, run, out);
    return census;
  }

  void merge_neighbours(Run runs, size_t run, T* out) const {
    for (size_t first = 0; first < runs.size(); first += 2 * run) {
      const size_t middle = std::min(first + run, runs.size());
      merge(runs.subspan(first, middle - first),
            runs.subspan(middle, std::min(run, runs.size() - middle)), out + first);
    }
  }

  void merge(Run a, Run b, T* out) const {
    with_isa(isa_, [=]<class Set>(Set) { Network<Set, T>::merge(a, b, out); });
  }

  /// Takes the least `count` elements off the fronts of the runs, and returns those pieces. It
  /// looks `step` elements ahead in every run. Where it sees the least, those elements are all
  /// among the wanted ones, because fewer than `ways * step` others can precede them.
  static Runs split_off(Runs& runs, size_t ways, size_t count) {
    const Runs whole = runs;
    while (count > 0) {
      const size_t step = std::max<size_t>(count / ways, 1);
      Run* chosen = nullptr;
      for (Run& run : std::span(runs).first(ways)) {
        if (step <= run.size() && (!chosen || run[step - 1] < (*chosen)[step - 1])) chosen = &run;
      }
      *chosen = chosen->subspan(step);
      count -= step;
    }
    Runs pieces;
    for (size_t way = 0; way < ways; ++way) {
      pieces[way] = whole[way].first(whole[way].size() - runs[way].size());
    }
    return pieces;
  }

  /// Makes the tile of `out` that starts at `first`, from its group of `ways` runs of `in`.
  void merge_tile(const T* in, T* out, size_t first, size_t run, size_t ways, T* own) const {
    const size_t start = first - first % (ways * run);
    Runs runs;
    for (size_t way = 0; way < ways && start + way * run < n_; ++way) {
      runs[way] = {in + start + way * run, std::min(run, n_ - start - way * run)};
    }
    split_off(runs, ways, first - start);
    Runs pieces = split_off(runs, ways, std::min(tile_, n_ - first));
    for (size_t level = 0; ways > 1; ways /= 2, ++level) {
      T* to = ways == 2 ? out + first : own + level % 2 * tile_;
      for (size_t pair = 0; pair < ways / 2; ++pair) {
        const Run a = pieces[2 * pair], b = pieces[2 * pair + 1];
        merge(a, b, to);
        pieces[pair] = {to, a.size() + b.size()};
        to += pieces[pair].size();
      }
    }
  }

  Isa isa_;
  size_t n_, tile_, tiles_;
  int threads_;
};

}  // namespace triptych::openmp
