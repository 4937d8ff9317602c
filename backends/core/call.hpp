// What a launcher is given: one checked call of an operation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>

#include "backends/core/allocation.hpp"
#include "triptych/operation.hpp"

namespace triptych::detail {

/// The arrays suit the operation, belong to the device, and are not empty.
struct Call {
  Compute& compute;
  std::span<const AnyView> inputs;
  const AnyView& output;
  const Options& options;
  /// An index into the row's configurations for this type; 0 is the default.
  std::size_t configuration = 0;
  /// `hello` only.
  Dim3 grid{}, block{};

  DType dtype() const { return inputs.empty() ? output.dtype() : inputs[0].dtype(); }

  /// Working memory, aligned like a new buffer. Every call on a queue gets the same block, so ask
  /// once, for all that the launch needs, and divide it with `view`.
  AnyView scratch(const Layout& layout) const;

  /// A table that the host computes and a kernel reads. The queue keeps the last one, so `upload`
  /// is called only when the key changes.
  AnyView lookup_table(const std::string& key, const std::function<AnyView()>& upload) const;

  /// Whether every array starts at a multiple of `bytes` within its allocation.
  bool aligned_to(std::size_t bytes) const {
    const auto aligned = [&](const AnyView& view) { return byte_offset(view) % bytes == 0; };
    return aligned(output) && std::ranges::all_of(inputs, aligned);
  }
};

/// A `Call` whose inputs are known to hold `T`.
template <class T>
struct TypedCall : Call {
  template <class As = T>
  const As* in(std::size_t index) const {
    return address_of<const As>(inputs[index]);
  }
  template <class As = T>
  As* out() const {
    return address_of<As>(output);
  }
};

/// C is m x n, A is m x k and B is k x n.
struct MatmulSize {
  explicit MatmulSize(const Call& call)
      : m(call.output.shape()[0]), n(call.output.shape()[1]), k(call.inputs[0].shape()[1]) {}
  std::size_t m, n, k;
};

/// The distances from m points to n points, of d coordinates each.
struct PairwiseSize {
  explicit PairwiseSize(const Call& call)
      : m(call.output.shape()[0]), n(call.output.shape()[1]), d(call.inputs[0].shape()[1]) {}
  std::size_t m, n, d;
};

/// `i32` arithmetic wraps. Signed overflow is undefined, and unsigned gives the same bits.
template <class T>
using Wrapping = std::conditional_t<std::is_same_v<T, std::int32_t>, std::uint32_t, T>;

constexpr std::size_t ceil_div(std::size_t count, std::size_t step) {
  return (count + step - 1) / step;
}
constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return ceil_div(count, step) * step;
}

}  // namespace triptych::detail
