#include "backends/core/scan_passes.hpp"
#include "backends/cuda/queue.hpp"
#include "kernels/cuda/scan.cuh"
#include "kernels/cuda/scan_tuned.cuh"

namespace triptych::cuda {
namespace {

using detail::address_of;
using detail::ScanPass;

constexpr auto textbook = []<class T>(Queue& queue, const TypedCall<T>& call) {
  using U = Wrapping<T>;
  const size_t n = call.output.size();
  detail::for_each_textbook_scan_pass(call, [&](const ScanPass& pass, size_t distance) {
    scan_textbook<<<blocks_for(n, scan_threads), scan_threads, 0, queue.stream>>>(
        address_of<U>(pass.in), address_of<U>(pass.out), n, distance, pass.exclusive);
  });
};

template <class U>
void by_levels(Queue& queue, const Call& call, void (*kernel)(const U*, U*, U*, size_t, bool),
               unsigned tile) {
  detail::scan_by_levels(
      call, tile,
      [&](const ScanPass& pass, const AnyView& totals) {
        kernel<<<blocks_for(totals.size(), 1), scan_threads, 0, queue.stream>>>(
            address_of<U>(pass.in), address_of<U>(pass.out), address_of<U>(totals), pass.out.size(),
            pass.exclusive);
      },
      [&](const AnyView& out, const AnyView& totals) {
        add_earlier_tiles<<<blocks_for(totals.size() - 1, 1), scan_threads, 0, queue.stream>>>(
            address_of<U>(out), address_of<U>(totals), out.size(), tile);
      });
}

constexpr auto with_kogge_stone = []<class T>(Queue& queue, const TypedCall<T>& call) {
  by_levels(queue, call, scan_kogge_stone<Wrapping<T>>, scan_threads);
};

constexpr auto with_brent_kung = []<class T>(Queue& queue, const TypedCall<T>& call) {
  by_levels(queue, call, scan_brent_kung<Wrapping<T>>, 2 * scan_threads);
};

constexpr auto look_back = []<class T>(Queue& queue, const TypedCall<T>& call) {
  using U = Wrapping<T>;
  const size_t n = call.output.size();
  const unsigned tiles = blocks_for(n, scan_threads);
  auto* const tree = address_of<Node<U>>(detail::cleared_scan_tree(call, tiles));
  scan_look_back<<<tiles, scan_threads, 0, queue.stream>>>(
      call.template in<U>(0), call.template out<U>(), tree, n, call.options.exclusive);
};

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  using U = Wrapping<T>;
  constexpr int threads = detail::tuned_scan_threads, packs = detail::tuned_scan_packs;
  const size_t n = call.output.size();
  const unsigned tiles = blocks_for(n, ScanTile<threads, packs, U>::SIZE);
  auto* const tree = address_of<Node<U>>(detail::cleared_scan_tree(call, tiles));
  scan_tuned<threads, packs><<<tiles, threads, 0, queue.stream>>>(
      call.template in<U>(0), call.template out<U>(), tree, n, call.options.exclusive,
      call.aligned_to(16), detail::scan_prefetch_distance(queue.device.multiprocessors));
};

Table scan_rows() {
  return {
      row(Op::scan, "textbook", Numbers{}, idea::scan_textbook, textbook),
      row(Op::scan, "kogge-stone", Numbers{}, idea::scan_kogge_stone, with_kogge_stone),
      row(Op::scan, "brent-kung", Numbers{}, idea::scan_brent_kung, with_brent_kung),
      row(Op::scan, "look-back", Numbers{}, idea::scan_look_back, look_back),
      row(Op::scan, "tuned", Numbers{}, idea::scan_tuned, tuned),
  };
}

const Registered registered(scan_rows);

}  // namespace
}  // namespace triptych::cuda
