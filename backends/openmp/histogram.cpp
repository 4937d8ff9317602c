#include "kernels/openmp/histogram.hpp"

#include "backends/core/histogram_bins.hpp"
#include "backends/openmp/queue.hpp"
#include "kernels/openmp/histogram_tuned.hpp"

namespace triptych::openmp {
namespace {

template <class T>
BinRule<T> rule_of(const TypedCall<T>& call) {
  const auto [rule, edges] = detail::bins_of<T>(call);
  return {.low = rule.low,
          .high = rule.high,
          .scale = rule.scale,
          .start = rule.start,
          .trusted = rule.trusted,
          .last = rule.last,
          .edges = detail::address_of<const T>(edges)};
}

template <class Kernel>
auto launch(Kernel kernel) {
  return [kernel]<class T>(Queue&, const TypedCall<T>& call) {
    kernel(call.in(0), call.inputs[0].size(), rule_of(call),
           std::span(call.template out<std::int64_t>(), call.output.size()));
  };
}

constexpr auto launch_tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const TunedHistogram<T> histogram(queue.cpu, call.inputs[0].size(), rule_of(call),
                                    call.output.size());
  histogram(call.in(0), call.template out<std::int64_t>(),
            scratch_for<std::int64_t>(call, histogram.scratch_size()));
};

Table histogram_rows() {
  return {
      row(Op::histogram, "serial", Numbers{}, idea::serial,
          launch([](auto... arguments) { histogram_serial(arguments...); })),
      row(Op::histogram, "textbook", Numbers{},
          "the same loop under `omp parallel for`, with `omp atomic`",
          launch([](auto... arguments) { histogram_textbook(arguments...); })),
      row(Op::histogram, "tuned", Numbers{},
          "vector code finds the bins, and each core counts in bins of its own", launch_tuned),
  };
}

const Registered registered(histogram_rows);

}  // namespace
}  // namespace triptych::openmp
