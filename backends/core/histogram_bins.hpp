// Which bin a value falls in, in a form that gives NumPy's answer on every device.
//
// The host computes the edges as NumPy does. A kernel guesses the bin with one multiplication, and
// consults the edges only when the guess lies too near to one of them to be trusted:
//
//   if (!(x >= low && x <= high)) the value is not counted
//   position = (x - low) * scale + start        for i32, x - low is unsigned
//   bin = min(int(position), last)
//   if (!(|position - bin - 0.5| < trusted))
//     while (x < edges[bin]) --bin
//     while (bin < last && x >= edges[bin + 1]) ++bin
#pragma once

#include <cstdint>
#include <type_traits>

#include "backends/core/call.hpp"

namespace triptych::detail {

/// Up to here, a float tells each bin's number from the next.
inline constexpr std::size_t max_bins = std::size_t{1} << 24;

/// Throws unless the options give bins that values of this type can tell apart.
void check_bins(DType dtype, const Options& options);

/// Kernels take it by value, as a struct of the same fields.
template <class T>
struct BinRule {
  using Real = std::conditional_t<std::is_integral_v<T>, float, T>;
  T low, high;
  Real scale, start, trusted;
  std::int32_t last;  ///< the last bin that a value can reach
};

template <class T>
struct Bins {
  BinRule<T> rule;
  AnyView edges;  ///< of `T`, on the device: the least value of each bin
};

/// For float, double and `std::int32_t`.
template <class T>
Bins<T> bins_of(const Call& call);

/// The outer edges. As in NumPy, an empty range grows by a half at each end.
Interval outer_edges(const Options& options);

}  // namespace triptych::detail
