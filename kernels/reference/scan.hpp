#pragma once

#include "kernels/reference/sum.hpp"

namespace triptych::reference {

/// The sum of the elements so far. Each element of a scan is held to the rule of `sum`.
template <class T>
class RunningSum {
 public:
  void add(T value) {
    total_ += static_cast<Total>(value);
    if constexpr (std::is_floating_point_v<T>) magnitudes_ += finite_magnitude<Wider<T>>(value);
    ++count_;
  }
  void add(const RunningSum& later) {
    total_ += later.total_;
    magnitudes_ += later.magnitudes_;
    count_ += later.count_;
  }

  /// A scan that is `chained` adds the totals of its tiles one after another, in `T`.
  Expected<T> expected(bool random_data, bool chained) const {
    if constexpr (std::is_integral_v<T>) {
      return wrapped(total_);
    } else {
      Wider<T> relative = sum_allowance<T>(count_, random_data);
      if (chained) {
        const double tiles = static_cast<double>(count_) / 2048;
        relative += unit_roundoff<T> * (random_data ? std::sqrt(tiles) : tiles);
      }
      // Less than any `T`, and yet not 0, so that a sum of zeros may have either sign.
      constexpr Wider<T> least = std::numeric_limits<Wider<T>>::min();
      return {total_, relative * magnitudes_ + least, !may_overflow<T>(magnitudes_, relative)};
    }
  }

 private:
  using Total = std::conditional_t<std::is_integral_v<T>, std::uint32_t, Wider<T>>;
  Total total_ = 0;
  Wider<T> magnitudes_ = 0;
  size_t count_ = 0;
};

}  // namespace triptych::reference
