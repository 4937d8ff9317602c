// axpy: out[i] = alpha * x[i] + y[i].
//
// Two operations for every 12 bytes moved: as in elementwise.hpp, memory sets the speed.
#pragma once

#include "kernels/openmp/elementwise.hpp"

namespace triptych::openmp {

template <class T>
void axpy_serial(T alpha, const T* x, const T* y, T* out, size_t n) {
  for (size_t i = 0; i < n; ++i) out[i] = alpha * x[i] + y[i];
}

template <class T>
void axpy_textbook(T alpha, const T* x, const T* y, T* out, size_t n) {
#pragma omp parallel for
  for (size_t i = 0; i < n; ++i) out[i] = alpha * x[i] + y[i];
}

template <class T>
struct Axpy {
  T alpha;
  T combine(T x, T y) const { return alpha * x + y; }
};

// The widest vectors that the CPU has, and stores that bypass the cache: see elementwise.hpp.
template <class T>
void axpy_tuned(const Cpu& cpu, T alpha, const T* x, const T* y, T* out, size_t n) {
  elementwise_tuned(cpu, x, y, out, n, Axpy<T>{alpha});
}

}  // namespace triptych::openmp
