#include "backends/cuda/radix_sort.cuh"
#include "kernels/cuda/sort.cuh"

namespace triptych::cuda {
namespace {

using detail::address_of;

constexpr auto textbook = []<class T>(Queue& queue, const TypedCall<T>& call) {
  constexpr unsigned threads = 256;
  detail::for_each_textbook_sort_pass(call, [&](const AnyView& in, const AnyView& out, size_t run) {
    sort_textbook<<<blocks_for(in.size(), threads), threads, 0, queue.stream>>>(
        address_of<T>(in), address_of<T>(out), in.size(), run);
  });
};

template <class T, class Tile>
void sort_with(Queue& queue, const Call& call) {
  constexpr detail::SortShape shape = Tile::shape(sizeof(T));
  static_assert(shape.has_enough_threads());
  constexpr int threads = shape.threads, items = shape.items, ways = shape.ways;
  constexpr unsigned split_threads = 64;
  const size_t n = call.output.size();
  const unsigned tiles = blocks_for(n, shape.tile());
  detail::for_each_merge_sort_pass(
      call, shape,
      [&](const AnyView& in, const AnyView& out) {
        sort_tiles<threads, items>
            <<<tiles, threads, 0, queue.stream>>>(address_of<T>(in), address_of<T>(out), n);
      },
      [&](const detail::MergePass& pass) {
        const T* in = address_of<T>(pass.in);
        size_t* splits = address_of<size_t>(pass.splits);
        find_splits<threads*(items - 1), ways>
            <<<blocks_for(pass.edges, split_threads), split_threads, 0, queue.stream>>>(
                in, splits, n, pass.run, pass.ways, pass.tiles_per_group, pass.edges);
        merge_tiles<threads, items, ways><<<tiles, threads, 0, queue.stream>>>(
            in, address_of<T>(pass.out), splits, pass.ways, pass.tiles_per_group);
      });
}

constexpr auto merge = []<class T>(Queue& queue, const TypedCall<T>& call) {
  if constexpr (std::is_same_v<T, float>) {
    detail::SortTiles::with(call.configuration,
                            [&]<class Tile>(Tile) { sort_with<T, Tile>(queue, call); });
  } else {
    sort_with<T, detail::DefaultSortTile>(queue, call);
  }
};

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  if (const auto merging = detail::as_merge_sort(call)) return merge(queue, TypedCall<T>{*merging});
  radix_sort<KeyItem<T>>(queue, call);
};

Table sort_rows() {
  return {
      row(Op::sort, "textbook", Numbers{}, idea::sort_textbook, textbook),
      row(Op::sort, "merge", Numbers{}, idea::sort_merge, merge),
      row(Op::sort, "tuned", Numbers{}, idea::sort_tuned, tuned)
          .tunable(DType::f32, detail::tuned_sort_configurations()),
  };
}

const Registered registered(sort_rows);

}  // namespace
}  // namespace triptych::cuda
