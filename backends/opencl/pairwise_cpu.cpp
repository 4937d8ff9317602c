#include "backends/opencl/cpu_shape.hpp"

namespace triptych::opencl {
namespace {

/// As in the kernel.
constexpr std::size_t tile_rows = 4, tile_columns = 2;
struct Plan {
  std::size_t m, n, d;
  std::size_t a_step, b_step;
  std::size_t block = 0, pitch = 0, workspace_size = 0;
};
static_assert(sizeof(Plan) == 8 * sizeof(cl_ulong));

/// A block of points stays in a core's level 2 cache, and a row of its squares in level 1.
constexpr std::size_t block_bytes = std::size_t{256} << 10, row_bytes = 4096;
/// So few points fill no vector, and do not repay packing the others.
constexpr std::size_t few = 8;
/// One panel of longer points would outgrow the level 2 cache.
constexpr std::size_t longest_packed = 4096;
/// Fewer squared differences are not worth waking another core for.
constexpr std::size_t least_share = std::size_t{64} << 10;

void launch(Queue& queue, const Call& call) {
  const Cores cores(queue.device);
  const DType dtype = call.dtype();
  const auto [m, n, d] = detail::PairwiseSize(call);
  const std::size_t lanes = cores.lanes(dtype), line = line_of(dtype);
  const bool packs = d <= longest_packed && (std::min(m, n) > few || d < lanes);
  // Distance is symmetric. The kernel's b should be the smaller set if packing the larger would
  // cost more than scattering the results, and the larger if the smaller would fill no vector.
  const bool swaps = packs && std::min(m, n) <= few ? n < m : m < std::min(n, d);
  Plan plan = swaps ? Plan{n, m, d, 1, n} : Plan{m, n, d, n, 1};

  const std::size_t panel = packs ? tile_columns * lanes : tile_columns;
  const std::size_t fitting = std::min(block_bytes / d, row_bytes) / size_of(dtype);
  plan.block = round_up(std::clamp<std::size_t>(fitting, 1, plan.n), panel);
  plan.pitch = round_up(plan.block, line) + line;
  plan.workspace_size = round_up(tile_rows * plan.pitch + (packs ? plan.block * d : 0), line);

  const std::size_t strips = ceil_div(plan.m, tile_rows) * ceil_div(plan.n, plan.block);
  const std::size_t groups = cores.groups_for(std::min(strips, ceil_div(m * n * d, least_share)));
  // The ends of a streamed row go one by one, which only a long row repays.
  const cl_int streaming = plan.block >= 16 * line ? cores.streams(call) : 0;
  queue.launch({"pairwise_cpu.cl", "pairwise_cpu", arithmetic_definitions(queue.device, dtype)},
               lone_items(groups), call.inputs[swaps ? 1 : 0], call.inputs[swaps ? 0 : 1],
               call.output, call.scratch({dtype, groups * plan.workspace_size}), plan,
               cl_int{packs}, streaming);
}

Table pairwise_cpu_rows() {
  return {row(Op::pairwise, cpu_shaped, Floats{},
              "packed points feed a tile of squared differences in vector registers", launch)};
}

const Registered registered(pairwise_cpu_rows);

}  // namespace
}  // namespace triptych::opencl
