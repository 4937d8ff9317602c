// scan: out[i] is the sum of in[0] to in[i] or, if exclusive, to in[i - 1].
//
// Each sum seems to need the one before it. But a chunk needs only one number from all that precede
// it, their total, called the carry, and totals can be found in parallel. Floats are summed as
// doubles, so that rounding does not grow with the length. Integers must be unsigned, to wrap.
#pragma once

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <vector>

#include "kernels/openmp/isa.hpp"

namespace triptych::openmp {

template <class T>
using Carry = std::conditional_t<std::is_integral_v<T>, T, double>;

template <class T>
void scan_serial(const T* in, T* out, size_t n, bool exclusive, Carry<T> carry = 0) {
  for (size_t i = 0; i < n; ++i) {
    const Carry<T> previous = carry;
    carry += in[i];
    out[i] = static_cast<T>(exclusive ? previous : carry);
  }
}

// Sum each chunk, scan those few totals, then scan each chunk from its carry. The input comes from
// memory twice.
template <class T>
void scan_textbook(const T* in, T* out, size_t n, bool exclusive) {
  constexpr size_t chunk = 16 * 1024;
  std::vector<Carry<T>> totals((n + chunk - 1) / chunk), carries(totals.size());
#pragma omp parallel for
  for (size_t first = 0; first < n; first += chunk) {
    totals[first / chunk] =
        std::accumulate(in + first, in + std::min(first + chunk, n), Carry<T>{0});
  }
  scan_serial(totals.data(), carries.data(), totals.size(), /*exclusive=*/true);
#pragma omp parallel for
  for (size_t first = 0; first < n; first += chunk) {
    scan_serial(in + first, out + first, std::min(chunk, n - first), exclusive,
                carries[first / chunk]);
  }
}

}  // namespace triptych::openmp
