#include "backends/core/description.hpp"

namespace triptych::detail {
namespace {

void set_exclusive(Options& options, std::string_view text) {
  if (text != "true" && text != "false") reject("exclusive is '{}'; give true or false", text);
  options.exclusive = text == "true";
}

Parameter exclusive() {
  return {.name = "exclusive",
          .meaning = "stop each sum before its own element",
          .set = set_exclusive,
          .get = [](const Options& options) { return fmt::to_string(options.exclusive); },
          .test_values = {"true"},
          .is_flag = true};
}

Layout flattened(std::span<const Layout> inputs, const Options& /*options*/) {
  return {inputs[0].dtype, inputs[0].shape.size()};
}

long double largest_running_sum(const Shape& shape, long double a, long double /*b*/) {
  return a * static_cast<long double>(shape.size());
}

const Described scan({.op = Op::scan,
                      .name = "scan",
                      .meaning = "the running sums of all elements",
                      .input_count = 1,
                      .dtypes = {DType::f32, DType::f64, DType::i32},
                      .access = Access::whole,
                      .parameters = {exclusive()},
                      .output = flattened,
                      .largest_result = largest_running_sum});

}  // namespace
}  // namespace triptych::detail
