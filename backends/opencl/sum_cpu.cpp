#include "backends/core/sum_passes.hpp"
#include "backends/opencl/cpu_shape.hpp"

namespace triptych::opencl {
namespace {

void launch(Queue& queue, const Call& call) {
  const Cores cores(queue.device);
  const DType widest_float = queue.device.has_f64 ? DType::f64 : DType::f32;
  const DType wide = call.dtype() == DType::i32 ? DType::i64 : widest_float;
  // The shares do not depend on the number of cores, so neither does the rounding.
  const auto share = [&](const AnyView& in) {
    constexpr std::size_t stretch = std::size_t{64} << 10;
    // With nothing wider than float, only short runs and more passes keep the error small.
    return wide == DType::f32 ? 32 * cores.lanes(wide)
                              : detail::tuned_sum_share(in.size(), stretch);
  };
  // Sums of products can pass 2^63, and only unsigned arithmetic is defined to wrap.
  const char* accumulator = wide == DType::i64 ? "ulong" : type_name(wide);
  bool multiplies = call.inputs.size() == 2;
  detail::for_each_sum_pass(call, wide, share, [&](const detail::SumPass& pass) {
    queue.launch(
        {"sum_cpu.cl", "sum_cpu",
         fmt::format("-DT={} -DWIDE={} -DOUT={} -DLANES={}", type_name(pass.in.dtype()),
                     accumulator, type_name(pass.out.dtype()), cores.lanes(pass.in.dtype()))},
        lone_items(pass.blocks()), pass.in, multiplies ? call.inputs[1] : pass.in, pass.out,
        pass.in.size(), pass.per_block, cl_int{multiplies});
    multiplies = false;  // later passes add up the partial sums
  });
}

Table sum_cpu_rows() {
  constexpr const char* stretches = "a long stretch a core, into several vectors of accumulators";
  return {row(Op::sum, cpu_shaped, Numbers{}, stretches, launch),
          row(Op::dot, cpu_shaped, Numbers{}, stretches, launch)};
}

const Registered registered(sum_cpu_rows);

}  // namespace
}  // namespace triptych::opencl
