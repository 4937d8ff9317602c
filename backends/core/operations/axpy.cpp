#include <cmath>
#include <limits>

#include "backends/core/description.hpp"

namespace triptych::detail {
namespace {

Parameter alpha() {
  return {.name = "alpha",
          .meaning = "the factor of x",
          .set = [](Options& options,
                    std::string_view text) { options.alpha = parse_parameter("alpha", text); },
          .get = [](const Options& options) { return fmt::to_string(options.alpha); },
          .test_values = {"0", "-2.7"}};
}

Layout scaled_sum(std::span<const Layout> inputs, const Options& options) {
  const bool overflows = inputs[0].dtype == DType::f32 && std::isfinite(options.alpha) &&
                         std::fabs(options.alpha) > std::numeric_limits<float>::max();
  if (overflows) reject("alpha is {}, which f32 cannot hold; compute in f64", options.alpha);
  return like_the_inputs(inputs, options);
}

const Described axpy({.op = Op::axpy,
                      .name = "axpy",
                      .meaning = "alpha * x + y",
                      .input_count = 2,
                      .dtypes = {DType::f32, DType::f64},
                      .access = Access::element_wise,
                      .parameters = {alpha()},
                      .output = scaled_sum});

}  // namespace
}  // namespace triptych::detail
