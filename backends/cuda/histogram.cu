#include <bit>

#include "backends/core/histogram_windows.hpp"
#include "backends/cuda/packs.cuh"
#include "kernels/cuda/histogram.cuh"
#include "triptych/compute.hpp"

namespace triptych::cuda {
namespace {

constexpr unsigned threads = 256;

/// What every kernel takes. The counts start at zero.
template <class T>
struct Histogram {
  explicit Histogram(const TypedCall<T>& call)
      : bins(detail::bins_of<T>(call)),
        in(call.in(0)),
        counts(call.template out<Count>()),
        n(call.inputs[0].size()) {
    call.compute.zero(call.output);
  }

  BinRule<T> rule() const { return std::bit_cast<BinRule<T>>(bins.rule); }
  const T* edges() const { return detail::address_of<T>(bins.edges); }
  /// For a kernel that strides over the elements.
  unsigned blocks(const Device& device) const {
    return blocks_for(detail::histogram_blocks(n, 4 * threads, 8 * device.multiprocessors), 1);
  }

  detail::Bins<T> bins;
  const T* in;
  Count* counts;
  size_t n;
};

constexpr auto textbook = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const Histogram<T> job(call);
  histogram_textbook<<<blocks_for(job.n, threads), threads, 0, queue.stream>>>(
      job.in, job.counts, job.n, job.rule(), job.edges());
};

constexpr auto privatised = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const Histogram<T> job(call);
  const int private_bins = std::min(job.rule().last + 1, 8192);
  histogram_privatised<<<job.blocks(queue.device), threads, private_bins * sizeof(unsigned),
                         queue.stream>>>(job.in, job.counts, job.n, job.rule(), job.edges(),
                                         private_bins);
};

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const Histogram<T> job(call);
  // A block takes all of a multiprocessor's registers.
  const auto windows = detail::histogram_windows(job.bins.rule, job.n, queue.device.multiprocessors,
                                                 queue.device.max_shared_bytes);
  if (!windows) {
    histogram_runs<<<job.blocks(queue.device), threads, 0, queue.stream>>>(
        job.in, job.counts, job.n, job.rule(), job.edges());
    return;
  }
  with_pack_width<T>(detail::byte_offset(call.inputs[0]) % 16 == 0, [&](auto width) {
    constexpr int block = detail::histogram_threads, WIDTH = decltype(width)::value;
    constexpr int loads = detail::histogram_loads * 16 / sizeof(T) / WIDTH;
    const auto kernel = histogram_tuned<block, loads, WIDTH, T>;
    const size_t shared_bytes = (windows->bins + 1) * sizeof(unsigned);
    // The same for every call, because queues on other threads launch this kernel too.
    allow_shared_bytes(kernel, queue.device.max_shared_bytes);
    kernel<<<blocks_for(windows->blocks, 1), block, shared_bytes, queue.stream>>>(
        job.in, job.counts, job.n, job.rule(), job.edges(), static_cast<unsigned>(windows->bins),
        static_cast<unsigned>(windows->count));
  });
};

Table histogram_rows() {
  return {
      row(Op::histogram, "textbook", Numbers{}, idea::histogram_textbook, textbook),
      row(Op::histogram, "privatised", Numbers{}, idea::histogram_privatised, privatised),
      row(Op::histogram, "tuned", Numbers{}, idea::histogram_tuned, tuned),
  };
}

const Registered registered(histogram_rows);

}  // namespace
}  // namespace triptych::cuda
