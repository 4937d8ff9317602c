#include "backends/opencl/radix_sort.hpp"

#include <limits>

#include "backends/core/radix_passes.hpp"

namespace triptych::opencl {
namespace {

using detail::RadixShape;

/// For devices of unknown registers. It is also quick for a CPU's driver to compile.
constexpr RadixShape modest_tiles{256, 64, 4};

RadixShape shape_for(const Device& device, std::size_t array_bytes) {
  if (!device.is_nvidia()) return modest_tiles;
  const bool large = device.max_group_size >= detail::large_radix_tiles.threads &&
                     detail::suits_large_radix_tiles(array_bytes, device.compute_units,
                                                     device.granted_local_bytes());
  return large ? detail::large_radix_tiles : detail::small_radix_tiles;
}

int fraction_bits(DType dtype) {
  if (dtype == DType::i32) return 0;
  return (dtype == DType::f32 ? std::numeric_limits<float>::digits
                              : std::numeric_limits<double>::digits) -
         1;
}

}  // namespace

bool has_room_for_radix_sort(const Device& device) {
  return device.max_group_size >= modest_tiles.threads &&
         device.local_bytes >= modest_tiles.shared_bytes();
}

void radix_sort(Queue& queue, const Call& call, Moved moved) {
  const Device& device = queue.device;
  const std::size_t n = call.output.size(), key_bytes = size_of(call.dtype());
  const std::size_t item_bytes = moved == Moved::keys ? key_bytes : 2 * key_bytes;
  const RadixShape shape = shape_for(device, n * item_bytes);
  const detail::RadixArrays arrays(call, item_bytes, shape.tile(item_bytes));
  constexpr std::size_t registers = 65536;  // of a multiprocessor
  const std::string definitions = fmt::format(
      "-DCODE={} -DFRACTION_BITS={} -DPOSITIONS={:d} -DTHREADS={} -DITEMS={} -DNVIDIA={:d}{}",
      key_bytes == 4 ? "uint" : "ulong", fraction_bits(call.dtype()), moved == Moved::positions,
      shape.threads, shape.items(item_bytes), device.is_nvidia(),
      device.register_limit(registers / (shape.blocks * shape.threads) / 8 * 8));

  const std::size_t counting_groups =
      std::min(arrays.tiles, 2048 / shape.threads * device.compute_units);
  queue.launch({"radix_sort.cl", "radix_count", definitions},
               grid_for(counting_groups * shape.threads, shape.threads), call.inputs[0], n,
               arrays.tables, arrays.table_size);
  const auto bytes_of = [](const AnyView& view) {
    return detail::Allocation::retyped(view, DType::u8);
  };
  const KernelName pass_kernel{"radix_sort.cl", "radix_pass", definitions};
  for (cl_int pass = 0; pass < arrays.passes; ++pass) {
    queue.launch(pass_kernel, grid_for(arrays.tiles * shape.threads, shape.threads),
                 bytes_of(arrays.in(pass)), bytes_of(arrays.out(pass)), static_cast<cl_uint>(n),
                 pass, arrays.table(pass), arrays.next_tile(pass));
  }
}

}  // namespace triptych::opencl
