#include "backends/cuda/radix_sort.cuh"
#include "kernels/cuda/argsort.cuh"

namespace triptych::cuda {
namespace {

using detail::address_of;

constexpr auto textbook = []<class T>(Queue& queue, const TypedCall<T>& call) {
  constexpr unsigned threads = 256;
  detail::for_each_textbook_sort_pass(call, [&](const AnyView& in, const AnyView& out, size_t run) {
    argsort_textbook<<<blocks_for(in.size(), threads), threads, 0, queue.stream>>>(
        call.in(0), address_of<std::int32_t>(in), address_of<std::int32_t>(out), in.size(), run);
  });
};

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  radix_sort<PositionItem<T>>(queue, call);
};

Table argsort_rows() {
  return {
      row(Op::argsort, "textbook", Numbers{}, idea::argsort_textbook, textbook),
      row(Op::argsort, "tuned", Numbers{}, idea::argsort_tuned, tuned),
  };
}

const Registered registered(argsort_rows);

}  // namespace
}  // namespace triptych::cuda
