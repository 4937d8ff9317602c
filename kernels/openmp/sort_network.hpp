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
    for (size_t first = 0; first < count; first += batch) {
      Vector v[vectors];
      load(values + first, v);
      sort<vectors>(v);
      store(v, values + first);
    }
  }

  /// Sorts COUNT vectors' worth of elements in place.
  template <size_t COUNT>
  static void sort_matrix(T* values) {
    static_assert(COUNT >= L::width, "the matrix must be made of squares");
    Vector v[COUNT];
    load(values, v);
    sort_down<COUNT>(v);
    merge_columns<COUNT, L::width>(v);
    transpose_squares<COUNT, L::width / 2>(v);
#pragma GCC unroll 16
    for (size_t i = 0; i < COUNT; ++i) {
      const size_t column = i % L::width, square = i / L::width;
      std::memcpy(values + column * COUNT + square * L::width, &v[i], sizeof(Vector));
    }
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

  // Most steps of a network order near neighbours, and only steps within a vector need shuffles. So
  // a matrix of vectors is sorted faster column by column: neighbours are in different vectors.

  template <size_t COUNT>
  static void sort_down(Vector* v) {
    if constexpr (COUNT > 1) {
      sort_down<COUNT / 2>(v);
      sort_down<COUNT / 2>(v + COUNT / 2);
      for (size_t i = 0; i < COUNT / 2; ++i) L::order(v[i], v[COUNT - 1 - i]);
      sort_bitonic_down<COUNT / 2>(v);
      sort_bitonic_down<COUNT / 2>(v + COUNT / 2);
    }
  }

  template <size_t COUNT>
  static void sort_bitonic_down(Vector* v) {
    if constexpr (COUNT > 1) {
      for (size_t i = 0; i < COUNT / 2; ++i) L::order(v[i], v[i + COUNT / 2]);
      sort_bitonic_down<COUNT / 2>(v);
      sort_bitonic_down<COUNT / 2>(v + COUNT / 2);
    }
  }

  /// Makes one run of each COLUMNS sorted columns.
  template <size_t COUNT, unsigned COLUMNS>
  static void merge_columns(Vector* v) {
    if constexpr (COLUMNS > 1) {
      merge_columns<COUNT, COLUMNS / 2>(v);
#pragma GCC unroll 8
      for (size_t i = 0; i < COUNT / 2; ++i) {
        // Each element meets its mirror image, and the lesser goes to the left half.
        Vector &top = v[i], &bottom = v[COUNT - 1 - i];
        L::template swap_lanes<COLUMNS - 1>(bottom);
        L::order(top, bottom);
        const Vector lesser = top;
        L::template take_lanes<COLUMNS / 2>(top, bottom);
        L::template take_lanes<COLUMNS / 2>(bottom, lesser);
        L::template swap_lanes<COLUMNS - 1>(bottom);
        sort_bitonic_lanes<COLUMNS / 2>(top);
        sort_bitonic_lanes<COLUMNS / 2>(bottom);
      }
      sort_bitonic_down<COUNT>(v);
    }
  }

  /// Transposes each square of vectors: exchanges its two corners of SIDE x SIDE that are off the
  /// diagonal, and then does the same within all four.
  template <size_t COUNT, unsigned SIDE>
  static void transpose_squares(Vector* v) {
    if constexpr (SIDE > 0) {
#pragma GCC unroll 16
      for (size_t i = 0; i < COUNT; ++i) {
        if ((i & SIDE) != 0) continue;
        Vector from_top = v[i], from_bottom = v[i | SIDE];
        L::template swap_lanes<SIDE>(from_top);
        L::template swap_lanes<SIDE>(from_bottom);
        L::template take_lanes<SIDE>(v[i], from_bottom);
        L::template take_lanes<SIDE>(from_top, v[i | SIDE]);
        v[i | SIDE] = from_top;
      }
      transpose_squares<COUNT, SIDE / 2>(v);
    }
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
  static void store(const Vector* v, T* to) {
#pragma GCC unroll 4
    for (size_t i = 0; i < vectors; ++i) std::memcpy(to + i * L::width, &v[i], sizeof(Vector));
  }
};

}  // namespace triptych::openmp
