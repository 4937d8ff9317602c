#include "kernels/reference/axpy.hpp"

#include "bench/cases/workload.hpp"

namespace triptych::bench {
namespace {

Verdict verify(const Attempt& attempt) {
  return with_float(attempt.dtype(), [&]<class T>(T) {
    const auto x = elements<T>(attempt.inputs[0]), y = elements<T>(attempt.inputs[1]);
    const auto alpha = static_cast<T>(attempt.options.alpha);
    return check_every_element<T>(
        attempt.output, [&](std::size_t i) { return reference::axpy(alpha, x[i], y[i]); });
  });
}

/// With the default of 1, a plain addition would pass.
void set_alpha(Options& options, DType /*dtype*/, const Shape& /*size*/) { options.alpha = 1.7; }

}  // namespace

Workload axpy_workload() {
  return {.op = Op::axpy,
          .rate = Rate::bytes,
          .size_for = any_size,
          .input_shapes = two_inputs,
          .operations = [](const Shape& size) { return 2.0 * static_cast<double>(size.size()); },
          .verify = verify,
          .default_sizes = {.large = 1 << 28, .small = 1 << 24},
          .awkward_sizes = {0, 1, 3, 255, 257, 1024, 4097, 16383, 140009, {7, 13}},
          .set_parameters = set_alpha};
}

}  // namespace triptych::bench
