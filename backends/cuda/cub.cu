// Yardsticks: the sum, the scan and the histogram through CUB.
#include <algorithm>
#include <cmath>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <limits>

#include "backends/core/histogram_bins.hpp"
#include "backends/cuda/cub_call.hpp"
#include "triptych/error.hpp"

namespace triptych::cuda {
namespace {

constexpr auto reduce = []<class T>(Queue& queue, const TypedCall<T>& call) {
  call_cub(call, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(workspace, bytes, call.in(0), call.template out<SumOf<T>>(),
                                  call.inputs[0].size(), queue.stream);
  });
};

/// With a count of 32 bits, CUB takes its fastest kernels.
int count_of(const Call& call) {
  if (call.inputs[0].size() > INT32_MAX)
    throw Error(ErrorCode::unsupported, "cub takes under 2^31 elements here; use `tuned`");
  return static_cast<int>(call.inputs[0].size());
}

constexpr auto scan = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const auto* in = call.template in<Wrapping<T>>(0);
  auto* out = call.template out<Wrapping<T>>();
  call_cub(call, [&](void* workspace, std::size_t& bytes) {
    if (call.options.exclusive)
      return cub::DeviceScan::ExclusiveSum(workspace, bytes, in, out, count_of(call), queue.stream);
    return cub::DeviceScan::InclusiveSum(workspace, bytes, in, out, count_of(call), queue.stream);
  });
};

__global__ void widen(const unsigned* counts, std::int64_t* out, int bins) {
  const int bin = blockIdx.x * blockDim.x + threadIdx.x;
  if (bin < bins) out[bin] = counts[bin];
}

/// CUB's last bin leaves out the upper edge. And a value just below that edge may round into a bin
/// beyond the last, which CUB then counts outside its table. So it is given a slightly higher edge.
float upper_edge_for_cub(const Interval& edges) {
  const double margin = 2.5 * std::numeric_limits<float>::epsilon() * (edges.high - edges.low);
  const auto high = static_cast<float>(edges.high);
  return std::max(std::nextafter(high, INFINITY), static_cast<float>(high + margin));
}

/// CUB counts in 32 bits, where its atomics are fast.
void histogram(Queue& queue, const TypedCall<float>& call) {
  const int bins = static_cast<int>(call.output.size());
  const Interval edges = detail::outer_edges(call.options);
  const auto low = static_cast<float>(edges.low);
  const float high = upper_edge_for_cub(edges);
  const auto count = [&](void* workspace, std::size_t& bytes, unsigned* counts) {
    check(cub::DeviceHistogram::HistogramEven(workspace, bytes, call.in(0), counts, bins + 1, low,
                                              high, count_of(call), queue.stream));
  };
  std::size_t bytes = 0;
  count(nullptr, bytes, nullptr);
  const std::size_t pitch = round_up(bins, 64);  // keeps the workspace aligned
  auto* const counts =
      detail::address_of<unsigned>(call.scratch({DType::i32, pitch + ceil_div(bytes, 4)}));
  count(counts + pitch, bytes, counts);
  widen<<<blocks_for(bins, 256), 256, 0, queue.stream>>>(counts, call.out<std::int64_t>(), bins);
}

Table cub_rows() {
  return {
      row(Op::sum, "cub", Numbers{}, "NVIDIA's cub::DeviceReduce::Sum", reduce)
          .yardstick({}, cub_version),
      row(Op::scan, "cub", Numbers{}, "NVIDIA's cub::DeviceScan", scan).yardstick({}, cub_version),
      row(Op::histogram, "cub", detail::Types<float>{},
          "NVIDIA's cub::DeviceHistogram::HistogramEven", histogram)
          .yardstick({}, cub_version)};
}

const Registered registered(cub_rows);

}  // namespace
}  // namespace triptych::cuda
