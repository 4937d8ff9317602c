#include <bit>

#include "backends/core/transpose_tiles.hpp"
#include "backends/cuda/queue.hpp"
#include "kernels/cuda/transpose.cuh"
#include "kernels/cuda/transpose_fitted.cuh"

namespace triptych::cuda {
namespace {

constexpr auto textbook = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const std::size_t rows = call.inputs[0].shape()[0], columns = call.inputs[0].shape()[1];
  const dim3 block(32, 8);
  const dim3 grid(blocks_for(columns, block.x), capped_blocks_for(rows, block.y));
  transpose_textbook<<<grid, block, 0, queue.stream>>>(call.in(0), call.out(), rows, columns);
};

template <int PADDING>
constexpr auto plain_tile = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const std::size_t rows = call.inputs[0].shape()[0], columns = call.inputs[0].shape()[1];
  const unsigned blocks = blocks_for(ceil_div(rows, 32) * ceil_div(columns, 32), 1);
  transpose_tile<PADDING>
      <<<blocks, dim3(32, 8), 0, queue.stream>>>(call.in(0), call.out(), rows, columns);
};

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const std::size_t rows = call.inputs[0].shape()[0], columns = call.inputs[0].shape()[1];
  constexpr detail::FittedBlock block;
  if (const auto tile = detail::fitted_tile(call, block)) {
    transpose_fitted<block.threads, block.loads, block.slots()>
        <<<blocks_for(tile->count(rows), 1), block.threads, 0, queue.stream>>>(
            call.in(0), call.out(), rows, columns, std::bit_cast<FittedTile>(*tile));
    return;
  }
  detail::TransposeTiles::with(call.configuration, [&]<class Tile>(Tile) {
    const unsigned blocks =
        blocks_for(ceil_div(rows, Tile::side) * ceil_div(columns, Tile::side), 1);
    transpose_tuned<Tile::side, Tile::threads, Tile::down_columns>
        <<<blocks, Tile::threads, 0, queue.stream>>>(call.in(0), call.out(), rows, columns);
  });
};

Table transpose_rows() {
  return {
      row(Op::transpose, "textbook", Numbers{}, idea::transpose_textbook, textbook),
      row(Op::transpose, "shared-tile", Numbers{}, idea::transpose_shared_tile, plain_tile<0>),
      row(Op::transpose, "padded-tile", Numbers{}, idea::transpose_padded_tile, plain_tile<1>),
      row(Op::transpose, "tuned", Numbers{}, idea::transpose_tuned, tuned)
          .tunable(DType::f32, detail::TransposeTiles::names()),
  };
}

const Registered registered(transpose_rows);

}  // namespace
}  // namespace triptych::cuda
