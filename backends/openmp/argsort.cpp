#include "kernels/openmp/argsort.hpp"

#include "backends/openmp/queue.hpp"
#include "kernels/openmp/argsort_tuned.hpp"

namespace triptych::openmp {
namespace {

template <class Kernel>
auto launch(Kernel kernel) {
  return [kernel]<class T>(Queue&, const TypedCall<T>& call) {
    const size_t n = call.output.size();
    kernel(call.in(0), call.template out<std::int32_t>(), scratch_for<Keyed<T>>(call, 2 * n), n);
  };
}

constexpr auto launch_tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const size_t n = call.output.size();
  argsort_tuned(queue.cpu, call.in(0), call.template out<std::int32_t>(),
                scratch_for<double>(call, 2 * n), n);
};

Table argsort_rows() {
  return {
      row(Op::argsort, "serial", Numbers{},
          "a merge sort of keys with their positions, on one core",
          launch([](auto... arrays) { argsort_serial(arrays...); })),
      row(Op::argsort, "textbook", Numbers{}, "the same recursion, with each half an `omp task`",
          launch([](auto... arrays) { argsort_textbook(arrays...); })),
      row(Op::argsort, "tuned", Numbers{},
          "each key and its position are packed into one number, for the tuned sort", launch_tuned),
  };
}

const Registered registered(argsort_rows);

}  // namespace
}  // namespace triptych::openmp
