#include "backends/opencl/cpu_shape.hpp"

namespace triptych::opencl {
namespace {

/// In the order of the kernel's `Keys`.
constexpr std::array kinds{DType::i32, DType::f32, DType::f64};
/// As in the kernel: the size of a `Dealer`, in items.
constexpr std::size_t digits = 256, dealer_size = digits * 16 + 3 * digits / 2;
/// Fewer keys than this are not worth a launch for each step.
constexpr std::size_t least_share = std::size_t{32} << 10;

void launch(Queue& queue, const Call& call) {
  const Cores cores(queue.device);
  const std::size_t n = call.output.size(), pitch = round_up(n, line_of(DType::i64));
  const std::size_t groups = cores.groups_for(ceil_div(n, least_share));
  const AnyView memory = call.scratch({DType::i64, 2 * pitch + groups * dealer_size});
  const auto kind = static_cast<cl_int>(std::ranges::find(kinds, call.dtype()) - kinds.begin());
  // An ordinary store would first fetch its line, from wherever another core has left it.
  const cl_int streaming{groups > 1};

  const KernelName kernel{"argsort_cpu.cl", "argsort_cpu",
                          fmt::format("-DT=ulong -DLANES={}", cores.lanes(DType::i64))};
  const auto steps = static_cast<cl_int>(2 * size_of(call.dtype()));  // a digit is a byte
  const cl_int steps_at_once = groups == 1 ? steps : 1;
  for (cl_int step = 0; step < steps; step += steps_at_once) {
    queue.launch(kernel, lone_items(groups), call.inputs[0], call.output, memory, n, pitch, kind,
                 step, step + steps_at_once, streaming);
  }
}

Table argsort_cpu_rows() {
  return {row(Op::argsort, cpu_shaped, Numbers{},
              "a radix sort whose items leave small buckets in whole cache lines", launch)};
}

const Registered registered(argsort_cpu_rows);

}  // namespace
}  // namespace triptych::opencl
