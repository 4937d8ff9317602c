#include "backends/opencl/cpu_shape.hpp"

namespace triptych::opencl {
namespace {

/// In the order of the kernel's `Operation`.
constexpr std::array served{Op::copy, Op::add, Op::subtract, Op::hadamard, Op::distance, Op::axpy};

/// Of the output, for one work-group. Much less would not be worth waking another core for.
constexpr std::size_t share_bytes = std::size_t{256} << 10;

auto launch(Op op) {
  const auto operation = static_cast<cl_int>(std::ranges::find(served, op) - served.begin());
  return [op, operation]<class T>(Queue& queue, const detail::TypedCall<T>& call) {
    // An output that is also an input is read anyway, so streaming would spare nothing.
    const bool in_place = std::ranges::any_of(call.inputs, [&](const AnyView& input) {
      return buffer_of(input) == buffer_of(call.output) && input.offset() == call.output.offset();
    });
    const T alpha = op == Op::axpy ? static_cast<T>(call.options.alpha) : T{};
    queue.launch({"elementwise_cpu.cl", "elementwise_cpu",
                  arithmetic_definitions(queue.device, call.dtype())},
                 lone_items(ceil_div(call.output.size_bytes(), share_bytes)), call.inputs.front(),
                 call.inputs.back(), call.output, call.output.size(), operation, alpha,
                 in_place ? 0 : Cores(queue.device).streams(call));
  };
}

Table elementwise_cpu_rows() {
  constexpr const char* stretches = "a long stretch a core, in vectors, with streaming stores";
  Table rows;
  for (const Op op : served) {
    const bool floats_only = op == Op::distance || op == Op::axpy;
    rows.push_back(floats_only ? row(op, cpu_shaped, Floats{}, stretches, launch(op))
                               : row(op, cpu_shaped, Numbers{}, stretches, launch(op)));
  }
  return rows;
}

const Registered registered(elementwise_cpu_rows);

}  // namespace
}  // namespace triptych::opencl
