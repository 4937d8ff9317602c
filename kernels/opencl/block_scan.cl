// Running sums across the work-items of one group. OpenCL 1.2 has no shuffles, so they pass through
// local memory. The file that includes this one defines THREADS, and the type SUMMAND.
#include "common.cl"

/// Kogge-Stone: after each step, a value is the sum of twice as many of those up to it. It takes
/// few steps, but n log n additions. `sums` ends with everyone's result.
INLINE SUMMAND kogge_stone(local SUMMAND* sums, SUMMAND value) {
  const uint self = get_local_id(0);
  sums[self] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint distance = 1; distance < THREADS; distance *= 2) {
    if (self >= distance) value += sums[self - distance];
    barrier(CLK_LOCAL_MEM_FENCE);  // all have read before anyone writes again
    sums[self] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return value;
}

typedef struct {
  SUMMAND before;  ///< of the values of the work-items before this one
  SUMMAND total;
} BlockSums;

/// All THREADS must call it, and pass a barrier before they call it again.
INLINE BlockSums block_scan(local SUMMAND* sums, SUMMAND value) {
  const uint self = get_local_id(0);
  kogge_stone(sums, value);
  return (BlockSums){self == 0 ? 0 : sums[self - 1], sums[THREADS - 1]};
}
