// The rows of `sum`, and of `dot`, which differs only in its first pass.
#include <array>

#include "backends/core/sum_passes.hpp"
#include "backends/cuda/packs.cuh"
#include "kernels/cuda/dot.cuh"

namespace triptych::cuda {
namespace {

using detail::address_of;
using detail::SumPass;

/// How a `Wide` is stored between passes.
template <class T>
using Partial = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

/// Calls `launch(in, out)` with the arrays of a pass as pointers of their types: the first pass
/// reads `T`, the last writes its sum, and what lies between is wide.
template <class T, class Launch>
void with_pointers(const SumPass& pass, Launch launch) {
  const auto with_output = [&](const auto* in) {
    if (pass.out.dtype() == dtype_of<Partial<T>>)
      return launch(in, address_of<Partial<T>>(pass.out));
    launch(in, address_of<SumOf<T>>(pass.out));
  };
  if (pass.in.dtype() == dtype_of<T>) return with_output(address_of<T>(pass.in));
  with_output(address_of<Partial<T>>(pass.in));
}

enum class Step { interleaved, textbook, sequential, shuffles };

template <class In, class Out>
auto kernel_of(Step step) {
  const std::array kernels{sum_interleaved<In, Out>, sum_textbook<In, Out>, sum_sequential<In, Out>,
                           sum_shuffles<In, Out>};
  return kernels.at(static_cast<std::size_t>(step));
}

auto launch(Step step) {
  return [step]<class T>(Queue& queue, const TypedCall<T>& call) {
    const std::size_t elements = step >= Step::sequential ? 2 : 1;  // for each thread
    const auto share = [&](const AnyView&) { return sum_threads * elements; };
    detail::for_each_sum_pass(call, dtype_of<Partial<T>>, share, [&](const SumPass& pass) {
      with_pointers<T>(pass, [&]<class In, class Out>(const In* in, Out* out) {
        const unsigned blocks = blocks_for(pass.blocks(), 1);
        if (pass.is_first && call.inputs.size() == 2) {
          dot_textbook<<<blocks, sum_threads, 0, queue.stream>>>(call.in(0), call.in(1), out,
                                                                 pass.in.size());
        } else {
          kernel_of<In, Out>(step)<<<blocks, sum_threads, 0, queue.stream>>>(in, out,
                                                                             pass.in.size());
        }
      });
    });
  };
}

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const auto share = [](const AnyView& in) {
    return detail::tuned_sum_share(in.size(), sum_threads * sum_loads * 16 / size_of(in.dtype()));
  };
  detail::for_each_sum_pass(call, dtype_of<Partial<T>>, share, [&](const SumPass& pass) {
    const unsigned blocks = blocks_for(pass.blocks(), 1);
    const bool aligned = pass.reads_whole_packs(call);
    with_pointers<T>(pass, [&]<class In>(const In* in, auto* out) {
      if (pass.is_first && call.inputs.size() == 2) {
        return with_pack_width<T>(aligned, [&](auto width) {
          dot_tuned<decltype(width)::value><<<blocks, sum_threads, 0, queue.stream>>>(
              call.in(0), call.in(1), out, pass.in.size(), pass.per_block);
        });
      }
      with_pack_width<In>(aligned, [&](auto width) {
        sum_tuned<decltype(width)::value>
            <<<blocks, sum_threads, 0, queue.stream>>>(in, out, pass.in.size(), pass.per_block);
      });
    });
  });
};

Table sum_rows() {
  return {
      row(Op::sum, "interleaved", Numbers{}, idea::sum_interleaved, launch(Step::interleaved)),
      row(Op::sum, "textbook", Numbers{}, idea::sum_textbook, launch(Step::textbook)),
      row(Op::sum, "sequential", Numbers{}, idea::sum_sequential, launch(Step::sequential)),
      row(Op::sum, "shuffles", Numbers{}, idea::sum_shuffles, launch(Step::shuffles)),
      row(Op::sum, "tuned", Numbers{}, idea::sum_tuned, tuned),
      row(Op::dot, "textbook", Numbers{}, idea::dot_textbook, launch(Step::textbook)),
      row(Op::dot, "tuned", Numbers{}, idea::dot_tuned, tuned),
  };
}

const Registered registered(sum_rows);

}  // namespace
}  // namespace triptych::cuda
