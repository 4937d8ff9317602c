#include "kernels/openmp/sort.hpp"

#include "backends/openmp/queue.hpp"
#include "kernels/openmp/sort_merge.hpp"
#include "kernels/openmp/sort_tuned.hpp"

namespace triptych::openmp {
namespace {

template <class Kernel>
auto launch(Kernel kernel) {
  return [kernel]<class T>(Queue&, const TypedCall<T>& call) {
    const size_t n = call.output.size();
    kernel(call.in(0), call.out(), scratch_for<T>(call, n), n);
  };
}

constexpr auto launch_merge = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const MergeSort<T> sort(queue.cpu, call.output.size());
  sort(call.in(0), call.out(), scratch_for<T>(call, sort.scratch_size()));
};

constexpr auto launch_tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  // The portable vectors cannot partition, and merging beats a partition key by key.
  if (queue.cpu.isa == Isa::portable) return launch_merge(queue, call);
  const size_t n = call.output.size();
  sort_tuned(queue.cpu, call.in(0), call.out(), scratch_for<T>(call, n), n);
};

Table sort_rows() {
  return {
      row(Op::sort, "serial", Numbers{}, "the recursive merge sort on one core",
          launch([](auto... arrays) { sort_serial(arrays...); })),
      row(Op::sort, "textbook", Numbers{}, "the same recursion, with each half an `omp task`",
          launch([](auto... arrays) { sort_textbook(arrays...); })),
      row(Op::sort, "merge", Numbers{},
          "tiles are sorted in the cache, then merged several runs a pass, in vector registers",
          launch_merge),
      row(Op::sort, "tuned", Numbers{},
          "a sample divides the keys into buckets, each for a quicksort in vector registers",
          launch_tuned),
  };
}

const Registered registered(sort_rows);

}  // namespace
}  // namespace triptych::openmp
