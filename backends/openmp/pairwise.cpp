#include "kernels/openmp/pairwise.hpp"

#include "backends/openmp/queue.hpp"
#include "kernels/openmp/pairwise_tuned.hpp"

namespace triptych::openmp {
namespace {

using detail::PairwiseSize;

template <class Kernel>
auto launch(Kernel kernel) {
  return [kernel]<class T>(Queue&, const TypedCall<T>& call) {
    const auto [m, n, d] = PairwiseSize(call);
    kernel(call.in(0), call.in(1), call.out(), m, n, d);
  };
}

constexpr auto launch_tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const auto [m, n, d] = PairwiseSize(call);
  const TunedPairwise<T> pairwise(queue.cpu, call.in(0), call.in(1), call.out(), m, n, d);
  pairwise(scratch_for<T>(call, pairwise.scratch_size()));
};

Table pairwise_rows() {
  return {
      row(Op::pairwise, "serial", Floats{}, "three plain loops on one core",
          launch([](auto... arguments) { pairwise_serial(arguments...); })),
      row(Op::pairwise, "textbook", Floats{}, "the same loops under `omp parallel for`",
          launch([](auto... arguments) { pairwise_textbook(arguments...); })),
      row(Op::pairwise, "tuned", Floats{},
          "packed points feed a tile of distances that stays in vector registers", launch_tuned),
  };
}

const Registered registered(pairwise_rows);

}  // namespace
}  // namespace triptych::openmp
