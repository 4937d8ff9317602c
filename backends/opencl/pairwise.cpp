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

void tuned(Queue& queue, const Call& call) {
  const Device& device = queue.device;
  const detail::PairwiseSize size(call);
  const std::size_t element_bytes = size_of(call.dtype());
  const std::size_t best = detail::best_pairwise_tile(size, element_bytes, device.compute_units);
  detail::PairwiseTile tile = detail::pairwise_tiles(element_bytes).at(best);
  if (tile.shared_bytes() > device.local_bytes) tile.packs /= 2;
  constexpr std::size_t threads = detail::PairwiseTile::threads;
  if (threads > device.max_group_size || tile.shared_bytes() > device.local_bytes)
    return textbook(queue, call);
  const char* const kernel =
      detail::suits_short_points(call, best) ? "pairwise_short_points" : "pairwise_tuned";
  queue.launch({"pairwise.cl", kernel,
                fmt::format("-DT={} -DWIDTH={} -DTHREADS={} -DLANES={} -DTM={} -DTN={} "
                            "-DPACKS={}{}",
                            type_name(call.dtype()), pack_width(call.dtype(), true), threads,
                            tile.lanes, tile.tm, tile.tn, tile.packs, device.register_limit(128))},
               grid_for(tile.count(size) * threads, threads), call.inputs[0], call.inputs[1],
               call.output, size.m, size.n, size.d);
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
