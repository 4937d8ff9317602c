// The rows of `sum`, and of `dot`, which differs only in its first pass.
#include "backends/core/sum_passes.hpp"
#include "backends/opencl/queue.hpp"

namespace triptych::opencl {
namespace {

using detail::SumPass;

constexpr std::size_t loads = 4;

DType wide_type(const Queue& queue, const Call& call) {
  if (call.dtype() == DType::i32) return DType::i64;
  return queue.device.has_f64 ? DType::f64 : DType::f32;
}

/// Each work-item takes up to 8 bytes of local memory.
std::size_t group_size(const Device& device) {
  return device.group_size(std::bit_floor(std::min<std::size_t>(256, device.local_bytes / 8)));
}

/// The passes of one call.
struct Reduction {
  Queue& queue;
  const Call& call;
  std::size_t threads;
  DType wide = wide_type(queue, call);

  /// Launches sum_`step`, or dot_`step` if this pass has two inputs.
  template <class... Counts>
  void launch(const SumPass& pass, const std::string& step, std::size_t width,
              Counts... counts) const {
    const DType in = pass.in.dtype();
    // Unsigned, since a `dot` of integers may wrap.
    const char* const wide_name = wide == DType::i64 ? "ulong" : type_name(wide);
    const std::string definitions = fmt::format(
        "-DT={} -DBATCH={} -DWIDE={} -DOUT={} -DTHREADS={} -DLOADS={} -DWIDTH={} -DNVIDIA={:d}",
        type_name(in), wide == DType::i64 ? wide_name : type_name(in), wide_name,
        type_name(pass.out.dtype()), threads, loads, width, queue.device.is_nvidia());
    const Grid grid = grid_for(pass.blocks() * threads, threads);
    // dot.cl includes sum.cl, so the two share their programs.
    if (pass.is_first && call.inputs.size() == 2) {
      queue.launch({"dot.cl", ("dot_" + step).c_str(), definitions}, grid, pass.in, call.inputs[1],
                   pass.out, counts...);
    } else {
      queue.launch({"dot.cl", ("sum_" + step).c_str(), definitions}, grid, pass.in, pass.out,
                   counts...);
    }
  }
};

void tuned(Queue& queue, const Call& call) {
  const Reduction reduction{queue, call, group_size(queue.device)};
  const auto share = [&](const AnyView& in) {
    const std::size_t tile = reduction.threads * loads * 16 / size_of(in.dtype());
    // With nothing wider than float, only short runs and more passes keep the error small.
    return reduction.wide == DType::f32 ? tile : detail::tuned_sum_share(in.size(), tile);
  };
  detail::for_each_sum_pass(call, reduction.wide, share, [&](const SumPass& pass) {
    const std::size_t width = pack_width(pass.in.dtype(), pass.reads_whole_packs(call));
    reduction.launch(pass, "tuned", width, pass.in.size(), pass.per_block);
  });
}

/// A step of the ladder, whose work-items each load `elements`.
auto step(const char* name, std::size_t elements) {
  return [=](Queue& queue, const Call& call) {
    // With one work-item a group, the passes would never end.
    const Reduction reduction{queue, call, std::max<std::size_t>(2, group_size(queue.device))};
    const auto share = [&](const AnyView&) { return reduction.threads * elements; };
    detail::for_each_sum_pass(call, reduction.wide, share, [&](const SumPass& pass) {
      reduction.launch(pass, name, 1, pass.in.size());
    });
  };
}

Table sum_rows(const Device& device) {
  const auto step_row = [&](Op op, const char* name, const char* idea, std::size_t elements) {
    return row(op, name, Numbers{}, idea, step(name, elements))
        .only_if(device.max_group_size > 1, "it needs work-groups of two or more");
  };
  return {
      step_row(Op::sum, "interleaved", idea::sum_interleaved, 1),
      step_row(Op::sum, "textbook", idea::sum_textbook, 1),
      step_row(Op::sum, "sequential", idea::sum_sequential, 2),
      step_row(Op::sum, "shuffles", idea::sum_shuffles, 2)
          .nvidia_only_if(true)
          .only_if(device.is_nvidia(), "OpenCL 1.2 has no shuffles, so it needs NVIDIA's PTX"),
      row(Op::sum, "tuned", Numbers{}, idea::sum_tuned, tuned),
      step_row(Op::dot, "textbook", idea::dot_textbook, 1),
      row(Op::dot, "tuned", Numbers{}, idea::dot_tuned, tuned),
  };
}

const Registered registered(sum_rows);

}  // namespace
}  // namespace triptych::opencl
