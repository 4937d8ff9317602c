// The vector instructions that the sorts are made of, for each instruction set.
//
// Lanes<Set, T> has a Vector of `width` elements and these functions:
//   order(low, high)         leaves the lesser of each two lanes in `low`, the greater in `high`
//   swap_lanes<MASK>(v)      lane i takes the value of lane i ^ MASK
//   take_lanes<BIT>(v, from) the lanes whose number has BIT set take their values from `from`
//   count_not_above(x, y)    in how many lanes x <= y
//   partition(v, pivot)      moves the lanes below `pivot` to the front, and returns their number;
//                            only where a shuffle can depend on the data
// Vectors go by reference, because how one is passed by value depends on the instruction set.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "kernels/openmp/isa.hpp"

namespace triptych::openmp {

/// The compiler's own vectors, which it maps to whatever every CPU of the kind has.
template <class Set, class T>
struct Lanes {
  using Vector [[gnu::vector_size(16)]] = T;
  static constexpr size_t width = 16 / sizeof(T);

  static void order(Vector& low, Vector& high) {
    const Vector x = low, y = high;
    low = x < y ? x : y;
    high = x > y ? x : y;
  }
  template <int MASK>
  static void swap_lanes(Vector& v) {
    v = make([&](size_t lane) { return v[lane ^ MASK]; });
  }
  template <unsigned BIT>
  static void take_lanes(Vector& v, const Vector& from) {
    v = make([&](size_t lane) { return (lane & BIT) != 0 ? from[lane] : v[lane]; });
  }
  static int count_not_above(const Vector& x, const Vector& y) {
    const auto minus_ones = x <= y;
    int count = 0;
    for (size_t lane = 0; lane < width; ++lane) count -= static_cast<int>(minus_ones[lane]);
    return count;
  }

 private:
  template <class ValueOf>
  static Vector make(ValueOf value_of) {
    if constexpr (width == 4) {
      return Vector{value_of(0), value_of(1), value_of(2), value_of(3)};
    } else {
      return Vector{value_of(0), value_of(1)};
    }
  }
};

#ifdef __x86_64__

/// A mask of the 32-bit words that make up the lanes whose number has `bit` set.
template <class T>
constexpr unsigned words_of_lanes(unsigned bit, unsigned words) {
  unsigned mask = 0;
  for (unsigned word = 0; word < words; ++word) {
    if ((word * 4 / sizeof(T) & bit) != 0) mask |= 1U << word;
  }
  return mask;
}

/// For each mask of WIDTH lanes, the permutation that puts the chosen lanes first. A lane has
/// 8 / WIDTH parts, and the source of each part takes one byte.
template <unsigned WIDTH>
constexpr auto chosen_first = [] {
  constexpr unsigned parts = 8 / WIDTH;
  std::array<std::uint64_t, 1U << WIDTH> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    unsigned filled = 0;
    for (const unsigned chosen : {1U, 0U}) {
      for (std::uint64_t part = 0; part < 8; ++part) {
        if ((mask >> part / parts & 1) == chosen) table[mask] |= part << 8 * filled++;
      }
    }
  }
  return table;
}();

template <class T>
struct Lanes<Avx2, T> {
  using Vector = __v8si;
  static constexpr size_t width = 32 / sizeof(T);

  [[gnu::target("avx2,fma")]] static void order(Vector& low, Vector& high) {
    const Vector x = low, y = high;
    if constexpr (std::is_same_v<T, float>) {
      low = Vector(_mm256_min_ps(__m256(x), __m256(y)));
      high = Vector(_mm256_max_ps(__m256(x), __m256(y)));
    } else if constexpr (std::is_same_v<T, double>) {
      low = Vector(_mm256_min_pd(__m256d(x), __m256d(y)));
      high = Vector(_mm256_max_pd(__m256d(x), __m256d(y)));
    } else {
      low = Vector(_mm256_min_epi32(__m256i(x), __m256i(y)));
      high = Vector(_mm256_max_epi32(__m256i(x), __m256i(y)));
    }
  }
  template <int MASK>
  [[gnu::target("avx2,fma")]] static void swap_lanes(Vector& v) {
    constexpr int words = MASK * sizeof(T) / 4;
    if constexpr (words < 4) {  // within each half, which is quicker
      v = Vector(_mm256_shuffle_epi32(__m256i(v), 0b11'10'01'00 ^ words * 0b01'01'01'01));
    } else {
      const Vector sources = Vector{0, 1, 2, 3, 4, 5, 6, 7} ^ words;
      v = Vector(_mm256_permutevar8x32_epi32(__m256i(v), __m256i(sources)));
    }
  }
  template <unsigned BIT>
  [[gnu::target("avx2,fma")]] static void take_lanes(Vector& v, const Vector& from) {
    constexpr int mask = words_of_lanes<T>(BIT, 8);
    v = Vector(_mm256_blend_epi32(__m256i(v), __m256i(from), mask));
  }
  [[gnu::target("avx2,fma")]] static int count_not_above(const Vector& x, const Vector& y) {
    unsigned mask = 0;
    if constexpr (std::is_same_v<T, float>) {
      mask = _mm256_movemask_ps(_mm256_cmp_ps(__m256(x), __m256(y), _CMP_LE_OQ));
    } else if constexpr (std::is_same_v<T, double>) {
      mask = _mm256_movemask_pd(_mm256_cmp_pd(__m256d(x), __m256d(y), _CMP_LE_OQ));
    } else {
      mask = _mm256_movemask_ps(__m256(x <= y));
    }
    return std::popcount(mask);
  }
  [[gnu::target("avx2,fma")]] static size_t partition(Vector& v, T pivot) {
    unsigned below = 0;
    if constexpr (std::is_same_v<T, float>) {
      below = _mm256_movemask_ps(_mm256_cmp_ps(__m256(v), _mm256_set1_ps(pivot), _CMP_LT_OQ));
    } else if constexpr (std::is_same_v<T, double>) {
      below = _mm256_movemask_pd(_mm256_cmp_pd(__m256d(v), _mm256_set1_pd(pivot), _CMP_LT_OQ));
    } else {
      below = _mm256_movemask_ps(__m256(v < pivot));
    }
    const __m256i sources = _mm256_cvtepu8_epi32(_mm_loadu_si64(&chosen_first<width>[below]));
    v = Vector(_mm256_permutevar8x32_epi32(__m256i(v), sources));
    return std::popcount(below);
  }
};

// The forms with a mask of all lanes compile to the plain instructions, about whose own
// definitions g++ 12 warns (GCC bug 105593).
template <class T>
struct Lanes<Avx512, T> {
  using Vector = __v16si;
  static constexpr size_t width = 64 / sizeof(T);

  [[gnu::target("avx512f,fma")]] static void order(Vector& low, Vector& high) {
    const Vector x = low, y = high;
    if constexpr (std::is_same_v<T, float>) {
      low = Vector(_mm512_maskz_min_ps(0xffff, __m512(x), __m512(y)));
      high = Vector(_mm512_maskz_max_ps(0xffff, __m512(x), __m512(y)));
    } else if constexpr (std::is_same_v<T, double>) {
      low = Vector(_mm512_maskz_min_pd(0xff, __m512d(x), __m512d(y)));
      high = Vector(_mm512_maskz_max_pd(0xff, __m512d(x), __m512d(y)));
    } else {
      low = Vector(_mm512_maskz_min_epi32(0xffff, __m512i(x), __m512i(y)));
      high = Vector(_mm512_maskz_max_epi32(0xffff, __m512i(x), __m512i(y)));
    }
  }
  template <int MASK>
  [[gnu::target("avx512f,fma")]] static void swap_lanes(Vector& v) {
    constexpr int words = MASK * sizeof(T) / 4;
    const Vector sources = Vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} ^ words;
    v = Vector(_mm512_maskz_permutexvar_epi32(0xffff, __m512i(sources), __m512i(v)));
  }
  template <unsigned BIT>
  [[gnu::target("avx512f,fma")]] static void take_lanes(Vector& v, const Vector& from) {
    constexpr __mmask16 mask = words_of_lanes<T>(BIT, 16);
    v = Vector(_mm512_mask_blend_epi32(mask, __m512i(v), __m512i(from)));
  }
  [[gnu::target("avx512f,fma")]] static int count_not_above(const Vector& x, const Vector& y) {
    unsigned mask = 0;
    if constexpr (std::is_same_v<T, float>) {
      mask = _mm512_cmp_ps_mask(__m512(x), __m512(y), _CMP_LE_OQ);
    } else if constexpr (std::is_same_v<T, double>) {
      mask = _mm512_cmp_pd_mask(__m512d(x), __m512d(y), _CMP_LE_OQ);
    } else {
      mask = _mm512_cmple_epi32_mask(__m512i(x), __m512i(y));
    }
    return std::popcount(mask);
  }
  [[gnu::target("avx512f,fma")]] static size_t partition(Vector& v, T pivot) {
    if constexpr (std::is_same_v<T, double>) {
      const unsigned below = _mm512_cmp_pd_mask(__m512d(v), _mm512_set1_pd(pivot), _CMP_LT_OQ);
      const __m512i sources =
          _mm512_maskz_cvtepu8_epi64(0xff, _mm_loadu_si64(&chosen_first<width>[below]));
      v = Vector(_mm512_maskz_permutexvar_epi64(0xff, sources, __m512i(v)));
      return std::popcount(below);
    } else {
      // A table for 16 lanes would not fit in the cache. `compress` packs lanes at the front.
      __mmask16 below = 0;
      if constexpr (std::is_same_v<T, float>) {
        below = _mm512_cmp_ps_mask(__m512(v), _mm512_set1_ps(pivot), _CMP_LT_OQ);
      } else {
        below = _mm512_cmplt_epi32_mask(__m512i(v), _mm512_set1_epi32(pivot));
      }
      auto others = Vector(_mm512_mask_compress_epi32(__m512i(v), _knot_mask16(below), __m512i(v)));
      swap_lanes<width - 1>(others);
      v = Vector(_mm512_mask_compress_epi32(__m512i(others), below, __m512i(v)));
      return std::popcount(unsigned{below});
    }
  }
};

#endif

}  // namespace triptych::openmp
