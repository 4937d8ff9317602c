#include "backends/core/transpose_tiles.hpp"
#include "backends/opencl/queue.hpp"

namespace triptych::opencl {
namespace {

void textbook(Queue& queue, const Call& call) {
  const std::size_t rows = call.inputs[0].shape()[0], columns = call.inputs[0].shape()[1];
  const std::size_t width = queue.device.group_size(32);
  queue.launch(
      {"transpose.cl", "transpose_textbook", fmt::format("-DT={}", type_name(call.dtype()))},
      grid_for(columns, rows, width, queue.device.group_size(256) / width), call.inputs[0],
      call.output, rows, columns);
}

/// `wanted`, or the largest side whose row fits in a work-group and whose tile in local memory.
std::size_t tile_side(const Device& device, DType dtype, std::size_t wanted) {
  std::size_t side = device.group_size(wanted);
  while (side > 1 && side * (side + 1) * size_of(dtype) > device.local_bytes) side /= 2;
  return side;
}

auto plain_tile(int padding) {
  return [padding](Queue& queue, const Call& call) {
    const std::size_t rows = call.inputs[0].shape()[0], columns = call.inputs[0].shape()[1];
    const std::size_t side = tile_side(queue.device, call.dtype(), 32);
    const std::size_t height = std::min(queue.device.group_size(256) / side, side);
    queue.launch(
        {"transpose.cl", "transpose_tile",
         fmt::format("-DT={} -DSIDE={} -DPADDING={}", type_name(call.dtype()), side, padding)},
        {{ceil_div(rows, side) * ceil_div(columns, side), 1, 1}, {side, height, 1}}, call.inputs[0],
        call.output, rows, columns);
  };
}

detail::FittedBlock fitted_block(const Device& device, DType dtype) {
  detail::FittedBlock block;
  block.threads = device.group_size(block.threads);
  while (block.threads > 1 && block.slots() * size_of(dtype) > device.local_bytes)
    block.threads /= 2;
  return block;
}

void tuned(Queue& queue, const Call& call) {
  const std::size_t rows = call.inputs[0].shape()[0], columns = call.inputs[0].shape()[1];
  const detail::FittedBlock block = fitted_block(queue.device, call.dtype());
  if (const auto tile = detail::fitted_tile(call, block)) {
    queue.launch({"transpose_fitted.cl", "transpose_fitted",
                  fmt::format("-DT={} -DTHREADS={} -DLOADS={} -DSLOTS={}", type_name(call.dtype()),
                              block.threads, block.loads, block.slots())},
                 grid_for(tile->count(rows) * block.threads, block.threads), call.inputs[0],
                 call.output, static_cast<cl_uint>(rows), static_cast<cl_uint>(columns), *tile);
    return;
  }
  detail::TransposeTiles::with(call.configuration, [&]<class Tile>(Tile) {
    const std::size_t side = tile_side(queue.device, call.dtype(), Tile::side);
    const std::size_t threads = std::min(queue.device.group_size(Tile::threads), side * side);
    queue.launch({"transpose.cl", "transpose_tuned",
                  fmt::format("-DT={} -DSIDE={} -DTHREADS={} -DDOWN_COLUMNS={:d}",
                              type_name(call.dtype()), side, threads, Tile::down_columns)},
                 grid_for(ceil_div(rows, side) * ceil_div(columns, side) * threads, threads),
                 call.inputs[0], call.output, rows, columns);
  });
}

Table transpose_rows() {
  return {
      row(Op::transpose, "textbook", Numbers{}, idea::transpose_textbook, textbook),
      row(Op::transpose, "shared-tile", Numbers{}, idea::transpose_shared_tile, plain_tile(0)),
      row(Op::transpose, "padded-tile", Numbers{}, idea::transpose_padded_tile, plain_tile(1)),
      row(Op::transpose, "tuned", Numbers{}, idea::transpose_tuned, tuned)
          .tunable(DType::f32, detail::TransposeTiles::names()),
  };
}

const Registered registered(transpose_rows);

}  // namespace
}  // namespace triptych::opencl
