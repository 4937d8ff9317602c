#include "kernels/openmp/dot.hpp"

#include "backends/openmp/queue.hpp"

namespace triptych::openmp {
namespace {

template <class Kernel>
auto launch(Kernel kernel) {
  return [kernel]<class T>(Queue& queue, const TypedCall<T>& call) {
    *call.template out<SumOf<T>>() =
        static_cast<SumOf<T>>(kernel(queue.cpu, call.in(0), call.in(1), call.inputs[0].size()));
  };
}

Table dot_rows() {
  return {
      row(Op::dot, "serial", Numbers{}, idea::serial,
          launch([](const Cpu&, auto... arrays) { return dot_serial(arrays...); })),
      row(Op::dot, "textbook", Numbers{}, "the cores share chunks, whose totals are added in order",
          launch([](const Cpu&, auto... arrays) { return dot_textbook(arrays...); })),
      row(Op::dot, "tuned", Numbers{}, "many independent totals a core, in vector registers",
          launch([](const Cpu& cpu, auto... arrays) { return dot_tuned(cpu, arrays...); })),
  };
}

const Registered registered(dot_rows);

}  // namespace
}  // namespace triptych::openmp
