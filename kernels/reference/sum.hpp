#pragma once

#include <cmath>

#include "kernels/reference/common.hpp"

namespace triptych::reference {

/// The sum of some elements. `long double` holds every sum of `i32` exactly.
struct Totals {
  long double values = 0;
  long double magnitudes = 0;

  template <class T>
  void add(const T* in, size_t n) {
    for (size_t i = 0; i < n; ++i) {
      values += in[i];
      magnitudes += finite_magnitude<double>(in[i]);
    }
  }
  void add(const Totals& other) {
    values += other.values;
    magnitudes += other.magnitudes;
  }
};

/// A float sum may err by 1e-6 of the sum of magnitudes at any length. A double sum has nothing
/// wider to gather in, so its allowance grows with the length: with its root on random data, whose
/// roundings mostly cancel. On other data, such as 0.1 again and again, they all go one way.
template <class Sum>
Wider<Sum> sum_allowance(size_t n, bool random_data) {
  const auto terms = static_cast<double>(n);
  // The extra thousandth covers the reference's own roundings.
  const double roundings = 16 + (random_data ? 4 * std::sqrt(terms) : 1.001 * terms);
  return sizeof(Sum) == 4 ? 1e-6 : unit_roundoff<Sum> * roundings;
}

template <class Sum>
Expected<Sum> sum(const Totals& totals, size_t n, bool random_data = true) {
  if constexpr (std::is_integral_v<Sum>) {
    return {totals.values};
  } else {
    const Wider<Sum> relative = sum_allowance<Sum>(n, random_data);
    const auto magnitudes = static_cast<Wider<Sum>>(totals.magnitudes);
    return {static_cast<Wider<Sum>>(totals.values), relative * magnitudes,
            !may_overflow<Sum>(magnitudes, relative)};
  }
}

}  // namespace triptych::reference
