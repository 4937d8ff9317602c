// Quicksort in vector registers, on one core.
//
// A level of merging runs every element through a whole network. A level of partitioning needs one
// comparison and a shuffle or three, and no branch on the data either. It is not stable and takes
// no NaNs: sort_census.hpp makes up for both.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <type_traits>

#include "kernels/openmp/sort_network.hpp"

namespace triptych::openmp {

/// The next value above `x`, which must not be the greatest.
template <class T>
T successor(T x) {
  if constexpr (std::is_integral_v<T>) {
    return x + 1;
  } else {
    return std::nextafter(x, greatest<T>);
  }
}

template <class Set, class T>
class Quicksort {
  using L = Lanes<Set, T>;
  using Vector = typename L::Vector;
  using Keys = std::span<T>;

 public:
  static void sort(Keys keys) {
    if (keys.size() >= leaf) return sort_part(keys, keys, 2 * std::bit_width(keys.size()));
    if (keys.size() <= 8) return std::sort(keys.begin(), keys.end());  // not worth a network
    T padded[leaf];
    std::fill(std::ranges::copy(keys, padded).out, padded + leaf, greatest<T>);
    sort_leaf({padded, keys.size()}, padded);
    std::copy_n(padded, keys.size(), keys.data());
  }

  /// Moves the keys below `pivot` to the front, and returns how many they are.
  static size_t partition(Keys keys, T pivot) {
    size_t below = 0;
    Set::run([&](Set) {
      below = keys.size() < 2 * step ? partition_few(keys, pivot) : partition_many(keys, pivot);
    });
    return below;
  }

 private:
  static constexpr size_t step_vectors = 8, step = step_vectors * L::width;
  static constexpr size_t leaf_vectors = 16, leaf = leaf_vectors * L::width;

  static void sort_part(Keys part, Keys whole, size_t levels_left) {
    for (; part.size() > leaf; --levels_left) {
      if (levels_left == 0) return std::sort(part.begin(), part.end());  // too many bad pivots
      const T pivot = choose_pivot(part);
      size_t below = partition(part, pivot);
      if (below > 0) {
        sort_part(part.first(below), whole, levels_left - 1);
      } else {
        // The pivot is the least key, so its equals are in place once they are at the front.
        below = pivot == greatest<T> ? part.size() : partition(part, successor(pivot));
      }
      part = part.subspan(below);
    }
    if (part.size() > 1) sort_leaf(part, whole);
  }

  /// The median of three medians of three.
  static T choose_pivot(Keys keys) {
    const auto median = [](T x, T y, T z) {
      return std::max(std::min(x, y), std::min(std::max(x, y), z));
    };
    const size_t gap = keys.size() / 9;
    const auto median_from = [&](size_t i) {
      return median(keys[i * gap], keys[(i + 1) * gap], keys[(i + 2) * gap]);
    };
    return median(median_from(0), median_from(3), median_from(6));
  }

  /// A network has a fixed size, so it takes in some of the part's neighbours. That does no harm:
  /// the parts are in order among themselves, so sorting leaves every key in its own.
  static void sort_leaf(Keys part, Keys whole) {
    T* first = std::min(part.data(), whole.data() + whole.size() - leaf);
    Set::run([=](Set) { Network<Set, T>::template sort_matrix<leaf_vectors>(first); });
  }

  /// Keys below the pivot are written up from `low`, and the others down from `high`. Each key goes
  /// to both ends, and is later overwritten at the wrong one.
  struct Ends {
    T pivot;
    T *low, *high;

    void put(T key) {
      *low = high[-1] = key;
      const size_t below = key < pivot;
      low += below;
      high -= 1 - below;
    }
    void put(Vector& keys) {
      if constexpr (std::is_same_v<Set, Portable>) {
        for (size_t lane = 0; lane < L::width; ++lane) put(keys[lane]);
      } else {
        const size_t below = L::partition(keys, pivot);
        std::memcpy(low, &keys, sizeof keys);
        std::memcpy(high - L::width, &keys, sizeof keys);
        low += below;
        high -= L::width - below;
      }
    }
    /// Fills the gap that is left between the ends. The odd keys go first, so that the two copies
    /// of a vector never overlap in part.
    void put_last(const T* keys) {
      for (size_t odd = (high - low) % L::width; odd > 0; --odd) put(*keys++);
      for (; low != high; keys += L::width) {
        Vector v;
        std::memcpy(&v, keys, sizeof v);
        put(v);
      }
    }
  };

  static size_t partition_few(Keys keys, T pivot) {
    T held[2 * step];
    std::ranges::copy(keys, held);
    Ends ends{pivot, keys.data(), keys.data() + keys.size()};
    ends.put_last(held);
    return ends.low - keys.data();
  }

  /// Some keys from each end are held aside, to make room for writing. Each step then reads from
  /// the end that has less room, so both have enough for whatever it finds.
  static size_t partition_many(Keys keys, T pivot) {
    Ends ends{pivot, keys.data(), keys.data() + keys.size()};
    const T *unread = ends.low + step + keys.size() % step, *unread_end = ends.high - step;
    T held[3 * step];
    std::memcpy(held, unread_end, step * sizeof(T));
    std::memcpy(held + step, ends.low, 2 * step * sizeof(T));
    while (unread != unread_end) {
      const T* from = unread;
      if (unread - ends.low <= ends.high - unread_end) {
        unread += step;
      } else {
        from = unread_end -= step;
      }
      Vector v[step_vectors];
#pragma GCC unroll 8
      for (size_t i = 0; i < step_vectors; ++i)
        std::memcpy(&v[i], from + i * L::width, sizeof(Vector));
#pragma GCC unroll 8
      for (size_t i = 0; i < step_vectors; ++i) ends.put(v[i]);
    }
    ends.put_last(held);
    return ends.low - keys.data();
  }
};

}  // namespace triptych::openmp
