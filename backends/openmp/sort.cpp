#include "kernels/openmp/sort.hpp"

#include "backends/openmp/queue.hpp"
#include "kernels/openmp/sort_merge.hpp"
#include "kernels/openmp/sort_tuned.hpp"

namespace triptych::openmp {
namespace {

template <class Kernel>
auto launch(Kernel kernel) {
  return [kernel]<class T>(Queue& queue, const TypedCall<T>& call) {
    const size_t n = call.output.size();
    kernel(queue.cpu, call.in(0), call.out(), scratch_for<T>(call, n), n);
  };
}

Table sort_rows() {
  return {
      row(Op::sort, "serial", Numbers{}, "the recursive merge sort on one core",
          launch([](const Cpu&, auto... arrays) { sort_serial(arrays...); })),
      row(Op::sort, "textbook", Numbers{}, "the same recursion, with each half an `omp task`",
          launch([](const Cpu&, auto... arrays) { sort_textbook(arrays...); })),
      row(Op::sort, "merge", Numbers{},
          "tiles are sorted in the cache, then merged several runs a pass, in vector registers",
          []<class T>(Queue& queue, const TypedCall<T>& call) {
            const MergeSort<T> sort(queue.cpu, call.output.size());
            sort(call.in(0), call.out(), scratch_for<T>(call, sort.scratch_size()));
          }),
      row(Op::sort, "tuned", Numbers{},
          "a sample divides the keys into buckets, each for a quicksort in vector registers",
          launch([](const Cpu& cpu, auto... arrays) { sort_tuned(cpu, arrays...); })),
  };
}

const Registered registered(sort_rows);

}  // namespace
}  // namespace triptych::openmp
