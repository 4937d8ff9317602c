// axpy: out[i] = alpha * x[i] + y[i], which BabelStream calls the triad.
//
// Two operations for every 12 bytes, so memory sets the speed. `out` may be an input.
// The host defines T and WIDTH.
#include "common.cl"

// One element a work-item.
kernel void axpy_textbook(T alpha, global const T* x, ulong x_offset, global const T* y,
                          ulong y_offset, global T* out, ulong out_offset, ulong n) {
  x += x_offset, y += y_offset, out += out_offset;
  const size_t i = get_global_id(0);
  if (i < n) out[i] = alpha * x[i] + y[i];
}

// WIDTH elements a work-item: 16-byte loads put enough bytes in flight to hide the latency.
kernel void axpy_tuned(T alpha, global const T* x, ulong x_offset, global const T* y,
                       ulong y_offset, global T* out, ulong out_offset, ulong n) {
  x += x_offset, y += y_offset, out += out_offset;
  const size_t first = get_global_id(0) * WIDTH;
  if (first + WIDTH <= n) {
    const Pack xs = load_pack(x + first), ys = load_pack(y + first);
    Pack results;
#pragma unroll
    for (int i = 0; i < WIDTH; ++i) results.at[i] = alpha * xs.at[i] + ys.at[i];
    store_pack(out + first, results);
  } else {
    for (size_t i = first; i < n; ++i) out[i] = alpha * x[i] + y[i];
  }
}
