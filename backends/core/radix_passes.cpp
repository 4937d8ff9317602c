#include "backends/core/radix_passes.hpp"

#include "triptych/compute.hpp"

namespace triptych::detail {
namespace {

constexpr std::size_t by_length_configuration = 0, first_merge_configuration = 2;

/// A cell of the look-back holds a position and its mark in 32 bits.
constexpr std::size_t most_radix_keys = (std::size_t{1} << 32) - (std::size_t{1} << 17);

/// Up to here the merge sort's few launches end before the radix sort's passes do.
constexpr std::size_t most_merged_keys(DType dtype) {
  return size_of(dtype) == 4 ? 1 << 15 : 1 << 16;
}

}  // namespace

std::vector<std::string> tuned_sort_configurations() {
  std::vector<std::string> names = SortTiles::names();
  names.insert(names.begin(), {"by-length", "radix"});
  return names;
}

std::optional<Call> as_merge_sort(const Call& call) {
  const std::size_t n = call.output.size();
  const bool is_named = call.configuration >= first_merge_configuration;
  const bool is_short =
      call.configuration == by_length_configuration && n <= most_merged_keys(call.dtype());
  if (!is_named && !is_short && n <= most_radix_keys) return std::nullopt;
  Call merging = call;
  merging.configuration = is_named ? call.configuration - first_merge_configuration : 0;
  return merging;
}

bool suits_large_radix_tiles(std::size_t array_bytes, std::size_t multiprocessors,
                             std::size_t shared_bytes) {
  constexpr RadixShape large = large_radix_tiles;
  constexpr std::size_t least_waves = 3;  // the last may leave most of the device idle
  return large.blocks * large.shared_bytes() <= shared_bytes &&
         array_bytes >= least_waves * large.blocks * multiprocessors * large.tile(1);
}

RadixArrays::RadixArrays(const Call& call, std::size_t item_bytes, std::size_t tile)
    : passes(static_cast<int>(size_of(call.dtype()))),
      tiles(ceil_div(call.output.size(), tile)),
      table_size((tiles + 1) * radix_digits),
      keys_(call.inputs[0]),
      results_(call.output) {
  // The passes are even in number, so an output that can hold the items serves as the second spare.
  const bool output_holds_items = item_bytes == size_of(call.output.dtype());
  const std::size_t spare_size = round_up(call.output.size() * item_bytes / 4, radix_digits);
  const std::size_t spares_size = output_holds_items ? spare_size : 2 * spare_size;
  const std::size_t tables_size = passes * (table_size + 1);
  const AnyView memory = call.scratch({DType::i32, spares_size + tables_size});
  spares_ = {memory.view(0, spare_size),
             output_holds_items ? call.output : memory.view(spare_size, spare_size)};
  tables = memory.view(spares_size, tables_size);
  call.compute.zero(tables);
}

}  // namespace triptych::detail
