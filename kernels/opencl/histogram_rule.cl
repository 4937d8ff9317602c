// Which bin a value falls in. The host defines the types T and REAL.

/// The twin of `BinRule` in backends/core/histogram_bins.hpp, which explains it.
typedef struct {
  T low, high;
  REAL scale, start, trusted;
  int last;
} BinRule;

/// The bin of `x`, by walking along the edges from a guess.
INLINE int settle(T x, int bin, global const T* edges, int last) {
#pragma unroll 1
  while (x < edges[bin]) --bin;
#pragma unroll 1
  while (bin < last && x >= edges[bin + 1]) ++bin;
  return bin;
}
