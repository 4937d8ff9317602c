// Sorting and merging with no branch on the data, by bitonic networks in vector registers.
//
// A sequence is bitonic if it rises and then falls. Ordering each element with the one half the
// length away leaves two bitonic halves, the first wholly below the second; repeating that sorts
// it. Networks are not stable and take no NaNs: sort_census.hpp makes up for both.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <span>

#include "kernels/openmp/sort_lanes.hpp"

namespace triptych::openmp {

template <class T>
constexpr T greatest = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                            : std::numeric_limits<T>::max();

template <class Set, class T>
class Network {
  using L = Lanes<Set, T>;
  using Vector = typename L::Vector;
  /// Enough independent vectors to hide the latency of each step.
  static constexpr size_t vectors = 4;

 public:
  static constexpr size_t batch = vectors * L::width;

  /// Sorts each `batch` elements in place. The array must be a whole number of batches long.
  static void sort_batches(T* values, size_t count) {
    for (size_t first = 0; first < count; first += batch) sort_vectors<vectors>(values + first);
  }

  /// Sorts COUNT vectors' worth of elements in place.
  template <size_t COUNT>
  static void sort_vectors(T* values) {
    Vector v[COUNT];
    load(values, v);
    sort<COUNT>(v);
    store(v, values);
  }

  /// Each step takes the least `batch` elements that are left. They are the lesser ones when the
  /// start of `a` is laid against the start of `b` backwards, and they come out bitonic.
  static void merge(std::span<const T> a, std::span<const T> b, T* out) {
    while (a.size() >= batch && b.size() >= batch) {
      const size_t from_a = merge_batch(a.data(), b.data(), out);
      a = a.subspan(from_a), b = b.subspan(batch - from_a), out += batch;
    }
    // Near its end a run is padded, and the padding may tie with real elements.
    while (!a.empty() && !b.empty()) {
      T end_of_a[batch], end_of_b[batch], merged[batch];
      const size_t count = std::min(batch, a.size() + b.size());
      size_t from_a = merge_batch(padded(a, end_of_a), padded(b, end_of_b), merged);
      from_a = std::min(from_a, a.size());
      out = std::copy_n(merged, count, out);
      a = a.subspan(from_a), b = b.subspan(count - from_a);
    }
    std::ranges::copy(a.empty() ? b : a, out);
  }

 private:
  static const T* padded(std::span<const T> run, T* room) {
    if (run.size() >= batch) return run.data();
    std::fill_n(room, batch, greatest<T>);
    std::ranges::copy(run, room);
    return room;
  }

  /// Returns how many of the batch came from `a`.
  static size_t merge_batch(const T* a, const T* b, T* out) {
    Vector low[vectors], high[vectors];
    load(a, low);
    load(b, high);
    reverse<vectors>(high);
    int from_a = 0;
    for (size_t i = 0; i < vectors; ++i) {
      from_a += L::count_not_above(low[i], high[i]);
      L::order(low[i], high[i]);
    }
    sort_bitonic<vectors>(low);
    store(low, out);
    return from_a;
  }

  template <size_t COUNT>
  static void sort(Vector* v) {
    if constexpr (COUNT == 1) {
      sort_lanes<L::width>(*v);
    } else {
      sort<COUNT / 2>(v);
      sort<COUNT / 2>(v + COUNT / 2);
      reverse<COUNT / 2>(v + COUNT / 2);
      sort_bitonic<COUNT>(v);
    }
  }

  template <size_t COUNT>
  static void sort_bitonic(Vector* v) {
    if constexpr (COUNT == 1) {
      sort_bitonic_lanes<L::width>(*v);
    } else {
      for (size_t i = 0; i < COUNT / 2; ++i) L::order(v[i], v[i + COUNT / 2]);
      sort_bitonic<COUNT / 2>(v);
      sort_bitonic<COUNT / 2>(v + COUNT / 2);
    }
  }

  // The same two within a vector, for each COUNT neighbouring lanes.

  template <unsigned COUNT>
  static void sort_lanes(Vector& v) {
    if constexpr (COUNT > 1) {
      sort_lanes<COUNT / 2>(v);
      order_lanes<COUNT - 1>(v);
      sort_bitonic_lanes<COUNT / 2>(v);
    }
  }

  template <unsigned COUNT>
  static void sort_bitonic_lanes(Vector& v) {
    if constexpr (COUNT > 1) {
      order_lanes<COUNT / 2>(v);
      sort_bitonic_lanes<COUNT / 2>(v);
    }
  }

  /// Orders each lane i with lane i ^ MASK.
  template <unsigned MASK>
  static void order_lanes(Vector& v) {
    Vector high = v;
    L::template swap_lanes<MASK>(high);
    L::order(v, high);
    L::template take_lanes<std::bit_floor(MASK)>(v, high);
  }

  template <size_t COUNT>
  static void reverse(Vector* v) {
    for (size_t i = 0; i < COUNT / 2; ++i) std::swap(v[i], v[COUNT - 1 - i]);
    for (size_t i = 0; i < COUNT; ++i) L::template swap_lanes<L::width - 1>(v[i]);
  }

  template <size_t COUNT>
  static void load(const T* from, Vector (&v)[COUNT]) {
#pragma GCC unroll 16
    for (size_t i = 0; i < COUNT; ++i) std::memcpy(&v[i], from + i * L::width, sizeof(Vector));
  }
  template <size_t COUNT>
  static void store(const Vector (&v)[COUNT], T* to) {
#pragma GCC unroll 16
    for (size_t i = 0; i < COUNT; ++i) std::memcpy(to + i * L::width, &v[i], sizeof(Vector));
  }
};

}  // namespace triptych::openmp
