#pragma once

#include <cmath>

#include "kernels/reference/common.hpp"

namespace triptych::reference {

/// The product may be rounded before `y` is added, or the two steps may be fused.
template <class T>
Expected<T> axpy(T alpha, T x, T y) {
  const Wider<T> product = Wider<T>{alpha} * x;
  const Wider<T> exact = product + y;
  constexpr Wider<T> half = 0.501;  // the excess covers the reference's own roundings
  const Wider<T> product_error = half * ulp_at<T>(product);
  const Wider<T> sum_error = half * ulp_at<T>(std::fabs(exact) + product_error);
  return {exact, product_error + sum_error, !may_overflow<T>(finite_magnitude(product), 0)};
}

}  // namespace triptych::reference
