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

const Described axpy({.op = Op::axpy,
                      .name = "axpy",
                      .meaning = "alpha * x + y",
                      .input_count = 2,
                      .dtypes = {DType::f32, DType::f64},
                      .access = Access::element_wise,
                      .parameters = {alpha()},
                      .output = like_the_inputs});

}  // namespace
}  // namespace triptych::detail
