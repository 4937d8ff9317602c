#pragma once

#include "kernels/reference/sum.hpp"

namespace triptych::reference {

/// The sum of some products.
struct Products {
  Totals floats;
  std::uint64_t integers = 0;  ///< three products of `i32` can exceed an `i64`, which then wraps

  template <class T>
  void add(const T* x, const T* y, size_t n) {
    for (size_t i = 0; i < n; ++i) {
      if constexpr (std::is_integral_v<T>) {
        integers += std::int64_t{x[i]} * y[i];
      } else {
        const Wider<T> product = Wider<T>{x[i]} * y[i];
        floats.values += product;
        floats.magnitudes += finite_magnitude(product);
      }
    }
  }
  void add(const Products& other) {
    floats.add(other.floats);
    integers += other.integers;
  }
};

/// As accurate as a sum of the products, each of which may underflow.
template <class Sum>
Expected<Sum> dot(const Products& products, size_t n, bool random_data = true) {
  if constexpr (std::is_integral_v<Sum>) {
    return {static_cast<Wider<Sum>>(static_cast<Sum>(products.integers))};
  } else {
    Expected<Sum> expected = sum<Sum>(products.floats, n, random_data);
    expected.tolerance += static_cast<Wider<Sum>>(n) * std::numeric_limits<Sum>::denorm_min();
    return expected;
  }
}

}  // namespace triptych::reference
