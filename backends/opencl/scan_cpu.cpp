#include "backends/opencl/cpu_shape.hpp"

namespace triptych::opencl {
namespace {

/// The stretches do not depend on the number of cores, so neither does the rounding.
constexpr std::size_t stretch_bytes = std::size_t{128} << 10;
/// Each group adds up the totals of those before it in its wave, which must stay cheap.
constexpr std::size_t most_groups = 256;
/// As in the kernel: the sum that each wave starts from, and what rounding has lost of it.
constexpr std::size_t running_sum_size = 2;

void launch(Queue& queue, const Call& call) {
  const Cores cores(queue.device);
  const DType dtype = call.dtype();
  const std::size_t n = call.output.size(), stretch = stretch_bytes / size_of(dtype);
  const std::size_t stretches = ceil_div(n, stretch);
  // Two waves are in the cache at a time, and leave most of it to others.
  const std::size_t cached = round_up(cores.cache_bytes / 8 / stretch_bytes + 1, cores.count);
  const std::size_t groups = std::min({stretches, cached, most_groups});
  const std::size_t waves = ceil_div(stretches, groups);
  const AnyView notes = call.scratch({dtype, waves * (running_sum_size + groups)});

  const KernelName kernel{"scan_cpu.cl", "scan_cpu", arithmetic_definitions(queue.device, dtype)};
  for (cl_long wave = stretches == 1 ? 0 : -1; wave < static_cast<cl_long>(waves); ++wave) {
    queue.launch(kernel, lone_items(groups), call.inputs[0], call.output, notes, n, stretch, wave,
                 cl_int{call.options.exclusive}, cores.streams(call));
  }
}

Table scan_cpu_rows() {
  return {row(Op::scan, cpu_shaped, Numbers{},
              "waves that fit the cache: each launch scans one, and adds up the next", launch)};
}

const Registered registered(scan_cpu_rows);

}  // namespace
}  // namespace triptych::opencl
