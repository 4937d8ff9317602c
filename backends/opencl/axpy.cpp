#include "backends/opencl/queue.hpp"

namespace triptych::opencl {
namespace {

auto launch(const char* kernel, bool packed) {
  return [=]<class T>(Queue& queue, const detail::TypedCall<T>& call) {
    const std::size_t n = call.output.size();
    const std::size_t width = pack_width(call.dtype(), packed && call.aligned_to(16));
    queue.launch(
        {"axpy.cl", kernel, fmt::format("-DT={} -DWIDTH={}", type_name(call.dtype()), width)},
        grid_for(ceil_div(n, width), queue.device.group_size(256)),
        static_cast<T>(call.options.alpha), call.inputs[0], call.inputs[1], call.output, n);
  };
}

Table axpy_rows() {
  return {
      row(Op::axpy, "textbook", Floats{}, idea::one_element, launch("axpy_textbook", false)),
      row(Op::axpy, "tuned", Floats{}, idea::one_pack, launch("axpy_tuned", true)),
  };
}

const Registered registered(axpy_rows);

}  // namespace
}  // namespace triptych::opencl
