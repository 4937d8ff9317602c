#include "backends/core/pairwise_tiles.hpp"
#include "backends/cuda/queue.hpp"
#include "kernels/cuda/pairwise.cuh"

namespace triptych::cuda {
namespace {

static_assert(pairwise_threads == detail::PairwiseTile::threads);

constexpr auto textbook = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const detail::PairwiseSize size(call);
  const unsigned blocks = blocks_for(call.output.size(), pairwise_threads);
  pairwise_textbook<<<blocks, pairwise_threads, 0, queue.stream>>>(
      call.in(0), call.in(1), call.out(), size.m, size.n, size.d);
};

template <class T, size_t TILE>
auto tiled_kernel() {
  constexpr detail::PairwiseTile tile = detail::pairwise_tiles(sizeof(T))[TILE];
  return pairwise_tuned<tile.lanes, tile.tm, tile.tn, tile.packs, T>;
}

/// Calls `launch(out)`, and then adds the splits if there are several.
template <class T, class Launch>
void with_splits(Queue& queue, const TypedCall<T>& call, const detail::CoordinateSplits& splits,
                 Launch launch) {
  T* const results = detail::address_of<T>(detail::first_results(call, splits));
  launch(results);
  if (splits.count == 1) return;
  const size_t count = call.output.size();
  pairwise_add_splits<<<blocks_for(count, pairwise_threads), pairwise_threads, 0, queue.stream>>>(
      results, call.out(), count, splits.count);
}

template <class T>
void from_one_point(Queue& queue, const TypedCall<T>& call) {
  const detail::PairwiseSize size(call);
  const size_t count = call.output.size(), single = size.m == 1 ? 0 : 1;
  const detail::OnePointPlan plan(count, size.d, queue.device.multiprocessors);
  const dim3 grid(blocks_for(plan.blocks, 1), plan.splits.count);
  with_splits(queue, call, plan.splits, [&](T* out) {
    pairwise_one_point<<<grid, pairwise_threads, 0, queue.stream>>>(
        call.in(single), call.in(1 - single), out, count, size.d, plan.splits.depth, plan.lanes);
  });
}

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const detail::PairwiseSize size(call);
  if (size.m == 1 || size.n == 1) return from_one_point(queue, call);

  constexpr auto tiles = detail::pairwise_tiles(sizeof(T));
  const auto plan = detail::plan_pairwise(size, sizeof(T), queue.device.multiprocessors);
  const dim3 grid(blocks_for(tiles.at(plan.tile).count(size), 1), plan.splits.count);
  if (detail::suits_short_points(call, plan)) {
    pairwise_short_points<tiles[0].lanes, tiles[0].tm, tiles[0].tn>
        <<<grid, pairwise_threads, 0, queue.stream>>>(call.in(0), call.in(1), call.out(), size.m,
                                                      size.n, size.d);
    return;
  }
  const std::array kernels{tiled_kernel<T, 0>(), tiled_kernel<T, 1>(), tiled_kernel<T, 2>(),
                           tiled_kernel<T, 3>()};
  with_splits(queue, call, plan.splits, [&](T* out) {
    kernels.at(plan.tile)<<<grid, pairwise_threads, 0, queue.stream>>>(
        call.in(0), call.in(1), out, size.m, size.n, size.d, plan.splits.depth);
  });
};

Table pairwise_rows() {
  return {
      row(Op::pairwise, "textbook", Floats{}, idea::pairwise_textbook, textbook),
      row(Op::pairwise, "tuned", Floats{}, idea::pairwise_tuned, tuned),
  };
}

const Registered registered(pairwise_rows);

}  // namespace
}  // namespace triptych::cuda
