#include "kernels/openmp/axpy.hpp"

#include "backends/openmp/queue.hpp"

namespace triptych::openmp {
namespace {

template <class Kernel>
auto launch(Kernel kernel) {
  return [kernel]<class T>(Queue& queue, const TypedCall<T>& call) {
    kernel(queue.cpu, static_cast<T>(call.options.alpha), call.in(0), call.in(1), call.out(),
           call.output.size());
  };
}

Table axpy_rows() {
  return {
      row(Op::axpy, "serial", Floats{}, idea::serial,
          launch([](const Cpu&, auto... arguments) { axpy_serial(arguments...); })),
      row(Op::axpy, "textbook", Floats{}, idea::parallel_for,
          launch([](const Cpu&, auto... arguments) { axpy_textbook(arguments...); })),
      row(Op::axpy, "tuned", Floats{}, idea::streaming,
          launch([](const Cpu& cpu, auto... arguments) { axpy_tuned(cpu, arguments...); })),
  };
}

const Registered registered(axpy_rows);

}  // namespace
}  // namespace triptych::openmp
