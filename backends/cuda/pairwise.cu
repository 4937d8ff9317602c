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

template <class T, size_t TILE, bool SHORT_POINTS = false>
auto kernel_of() {
  constexpr detail::PairwiseTile tile = detail::pairwise_tiles(sizeof(T))[TILE];
  constexpr int lanes = tile.lanes, tm = tile.tm, tn = tile.tn, packs = tile.packs;
  if constexpr (SHORT_POINTS) return pairwise_short_points<lanes, tm, tn, T>;
  return pairwise_tuned<lanes, tm, tn, packs, T>;
}

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const std::array kernels{kernel_of<T, 0>(), kernel_of<T, 1>(), kernel_of<T, 2>(),
                           kernel_of<T, 3>()};
  const detail::PairwiseSize size(call);
  const size_t best = detail::best_pairwise_tile(size, sizeof(T), queue.device.multiprocessors);
  const unsigned blocks = blocks_for(detail::pairwise_tiles(sizeof(T)).at(best).count(size), 1);
  const auto kernel =
      detail::suits_short_points(call, best) ? kernel_of<T, 0, true>() : kernels.at(best);
  kernel<<<blocks, pairwise_threads, 0, queue.stream>>>(call.in(0), call.in(1), call.out(), size.m,
                                                        size.n, size.d);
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
