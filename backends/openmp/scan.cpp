#include "kernels/openmp/scan.hpp"

#include "backends/openmp/queue.hpp"
#include "kernels/openmp/scan_tuned.hpp"

namespace triptych::openmp {
namespace {

template <class Kernel>
auto launch(Kernel kernel) {
  return [kernel]<class T>(Queue& queue, const TypedCall<T>& call) {
    using U = Wrapping<T>;
    kernel(queue.cpu, call.template in<U>(0), call.template out<U>(), call.output.size(),
           call.options.exclusive);
  };
}

Table scan_rows() {
  return {
      row(Op::scan, "serial", Numbers{}, idea::serial,
          launch([](const Cpu&, auto... arguments) { scan_serial(arguments...); })),
      row(Op::scan, "textbook", Numbers{}, "sum each chunk, scan the totals, then scan each chunk",
          launch([](const Cpu&, auto... arguments) { scan_textbook(arguments...); })),
      row(Op::scan, "tuned", Numbers{},
          "one pass: a chunk is summed and scanned while it is cached, and looks back for its "
          "carry",
          launch([](const Cpu& cpu, auto... arguments) { scan_tuned(cpu, arguments...); })),
  };
}

const Registered registered(scan_rows);

}  // namespace
}  // namespace triptych::openmp
