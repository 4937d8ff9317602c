// The launches of the radix sort, for `sort` and `argsort`.
#pragma once

#include "backends/core/radix_passes.hpp"
#include "backends/cuda/queue.hpp"
#include "kernels/cuda/radix_sort.cuh"

namespace triptych::cuda {

template <class Item, bool LARGE>
void radix_sort_in_tiles(Queue& queue, const Call& call) {
  using detail::address_of;
  constexpr detail::RadixShape shape =
      LARGE ? detail::large_radix_tiles : detail::small_radix_tiles;
  constexpr int threads = shape.threads, items = shape.items(sizeof(Item)), blocks = shape.blocks;
  constexpr size_t shared_bytes = sizeof(RadixTile<threads, items, Item>);
  const detail::RadixArrays arrays(call, sizeof(Item), shape.tile(sizeof(Item)));
  const auto n = static_cast<unsigned>(call.output.size());

  const auto counting_blocks =
      static_cast<unsigned>(std::min(arrays.tiles, 8 * queue.device.multiprocessors));
  radix_count<<<counting_blocks, radix, 0, queue.stream>>>(
      address_of<typename Item::Key>(call.inputs[0]), n, address_of<unsigned>(arrays.tables),
      arrays.table_size);
  const auto kernel = radix_pass<threads, items, blocks, Item>;
  allow_shared_bytes(kernel, shared_bytes);
  for (int pass = 0; pass < arrays.passes; ++pass) {
    kernel<<<blocks_for(arrays.tiles, 1), threads, shared_bytes, queue.stream>>>(
        {address_of<void>(arrays.in(pass)), address_of<void>(arrays.out(pass)), n, pass},
        address_of<unsigned>(arrays.table(pass)), address_of<unsigned>(arrays.next_tile(pass)));
  }
}

template <class Item>
void radix_sort(Queue& queue, const Call& call) {
  if (detail::suits_large_radix_tiles(call.output.size() * sizeof(Item),
                                      queue.device.multiprocessors,
                                      queue.device.max_shared_bytes)) {
    radix_sort_in_tiles<Item, true>(queue, call);
  } else {
    radix_sort_in_tiles<Item, false>(queue, call);
  }
}

}  // namespace triptych::cuda
