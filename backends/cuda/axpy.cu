#include "backends/cuda/packs.cuh"
#include "kernels/cuda/axpy.cuh"

namespace triptych::cuda {
namespace {

constexpr unsigned threads = 256;

constexpr auto textbook = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const std::size_t n = call.output.size();
  axpy_textbook<<<blocks_for(n, threads), threads, 0, queue.stream>>>(
      static_cast<T>(call.options.alpha), call.in(0), call.in(1), call.out(), n);
};

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const std::size_t n = call.output.size();
  with_pack_width<T>(call.aligned_to(16), [&](auto width) {
    axpy_tuned<decltype(width)::value>
        <<<blocks_for(n, threads * width), threads, 0, queue.stream>>>(
            static_cast<T>(call.options.alpha), call.in(0), call.in(1), call.out(), n);
  });
};

Table axpy_rows() {
  return {
      row(Op::axpy, "textbook", Floats{}, idea::one_element, textbook),
      row(Op::axpy, "tuned", Floats{}, idea::one_pack, tuned),
  };
}

const Registered registered(axpy_rows);

}  // namespace
}  // namespace triptych::cuda
