#pragma once

#include <cmath>

#include "kernels/reference/common.hpp"

namespace triptych::reference {

/// The distance between two points of `d` coordinates. Its error is relative to the distance
/// itself, however far from the origin the points are.
template <class T>
class PointDistance {
 public:
  PointDistance(size_t d, bool random_data) : d_(d) {
    // The root halves the error of the sum, whose roundings mostly cancel on random data.
    const auto terms = static_cast<double>(d);
    const double of_sum = (random_data ? std::min(terms, 3 * std::sqrt(terms)) : terms) / 2;
    constexpr double of_difference_and_root = 6;
    allowance_ = (of_difference_and_root + of_sum) * unit_roundoff<T>;
  }

  Expected<T> operator()(const T* a, const T* b) const {
    using Limits = std::numeric_limits<T>;
    const Wider<T> square = squared_distance(a, b);
    const bool overflows = std::isfinite(square) && may_overflow<T>(square, 2 * allowance_);
    const bool underflows = square > 0 && square < Limits::min() / Limits::epsilon();
    const Wider<T> root = std::sqrt(square);
    return {root, allowance_ * root, !overflows && !underflows};
  }

 private:
  Wider<T> squared_distance(const T* a, const T* b) const {
    const auto term = [&](size_t i) {
      const Wider<T> difference = Wider<T>{a[i]} - b[i];
      return difference * difference;
    };
    Wider<T> total = 0;
    size_t i = 0;
    // Four terms to each addition that must wait for the one before.
    for (; i + 4 <= d_; i += 4) total += (term(i) + term(i + 2)) + (term(i + 1) + term(i + 3));
    for (; i < d_; ++i) total += term(i);
    return total;
  }

  size_t d_;
  Wider<T> allowance_;
};

}  // namespace triptych::reference
