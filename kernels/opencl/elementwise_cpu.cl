// copy, add, subtract, hadamard, distance and axpy, shaped for a CPU.
//
// Memory sets the speed. Each core walks through long stretches, which its prefetcher can
// follow, and streaming stores spare it from reading the output before it overwrites it.
// The host defines T, LANES, FLOATING and ROUGH_SQRT.
#include "common_cpu.cl"

// An argument, not a definition: a branch that always goes the same way costs a CPU next to
// nothing, and one compilation serves all six.
enum Operation { COPY, ADD, SUBTRACT, HADAMARD, DISTANCE, AXPY };

INLINE Vector combine(int operation, T alpha, Vector a, Vector b) {
#if FLOATING
  if (operation == DISTANCE) return square_root(a * a + b * b);
  if (operation == AXPY) return alpha * a + b;
#endif
  if (operation == ADD) return a + b;
  if (operation == SUBTRACT) return a - b;
  return operation == HADAMARD ? a * b : a;
}

INLINE void combine_one_by_one(int operation, T alpha, global const T* a, global const T* b,
                               global T* out, ulong first, ulong end) {
#pragma unroll 1
  for (ulong i = first; i < end; ++i) out[i] = combine(operation, alpha, a[i], b[i]).s0;
}

CPU_KERNEL void elementwise_cpu(global const T* a, ulong a_offset, global const T* b,
                                ulong b_offset, global T* out, ulong out_offset, ulong n,
                                int operation, T alpha, int streaming) {
  const Range share = own_share(n);
  const ulong count = share.end - share.first;
  a += a_offset + share.first, b += b_offset + share.first, out += out_offset + share.first;

  const Range lines = whole_lines(out, count);
  combine_one_by_one(operation, alpha, a, b, out, 0, lines.first);
  for (ulong i = lines.first; i < lines.end; i += LANES) {
    PREFETCH(a + i + PREFETCH_DISTANCE);
    PREFETCH(b + i + PREFETCH_DISTANCE);
    store_aligned(out + i, combine(operation, alpha, load_vector(a + i), load_vector(b + i)),
                  streaming);
  }
  combine_one_by_one(operation, alpha, a, b, out, lines.end, count);
  END_STREAMING();
}
