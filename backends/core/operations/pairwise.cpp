#include "backends/core/description.hpp"

namespace triptych::detail {
namespace {

Layout distances(std::span<const Layout> inputs, const Options& /*options*/) {
  const Shape &a = inputs[0].shape, &b = inputs[1].shape;
  if (a[1] != b[1]) {
    reject(
        "the points have {} and {} coordinates (shapes {} and {}); give each point a row, and "
        "both arrays as many columns",
        a[1], b[1], to_string(a), to_string(b));
  }
  return {inputs[0].dtype, {a[0], b[0]}};
}

const Described pairwise({.op = Op::pairwise,
                          .name = "pairwise",
                          .meaning = "the distance from each row of a to each row of b",
                          .input_count = 2,
                          .dtypes = {DType::f32, DType::f64},
                          .access = Access::whole,
                          .input_rank = 2,
                          .output = distances});

}  // namespace
}  // namespace triptych::detail
