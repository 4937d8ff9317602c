// pairwise: out[i][j] is the distance from point i of a to point j of b. A point is a row of d
// coordinates.
//
// |p|^2 + |q|^2 - 2 p.q would make this a matrix product, but for near points that subtraction
// cancels all the digits that matter. So every variant sums the squares of the differences.
#pragma once

#include <cmath>

#include "kernels/openmp/isa.hpp"

namespace triptych::openmp {

template <class T>
double squared_distance(const T* p, const T* q, size_t d) {
  double total = 0;
  for (size_t k = 0; k < d; ++k) {
    const double difference = p[k] - q[k];
    total += difference * difference;
  }
  return total;
}

template <class T>
void pairwise_serial(const T* a, const T* b, T* out, size_t m, size_t n, size_t d) {
  for (size_t i = 0; i < m; ++i) {
    for (size_t j = 0; j < n; ++j)
      out[i * n + j] = static_cast<T>(std::sqrt(squared_distance(a + i * d, b + j * d, d)));
  }
}

// Collapsed, so that the cores have work even if a is a single point.
template <class T>
void pairwise_textbook(const T* a, const T* b, T* out, size_t m, size_t n, size_t d) {
#pragma omp parallel for collapse(2)
  for (size_t i = 0; i < m; ++i) {
    for (size_t j = 0; j < n; ++j)
      out[i * n + j] = static_cast<T>(std::sqrt(squared_distance(a + i * d, b + j * d, d)));
  }
}

}  // namespace triptych::openmp
