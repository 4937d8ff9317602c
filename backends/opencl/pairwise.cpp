#include "backends/core/pairwise_tiles.hpp"
#include "backends/opencl/queue.hpp"

namespace triptych::opencl {
namespace {

void textbook(Queue& queue, const Call& call) {
  const detail::PairwiseSize size(call);
  queue.launch({"pairwise.cl", "pairwise_textbook", fmt::format("-DT={}", type_name(call.dtype()))},
               grid_for(call.output.size(), queue.device.group_size(256)), call.inputs[0],
               call.inputs[1], call.output, size.m, size.n, size.d);
}

constexpr std::size_t threads = detail::PairwiseTile::threads;

KernelName tuned_kernel(const char* name, const Device& device, DType dtype,
                        const detail::PairwiseTile& tile) {
  return {"pairwise.cl", name,
          fmt::format("-DT={} -DWIDTH={} -DTHREADS={} -DLANES={} -DTM={} -DTN={} -DPACKS={}{}",
                      type_name(dtype), pack_width(dtype, true), threads, tile.lanes, tile.tm,
                      tile.tn, tile.packs, device.register_limit(128))};
}

void tuned(Queue& queue, const Call& call) {
  const Device& device = queue.device;
  const detail::PairwiseSize size(call);
  const std::size_t element_bytes = size_of(call.dtype()), count = call.output.size();
  const auto plan = detail::plan_pairwise(size, element_bytes, device.compute_units);
  detail::PairwiseTile tile = detail::pairwise_tiles(element_bytes).at(plan.tile);
  if (tile.shared_bytes() > device.local_bytes) tile.packs /= 2;
  if (threads > device.max_group_size || tile.shared_bytes() > device.local_bytes)
    return textbook(queue, call);

  const auto kernel = [&](const char* name) {
    return tuned_kernel(name, device, call.dtype(), tile);
  };
  const auto with_splits = [&](const detail::CoordinateSplits& splits, std::size_t groups,
                               const auto& launch) {
    const AnyView results = detail::first_results(call, splits);
    launch(Grid{{groups, splits.count, 1}, {threads, 1, 1}}, results);
    if (splits.count == 1) return;
    queue.launch(kernel("pairwise_add_splits"), grid_for(count, threads), results, call.output,
                 count, splits.count);
  };
  const AnyView &a = call.inputs[0], &b = call.inputs[1];
  if (size.m == 1 || size.n == 1) {
    const detail::OnePointPlan one(count, size.d, device.compute_units);
    with_splits(one.splits, one.blocks, [&](const Grid& grid, const AnyView& out) {
      queue.launch(kernel("pairwise_one_point"), grid, size.m == 1 ? a : b, size.m == 1 ? b : a,
                   out, count, size.d, one.splits.depth, static_cast<cl_uint>(one.lanes));
    });
  } else if (detail::suits_short_points(call, plan)) {
    queue.launch(kernel("pairwise_short_points"), grid_for(tile.count(size) * threads, threads), a,
                 b, call.output, size.m, size.n, size.d);
  } else {
    with_splits(plan.splits, tile.count(size), [&](const Grid& grid, const AnyView& out) {
      queue.launch(kernel("pairwise_tuned"), grid, a, b, out, size.m, size.n, size.d,
                   plan.splits.depth);
    });
  }
}

Table pairwise_rows() {
  return {
      row(Op::pairwise, "textbook", Floats{}, idea::pairwise_textbook, textbook),
      row(Op::pairwise, "tuned", Floats{}, idea::pairwise_tuned, tuned),
  };
}

const Registered registered(pairwise_rows);

}  // namespace
}  // namespace triptych::opencl
