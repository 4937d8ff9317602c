// Yardsticks: the radix sort of CUB, which is what thrust::sort uses for plain numbers.
//
// It is stable, and takes -0 for +0, as `sort` does. But it orders NaNs by their bits, with the
// negative ones first. So one more block follows it, which ends at once unless there is a NaN.
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "backends/cuda/cub_call.hpp"
#include "triptych/error.hpp"

namespace triptych::cuda {
namespace {

constexpr int threads = 1024;

/// Copies to `to`, in their order, the elements of `from` whose keys are NaNs, or else the others,
/// and counts them. The two may be one array, since nothing moves up and the scan is a barrier.
template <class Key, class T>
__device__ size_t gather(const Key* keys, const T* from, size_t n, bool nans, T* to) {
  using Scan = cub::BlockScan<int, threads>;
  __shared__ typename Scan::TempStorage storage;
  size_t gathered = 0;
  for (size_t first = 0; first < n; first += threads) {
    const size_t i = first + threadIdx.x;
    const T value = i < n ? from[i] : 0;
    const int is_wanted = i < n && isnan(keys[i]) == nans;
    int place = 0, total = 0;
    Scan(storage).ExclusiveSum(is_wanted, place, total);
    if (is_wanted) to[gathered + place] = value;
    gathered += total;
    __syncthreads();
  }
  return gathered;
}

/// `in` and `out` are the keys again, or their positions.
template <class Key, class T>
__global__ void __launch_bounds__(threads)
    put_nans_last(const Key* keys, const Key* sorted_keys, const T* in, T* out, size_t n) {
  if (!isnan(sorted_keys[0]) && !isnan(sorted_keys[n - 1])) return;
  const size_t numbers = gather(sorted_keys, out, n, false, out);
  gather(keys, in, n, true, out + numbers);
}

/// Four positions a thread. The array is rounded up to whole packs.
__global__ void count_up(int4* positions, size_t packs) {
  const size_t pack = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const int first = static_cast<int>(4 * pack);
  if (pack < packs) positions[pack] = {first, first + 1, first + 2, first + 3};
}

constexpr auto radix_sort = []<class T>(Queue& queue, const TypedCall<T>& call) {
  // As in thrust::sort: with a count of 32 bits, CUB gives each thread more keys.
  const auto n = static_cast<std::uint32_t>(call.output.size());
  if (n != call.output.size())
    throw Error(ErrorCode::unsupported, "cub-radix takes under 2^32 elements; use `tuned`");
  call_cub(call, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, call.in(0), call.out(), n, 0,
                                          8 * sizeof(T), queue.stream);
  });
  if constexpr (std::is_floating_point_v<T>)
    put_nans_last<<<1, threads, 0, queue.stream>>>(call.in(0), call.out(), call.in(0), call.out(),
                                                   n);
};

void radix_argsort(Queue& queue, const TypedCall<float>& call) {
  const auto n = static_cast<std::uint32_t>(call.output.size());
  const std::size_t pitch = round_up(n, 64);  // keeps the workspace aligned
  std::int32_t* const order = call.out<std::int32_t>();
  const auto sort_pairs = [&](void* workspace, std::size_t& bytes, float* sorted,
                              const int* positions) {
    check(cub::DeviceRadixSort::SortPairs(workspace, bytes, call.in(0), sorted, positions, order, n,
                                          0, 32, queue.stream));
  };
  std::size_t bytes = 0;
  sort_pairs(nullptr, bytes, nullptr, nullptr);
  int* const positions =
      detail::address_of<int>(call.scratch({DType::i32, 2 * pitch + ceil_div(bytes, 4)}));
  float* const sorted = reinterpret_cast<float*>(positions + pitch);
  count_up<<<blocks_for(pitch / 4, 256), 256, 0, queue.stream>>>(reinterpret_cast<int4*>(positions),
                                                                 pitch / 4);
  sort_pairs(positions + 2 * pitch, bytes, sorted, positions);
  put_nans_last<<<1, threads, 0, queue.stream>>>(call.in(0), sorted, positions, order, n);
}

Table cub_radix_rows() {
  return {row(Op::sort, "cub-radix", Numbers{}, "NVIDIA's cub::DeviceRadixSort", radix_sort)
              .yardstick({}, cub_version),
          // For f32 alone, because each type takes long to compile.
          row(Op::argsort, "cub", detail::Types<float>{},
              "NVIDIA's cub::DeviceRadixSort, on pairs of a key and its position", radix_argsort)
              .yardstick({}, cub_version)};
}

const Registered registered(cub_radix_rows);

}  // namespace
}  // namespace triptych::cuda
