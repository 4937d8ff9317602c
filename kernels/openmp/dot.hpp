// dot: the sum of x[i] * y[i].
//
// As in sum.hpp, totals have 64 bits, which hold the product of two 32-bit numbers exactly. Once
// the additions do not wait for each other, memory sets the speed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <type_traits>
#include <vector>

#include "kernels/openmp/sum.hpp"

namespace triptych::openmp {

/// Three products of i32 can overflow 64 bits. Unsigned totals wrap, where signed are undefined.
template <class T>
using DotTotal = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;

template <class T>
DotTotal<T> wide_product(T x, T y) {
  return static_cast<DotTotal<T>>(Wide<T>{x} * Wide<T>{y});
}

template <class T>
DotTotal<T> dot_serial(const T* x, const T* y, size_t n) {
  DotTotal<T> total = 0;
  for (size_t i = 0; i < n; ++i) total += wide_product(x[i], y[i]);
  return total;
}

// A reduction clause adds the threads' totals in whatever order they finish, so the last bits would
// change from run to run. Here each chunk has a total of its own, and those are added in order.
template <class T>
DotTotal<T> dot_textbook(const T* x, const T* y, size_t n) {
  constexpr size_t chunk = 16 * 1024;
  std::vector<DotTotal<T>> partials((n + chunk - 1) / chunk);
#pragma omp parallel for
  for (size_t first = 0; first < n; first += chunk) {
    partials[first / chunk] = dot_serial(x + first, y + first, std::min(chunk, n - first));
  }
  return std::accumulate(partials.begin(), partials.end(), DotTotal<T>{0});
}

// Many independent totals fill the vector units, and the data are asked for before they are needed.
template <class T>
DotTotal<T> dot_tuned(const Cpu& cpu, const T* x, const T* y, size_t n) {
  constexpr size_t lanes = 32, per_line = cache_line / sizeof(T);
  constexpr size_t chunk = 32 * 1024;
  std::vector<DotTotal<T>> partials((n + chunk - 1) / chunk);
#pragma omp parallel for schedule(guided) if (n > chunk)
  for (size_t first = 0; first < n; first += chunk) {
    const size_t end = std::min(first + chunk, n);
    with_isa(cpu.isa, [&](auto) {
      DotTotal<T> totals[lanes] = {};
      size_t i = first;
      for (; i + lanes <= end; i += lanes) {
        for (size_t lane = 0; lane < lanes; lane += per_line) {
          prefetch_ahead(x, i + lane, n);
          prefetch_ahead(y, i + lane, n);
        }
#pragma omp simd
        for (size_t lane = 0; lane < lanes; ++lane)
          totals[lane] += wide_product(x[i + lane], y[i + lane]);
      }
      partials[first / chunk] =
          std::accumulate(totals, totals + lanes, dot_serial(x + i, y + i, end - i));
    });
  }
  return std::accumulate(partials.begin(), partials.end(), DotTotal<T>{0});
}

}  // namespace triptych::openmp
