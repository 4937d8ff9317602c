// The one-line ideas of variants that CUDA and OpenCL both have, so that the twins read alike.
#pragma once

namespace triptych::detail::idea {

inline constexpr const char* hello_textbook = "every thread stores its six indices one by one";
inline constexpr const char* hello_tuned = "every thread stores its indices in pairs";
inline constexpr const char* one_element = "one element a thread";
inline constexpr const char* one_pack = "16 bytes a thread, in one load and one store";
inline constexpr const char* matmul_textbook = "one element of C a thread, x for the row";
inline constexpr const char* matmul_coalesced =
    "x for the column, so that neighbours read neighbours";
inline constexpr const char* matmul_shared_tiles =
    "a block reuses tiles of A and B from shared memory";
inline constexpr const char* matmul_register_tiles =
    "a thread computes 8 x 8 elements in registers";
inline constexpr const char* matmul_double_buffer =
    "16-byte loads, and the next tiles arrive during the arithmetic";
inline constexpr const char* matmul_tuned =
    "warp tiles, and slices of k for small products; tensor cores where the type allows";
inline constexpr const char* blur_textbook = "every thread visits its whole cube of neighbours";
inline constexpr const char* blur_separable =
    "one pass along each axis, with the weights in constant memory";
inline constexpr const char* blur_tuned =
    "one pass: a tile marches along z, through shared memory and registers";
inline constexpr const char* sum_textbook =
    "one element a thread, halved in shared memory, pass after pass";
inline constexpr const char* sum_interleaved =
    "one element a thread, added in pairs by ever more scattered threads";
inline constexpr const char* sum_sequential =
    "sequential addressing, with a first addition during the load";
inline constexpr const char* sum_shuffles = "the lanes of a warp add each other's registers";
inline constexpr const char* sum_tuned =
    "each thread adds many 16-byte loads before the block combines them";
inline constexpr const char* sort_textbook =
    "a pass for each doubling; every element finds its place by binary search";
inline constexpr const char* sort_tuned =
    "a radix sort: a pass for each byte, whose blocks look back for their places";
inline constexpr const char* sort_merge =
    "tiles are sorted in shared memory, then merged several runs a pass along the merge path";
inline constexpr const char* transpose_textbook = "one element a thread; the writes are scattered";
inline constexpr const char* transpose_shared_tile =
    "tiles turn in shared memory, so reads and writes coalesce";
inline constexpr const char* transpose_padded_tile = "padding ends the tile's bank conflicts";
inline constexpr const char* transpose_tuned =
    "larger padded tiles, fitted to the matrix, with many loads in flight";
inline constexpr const char* dot_textbook = "one product a thread, and then the passes of `sum`";
inline constexpr const char* dot_tuned =
    "each thread multiplies many 16-byte loads before the block combines them";
inline constexpr const char* scan_textbook = "a pass over memory for each doubling";
inline constexpr const char* scan_kogge_stone =
    "the doublings in shared memory; a second pass adds the earlier tiles";
inline constexpr const char* scan_brent_kung = "up a tree and down again, with fewer additions";
inline constexpr const char* scan_look_back = "one pass: a block looks back at the earlier ones";
inline constexpr const char* scan_tuned =
    "the look-back on large tiles, with a serial scan in each thread and a prefetch";
inline constexpr const char* histogram_textbook = "an atomic in global memory for each element";
inline constexpr const char* histogram_privatised = "each block counts in shared memory first";
inline constexpr const char* histogram_tuned =
    "16-byte loads, and windows of bins that fit in shared memory";
inline constexpr const char* argsort_textbook = "the textbook merge sort, on positions";
inline constexpr const char* argsort_tuned = "the radix sort, with each key's position beside it";
inline constexpr const char* pairwise_textbook = "one distance a thread";
inline constexpr const char* pairwise_tuned =
    "points in shared memory and accumulators in registers, as in a matrix product";

}  // namespace triptych::detail::idea
