#include "backends/core/description.hpp"

namespace triptych::detail {
namespace {

Layout inner_product(std::span<const Layout> inputs, const Options& options) {
  const DType dtype = like_the_inputs(inputs, options).dtype;
  return {dtype == DType::i32 ? DType::i64 : dtype, 1};
}

long double largest_dot_product(const Shape& shape, long double a, long double b) {
  return a * b * static_cast<long double>(shape.size());
}

const Described dot({.op = Op::dot,
                     .name = "dot",
                     .meaning = "the sum of x * y",
                     .input_count = 2,
                     .dtypes = {DType::f32, DType::f64, DType::i32},
                     .access = Access::reduction,
                     .input_rank = 1,
                     .output = inner_product,
                     .largest_result = largest_dot_product});

}  // namespace
}  // namespace triptych::detail
