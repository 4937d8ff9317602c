// A histogram of few bins, with no increment for each value. The method is a positional population
// count, which Harold Aptroot applied to histograms of bytes.
//
// Bins go in groups of 64. A value becomes a word in which only its bin's bit is set, and the words
// are added as a circuit would add them: plane p holds bit p of all 64 counts.
//
//   value   its word           the counts
//     1     0 0 1 0            plane 1 (twos)   0 0 1 0
//     3     1 0 0 0     ->     plane 0 (ones)   1 0 0 0
//     1     0 0 1 0
//
// A vector holds eight words, so a plane is eight such sets of counts side by side. Eight values
// then cost three instructions, where increments cost eight stores.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "kernels/openmp/histogram_binning.hpp"

#ifdef __x86_64__

// Sorting bytes into groups needs more than the AVX-512 that `Isa::avx512` promises.
#define TRIPTYCH_BYTE_VECTORS gnu::target("avx512f,avx512bw,avx512vbmi2,popcnt")

namespace triptych::openmp {

/// Adds to a thread's own `counters`.
class BitPlaneBins {
 public:
  /// Each group costs a pass over the values, so with more bins increments are quicker.
  static bool suits(Isa isa, size_t bins) {
    return bins <= most_groups * group_bins && isa == Isa::avx512 &&
           __builtin_cpu_supports("avx512vbmi2");
  }

  BitPlaneBins(std::int64_t* counters, size_t bins)
      : counters_(counters), groups_in_use_((bins + group_bins - 1) / group_bins) {}

  void add(size_t bin, std::int64_t count) { counters_[bin] += count; }

  /// Adds 1 for each of `bins`. A bin beyond the last group is dropped.
  [[TRIPTYCH_BYTE_VECTORS]] void add_block(const BlockOfBins& bins) {
    sort_into_groups(bins);
    for (size_t index = 0; index < groups_in_use_; ++index) {
      Group& group = groups_[index];
      if (group.waiting_count < binning_block) continue;
      group.waiting_count -= binning_block;
      add_to_planes(group.planes, &group.waiting[group.waiting_count]);
      if (++group.blocks_in_planes == most_blocks_in_planes) empty_planes(index);
    }
  }

  void finish() {
    for (size_t index = 0; index < groups_in_use_; ++index) {
      const Group& group = groups_[index];
      if (group.blocks_in_planes > 0) empty_planes(index);
      for (size_t i = 0; i < group.waiting_count; ++i)
        add(index * group_bins + group.waiting[i], 1);
    }
  }

 private:
  using Vector = long long __attribute__((vector_size(64)));
  static constexpr size_t group_bins = 64, most_groups = 4;
  static constexpr size_t vector_bytes = sizeof(Vector), vector_words = 8;
  /// The adders of one block fill the low planes. What they carry out ripples through the rest.
  static constexpr int low_planes = std::countr_zero(binning_block / vector_words);
  /// Counts of so many bits are seldom full. Before they are, they go to `counters_`.
  static constexpr int plane_count = 14;
  static constexpr size_t most_blocks_in_planes = (1 << (plane_count - low_planes)) - 1;

  struct Group {
    alignas(vector_bytes) Vector planes[plane_count]{};
    /// Bins within the group, until they make a block. A vector may reach beyond the last.
    std::array<std::uint8_t, 2 * binning_block + vector_bytes> waiting{};
    size_t waiting_count = 0, blocks_in_planes = 0;
  };

  [[TRIPTYCH_BYTE_VECTORS]] void sort_into_groups(const BlockOfBins& bins) {
    constexpr size_t vectors = binning_block / vector_bytes;
    Vector group_of[vectors], bin_in_group[vectors];
    for (size_t i = 0; i < vectors; ++i) {
      // Packing shuffles the values, but in the same way for both halves of a bin's number.
      const auto* const wide = reinterpret_cast<const __m512i*>(&bins[i * vector_bytes]);
      const Vector a = _mm512_packus_epi32(wide[0], wide[1]);
      const Vector b = _mm512_packus_epi32(wide[2], wide[3]);
      constexpr int shift = std::countr_zero(group_bins);
      const Vector mask = _mm512_set1_epi16(group_bins - 1);
      group_of[i] = _mm512_packus_epi16(_mm512_srli_epi16(a, shift), _mm512_srli_epi16(b, shift));
      bin_in_group[i] = _mm512_packus_epi16(a & mask, b & mask);
    }
    for (size_t index = 0; index < groups_in_use_; ++index) {
      Group& group = groups_[index];
      size_t count = group.waiting_count;
      for (size_t i = 0; i < vectors; ++i) {
        const __mmask64 members =
            _mm512_cmpeq_epi8_mask(group_of[i], _mm512_set1_epi8(static_cast<char>(index)));
        _mm512_storeu_si512(&group.waiting[count],
                            _mm512_mask_compress_epi8(bin_in_group[i], members, bin_in_group[i]));
        count += std::popcount(members);
      }
      group.waiting_count = count;
    }
  }

  /// Adds the words of 2^PLANE vectors to the planes below PLANE, and returns what they carry out.
  template <int PLANE>
  [[TRIPTYCH_BYTE_VECTORS, gnu::always_inline]] static Vector add_words(Vector* __restrict planes,
                                                                        const std::uint8_t* bins,
                                                                        size_t vector) {
    if constexpr (PLANE == 0) {
      // Rotating a 1 makes the word. Of each 8 bytes loaded, the rotation uses only the first. So
      // the same 64 bytes are loaded 8 times, each time starting one byte later.
      const size_t first = vector / vector_words * vector_bytes + vector % vector_words;
      constexpr __mmask8 all_words = 0xff;  // g++ 12 warns falsely about the form with no mask
      return _mm512_maskz_rolv_epi64(all_words, _mm512_set1_epi64(1),
                                     _mm512_loadu_si512(bins + first));
    } else {
      constexpr int majority = 0xe8, parity = 0x96;  // the truth tables of a full adder
      const Vector a = add_words<PLANE - 1>(planes, bins, 2 * vector);
      const Vector b = add_words<PLANE - 1>(planes, bins, 2 * vector + 1);
      const Vector before = planes[PLANE - 1];
      planes[PLANE - 1] = _mm512_ternarylogic_epi64(before, a, b, parity);
      return _mm512_ternarylogic_epi64(before, a, b, majority);
    }
  }

  [[TRIPTYCH_BYTE_VECTORS]] static void add_to_planes(Vector* __restrict planes,
                                                      const std::uint8_t* __restrict bins) {
    Vector carry = add_words<low_planes>(planes, bins, 0);
    for (int plane = low_planes; plane < plane_count; ++plane) {
      const Vector before = planes[plane];
      planes[plane] = before ^ carry;
      carry &= before;
    }
  }

  [[TRIPTYCH_BYTE_VECTORS]] void empty_planes(size_t index) {
    Group& group = groups_[index];
    for (int plane = 0; plane < plane_count; ++plane) {
      for (size_t bin = 0; bin < group_bins; ++bin) {
        const Vector bit = _mm512_set1_epi64(static_cast<long long>(1ULL << bin));
        const std::int64_t words = std::popcount(_mm512_test_epi64_mask(group.planes[plane], bit));
        add(index * group_bins + bin, words << plane);
      }
      group.planes[plane] = Vector{};
    }
    group.blocks_in_planes = 0;
  }

  std::int64_t* counters_;
  size_t groups_in_use_;
  std::array<Group, most_groups> groups_;
};

}  // namespace triptych::openmp

#undef TRIPTYCH_BYTE_VECTORS

#endif
