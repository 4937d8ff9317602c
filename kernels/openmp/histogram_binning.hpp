// `BinRule::bin_of` for a block of values at a time, in vector code. A value that no bin covers
// gets the bin `extra`.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "kernels/openmp/histogram.hpp"

namespace triptych::openmp {

inline constexpr size_t binning_block = 256;
struct alignas(cache_line) BlockOfBins : std::array<std::int32_t, binning_block> {};

/// For any type and any vectors. Its conditions are arithmetic, not branches, so that the compiler
/// makes vector code of each loop.
template <class T>
void find_bins(const T* values, const BinRule<T> rule, std::int32_t extra, BlockOfBins& bins) {
  alignas(cache_line) std::array<T, binning_block> clamped;
  std::int32_t outside = 0, unsure = 0;
  for (size_t i = 0; i < binning_block; ++i) {
    const T raised = values[i] > rule.low ? values[i] : rule.low;
    clamped[i] = raised < rule.high ? raised : rule.high;
  }
  for (size_t i = 0; i < binning_block; ++i) {
    const auto position = rule.position_of(clamped[i]);
    bins[i] = rule.guess_at(position);
    const std::int32_t is_covered = clamped[i] == values[i];
    unsure |= is_covered & !rule.trusts(position, bins[i]);
    outside |= 1 - is_covered;
  }
  while (unsure != 0) {
    unsure = 0;
    for (size_t i = 0; i < binning_block; ++i) {
      const std::int32_t bin = bins[i], next = std::min(bin + 1, rule.last);
      const std::int32_t step =
          (clamped[i] >= rule.edges[next]) * (next - bin) - (clamped[i] < rule.edges[bin]);
      bins[i] += step;
      unsure |= step;
    }
  }
  if (outside == 0) return;
  for (size_t i = 0; i < binning_block; ++i) bins[i] = clamped[i] == values[i] ? bins[i] : extra;
}

/// The same for 32-bit values in AVX-512, in half the instructions. A position becomes a
/// fixed-point number, and is moved up by a margin that exceeds its error. Its whole part is then
/// the bin, unless its fraction is below two margins. Only such a value is compared with the edge.
/// With a margin of 0.01:
///
///   position 7.5    ->  7.51    bin 7
///   position 6.995  ->  7.005   bin 7, or 6 if the value is below edge 7
template <class T>
class FixedPointBinning;

#ifdef __x86_64__
template <class T>
class FixedPointBinning {
 public:
  explicit FixedPointBinning(const BinRule<T>& rule)
      : rule_(rule),
        one_(1U << (position_bits - std::bit_width(static_cast<std::uint32_t>(rule.last) + 1))) {
    constexpr std::uint32_t for_truncation = 2;
    const double error = std::min(0.5 - rule.trusted, 1.0);  // in bins: what is not trusted
    margin_ = std::bit_ceil(static_cast<std::uint32_t>(error * one_) + for_truncation);
  }

  bool is_exact() const { return 2 * margin_ <= one_ && std::isfinite(scale()); }

  [[gnu::target("avx512f,fma")]] void operator()(const T* values, std::int32_t extra,
                                                 BlockOfBins& bins) const {
    constexpr size_t lanes = 16;
    constexpr __mmask16 all_lanes = 0xffff;
    const __m512i low = broadcast(rule_.low), high = broadcast(rule_.high);
    const __m512i last = broadcast(rule_.last), fraction_bits = broadcast(std::countr_zero(one_));
    // Both are powers of two, so this has the fraction's bits from two margins up.
    const __m512i high_fraction_bits = broadcast(one_ - 2 * margin_);
    const __m512 scales = _mm512_set1_ps(scale()), starts = _mm512_set1_ps(start());
#pragma GCC unroll 4
    for (size_t i = 0; i < binning_block; i += lanes) {
      const __m512i x = _mm512_loadu_si512(values + i);
      const __mmask16 covered = at_most(at_most(all_lanes, low, x), x, high);
      const __m512i position =
          _mm512_maskz_cvttps_epi32(covered, _mm512_fmadd_ps(distance(low, x), scales, starts));
      const __m512i whole_part = _mm512_maskz_srlv_epi32(covered, position, fraction_bits);
      __m512i bin = _mm512_mask_min_epi32(broadcast(extra), covered, whole_part, last);
      const __mmask16 near = _mm512_mask_testn_epi32_mask(covered, position, high_fraction_bits);
      if (near != 0) {
        const __m512i edge = _mm512_mask_i32gather_epi32(x, near, bin, rule_.edges, sizeof(T));
        const __mmask16 below = _mm512_kandn(at_most(near, edge, x), near);
        bin = _mm512_mask_sub_epi32(bin, below, bin, broadcast(1));
      }
      _mm512_store_si512(&bins[i], bin);
    }
  }

 private:
  static constexpr int position_bits = 30;  ///< of 32: one is the sign, and one is for the margin

  float scale() const { return rule_.scale * static_cast<float>(one_); }
  float start() const {
    return rule_.start * static_cast<float>(one_) + static_cast<float>(margin_);
  }

  // Values travel as their bits. Only `at_most` and `distance` know their type.
  [[gnu::target("avx512f")]] static __m512i broadcast(auto value) {
    return _mm512_set1_epi32(std::bit_cast<std::int32_t>(value));
  }

  /// Those of `lanes` in which a <= b.
  [[gnu::target("avx512f")]] static __mmask16 at_most(__mmask16 lanes, __m512i a, __m512i b) {
    if constexpr (std::is_integral_v<T>) return _mm512_mask_cmple_epi32_mask(lanes, a, b);
    return _mm512_mask_cmp_ps_mask(lanes, _mm512_castsi512_ps(a), _mm512_castsi512_ps(b),
                                   _CMP_LE_OQ);
  }

  [[gnu::target("avx512f")]] static __m512 distance(__m512i from, __m512i to) {
    if constexpr (std::is_integral_v<T>)
      return __builtin_convertvector(Words(to) - Words(from), __m512);
    return _mm512_castsi512_ps(to) - _mm512_castsi512_ps(from);
  }
  using Words = std::uint32_t __attribute__((vector_size(64)));

  BinRule<T> rule_;
  std::uint32_t one_;  ///< a bin's width in fixed point: as wide as lets the last bin fit
  std::uint32_t margin_;
};
#endif

/// Calls `body(find)`, where `find(values, bins)` is the quickest way that `Set` has.
template <class Set, class T, class Body>
void with_binning(const BinRule<T>& rule, std::int32_t extra, const Body& body) {
  if constexpr (Set::vector_bytes == 64 && sizeof(T) == 4) {
    if (const FixedPointBinning<T> binning(rule); binning.is_exact())
      return body([&](const T* values, BlockOfBins& bins) { binning(values, extra, bins); });
  }
  body([&](const T* values, BlockOfBins& bins) { find_bins(values, rule, extra, bins); });
}

}  // namespace triptych::openmp
