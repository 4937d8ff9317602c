// copy, add, subtract and hadamard: out[i] depends on a[i] and b[i] alone.
//
// One operation for every 12 bytes moved: memory sets the speed. More cores help until they fill
// the memory's channels; after that, only moving fewer bytes does.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernels/openmp/isa.hpp"

namespace triptych::openmp {

struct Copy {
  template <class T>
  static T combine(T a, T /*b*/) {
    return a;
  }
};
struct Add {
  template <class T>
  static T combine(T a, T b) {
    return a + b;
  }
};
struct Subtract {
  template <class T>
  static T combine(T a, T b) {
    return a - b;
  }
};
struct Hadamard {
  template <class T>
  static T combine(T a, T b) {
    return a * b;
  }
};

template <class Op, class T>
void elementwise_serial(const T* a, const T* b, T* out, size_t n, Op op = {}) {
  for (size_t i = 0; i < n; ++i) out[i] = op.combine(a[i], b[i]);
}

template <class Op, class T>
void elementwise_textbook(const T* a, const T* b, T* out, size_t n, Op op = {}) {
#pragma omp parallel for
  for (size_t i = 0; i < n; ++i) out[i] = op.combine(a[i], b[i]);
}

/// Computes the cache lines that start in [first, end), and writes them past the cache.
template <class Op, class Set, class T>
void stream_lines(const T* a, const T* b, T* out, size_t first, size_t end, Op op) {
  constexpr size_t per_line = cache_line / sizeof(T);
  for (size_t line = first; line < end; line += per_line) {
    prefetch_ahead(a, line, end);
    prefetch_ahead(b, line, end);
    if constexpr (std::is_same_v<Op, Copy>) {
      // g++ would fill `results` in narrower pieces than it reads them, which stalls every line.
      Set::stream_line(out + line, a + line);
    } else {
      alignas(cache_line) T results[per_line];
#pragma omp simd
      for (size_t i = 0; i < per_line; ++i) results[i] = op.combine(a[line + i], b[line + i]);
      Set::stream_line(out + line, results);
    }
  }
  Set::end_streaming();
}

// An ordinary store first reads the line that it will overwrite, so the textbook loop moves 16
// bytes for each 12 that it needs. A streaming store skips that read. It pays only if the arrays
// would not stay in the cache anyway, and if `out` is not an input, which is read regardless.
template <class Op, class T>
void elementwise_tuned(const Cpu& cpu, const T* a, const T* b, T* out, size_t n, Op op = {}) {
  constexpr size_t per_line = cache_line / sizeof(T);
  constexpr size_t chunk = 256 * 1024 / sizeof(T);
  const bool streaming = 3 * n * sizeof(T) > cpu.cache_bytes && out != a && out != b;

  // Streaming stores write whole, aligned lines: the few elements at each end go the plain way.
  const size_t begin = std::min(n, -reinterpret_cast<std::uintptr_t>(out) % cache_line / sizeof(T));
  const size_t end = n - (n - begin) % per_line;
  elementwise_serial(a, b, out, begin, op);
  elementwise_serial(a + end, b + end, out + end, n - end, op);

  // Guided, so that a core that is slowed by its neighbours does not hold up the rest.
#pragma omp parallel for schedule(guided) if (n > chunk)
  for (size_t first = begin; first < end; first += chunk) {
    const size_t last = std::min(first + chunk, end);
    with_isa(cpu.isa, [=]<class Set>(Set) {
      if (streaming) return stream_lines<Op, Set>(a, b, out, first, last, op);
#pragma omp simd
      for (size_t i = first; i < last; ++i) out[i] = op.combine(a[i], b[i]);
    });
  }
}

}  // namespace triptych::openmp
