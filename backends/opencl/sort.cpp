#include "backends/core/radix_passes.hpp"
#include "backends/opencl/radix_sort.hpp"

namespace triptych::opencl {
namespace {

using detail::SortShape;

std::string order_definitions(const Device& device, DType dtype) {
  const bool keeps_subnormals =
      dtype != DType::f32 ||
      (device.handle.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_DENORM) != 0;
  return fmt::format("-DT={} -DKEEPS_SUBNORMALS={:d}", type_name(dtype), keeps_subnormals);
}

void textbook(Queue& queue, const Call& call) {
  const KernelName name{"sort.cl", "sort_textbook", order_definitions(queue.device, call.dtype())};
  const Grid grid = grid_for(call.output.size(), queue.device.group_size(256));
  detail::for_each_textbook_sort_pass(call,
                                      [&](const AnyView& in, const AnyView& out, std::size_t run) {
                                        queue.launch(name, grid, in, out, in.size(), run);
                                      });
}

void argsort_textbook(Queue& queue, const Call& call) {
  const KernelName name{"argsort.cl", "argsort_textbook",
                        order_definitions(queue.device, call.dtype())};
  const Grid grid = grid_for(call.output.size(), queue.device.group_size(256));
  detail::for_each_textbook_sort_pass(
      call, [&](const AnyView& in, const AnyView& out, std::size_t run) {
        queue.launch(name, grid, call.inputs[0], in, out, in.size(), run);
      });
}

/// `shape`, cut down to the device's work-groups and local memory.
SortShape fitted(SortShape shape, const Device& device, std::size_t element_bytes) {
  // A CPU compiles the long sorting network for seconds, and has no registers to hold it in.
  if (device.is_cpu) shape.items = std::min<decltype(shape.items)>(shape.items, 9);
  constexpr std::size_t bookkeeping_bytes = 256;
  shape.threads = device.group_size(shape.threads);
  while (shape.threads > 1 &&
         shape.shared_elements() * element_bytes + bookkeeping_bytes > device.local_bytes) {
    shape.threads /= 2;
  }
  while (!shape.has_enough_threads()) shape.ways /= 2;
  return shape;
}

void merge(Queue& queue, const Call& call) {
  const std::size_t n = call.output.size(), element_bytes = size_of(call.dtype());
  SortShape shape{};
  detail::SortTiles::with(call.configuration, [&]<class Tile>(Tile) {
    shape = fitted(Tile::shape(element_bytes), queue.device, element_bytes);
  });
  const std::string definitions =
      fmt::format("{} -DINTEGRAL={:d} -DTHREADS={} -DITEMS={} -DWAYS={}",
                  order_definitions(queue.device, call.dtype()), call.dtype() == DType::i32,
                  shape.threads, shape.items, shape.ways);
  const Grid tiles = grid_for(ceil_div(n, shape.tile()) * shape.threads, shape.threads);
  detail::for_each_merge_sort_pass(
      call, shape,
      [&](const AnyView& in, const AnyView& out) {
        queue.launch({"sort.cl", "sort_tiles", definitions}, tiles, in, out, n);
      },
      [&](const detail::MergePass& pass) {
        queue.launch({"sort.cl", "find_splits", definitions},
                     grid_for(pass.edges, queue.device.group_size(64)), pass.in, pass.splits, n,
                     pass.run, pass.ways, pass.tiles_per_group, pass.edges);
        queue.launch({"sort.cl", "merge_tiles", definitions}, tiles, pass.in, pass.out, pass.splits,
                     pass.ways, pass.tiles_per_group);
      });
}

void tuned(Queue& queue, const Call& call) {
  if (const auto merging = detail::as_merge_sort(call)) return merge(queue, *merging);
  if (has_room_for_radix_sort(queue.device)) return radix_sort(queue, call, Moved::keys);
  merge(queue, {call.compute, call.inputs, call.output, call.options});
}

void argsort_tuned(Queue& queue, const Call& call) {
  if (has_room_for_radix_sort(queue.device)) return radix_sort(queue, call, Moved::positions);
  argsort_textbook(queue, call);
}

Table sort_rows(const Device& device) {
  return {
      row(Op::sort, "textbook", Numbers{}, idea::sort_textbook, textbook),
      row(Op::sort, "merge", Numbers{}, idea::sort_merge, merge),
      row(Op::sort, "tuned", Numbers{}, idea::sort_tuned, tuned)
          .nvidia_only_if(device.is_nvidia())
          .tunable(DType::f32, detail::tuned_sort_configurations()),
      row(Op::argsort, "textbook", Numbers{}, idea::argsort_textbook, argsort_textbook),
      row(Op::argsort, "tuned", Numbers{}, idea::argsort_tuned, argsort_tuned)
          .nvidia_only_if(device.is_nvidia()),
  };
}

const Registered registered(sort_rows);

}  // namespace
}  // namespace triptych::opencl
