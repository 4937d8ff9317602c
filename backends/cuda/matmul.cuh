// What the matmul files of this backend share.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "backends/core/matmul_kernels.hpp"
#include "backends/core/matmul_plan.hpp"
#include "backends/cuda/queue.hpp"

namespace triptych::cuda {

using detail::address_of;
using detail::MatmulLaunch;

/// The type in which kernels see elements of `T`.
template <class T>
using OnDevice =
    std::conditional_t<std::same_as<T, f16>, __half,
                       std::conditional_t<std::same_as<T, bf16>, __nv_bfloat16, Wrapping<T>>>;

/// A `ThreadTiling` as the constants that the kernel takes.
template <int M, int N, int K, int ThreadM, int ThreadN, int LanesM, int LanesN, int Slices,
          int Resident>
struct ThreadTile {
  static constexpr int BM = M, BN = N, BK = K, TM = ThreadM, TN = ThreadN;
  static constexpr int LANES_M = LanesM, LANES_N = LanesN, SLICES = Slices;
  static constexpr int THREADS = BM / TM * (BN / TN) * SLICES, RESIDENT = Resident;
};

/// Calls `body` with the index of `tiling` in `kernels`, as a compile-time constant.
template <class Tiling, std::size_t COUNT, class Body>
void with_index_of(const Tiling& tiling, const std::array<detail::Rated<Tiling>, COUNT>& kernels,
                   Body body) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    ((kernels[I].tiling == tiling ? body(std::integral_constant<std::size_t, I>{}) : void()), ...);
  }
  (std::make_index_sequence<COUNT>{});
}

/// The compute capability of the code that the card runs, which may be older than the card. Each
/// file has its own, because each may be compiled for other targets.
static inline int built_capability(const Device& device) {
  int best = 0;
  for (const int built : {__CUDA_ARCH_LIST__}) {
    if (built / 10 <= device.capability) best = std::max(best, built / 10);
  }
  return best;
}

struct LaunchShape {
  dim3 blocks, threads;
  std::size_t shared_bytes = 0;
  unsigned cluster_blocks = 1;
};

/// Launches a kernel that begins with `wait_for_previous_kernel`, and lets it start early if it
/// was compiled to do that wait.
template <class... Parameters, class... Arguments>
static void launch_early(Queue& queue, void (*kernel)(Parameters...), const LaunchShape& shape,
                         const Arguments&... arguments) {
  allow_shared_bytes(kernel, shape.shared_bytes);
  cudaLaunchAttribute attributes[2]{};
  unsigned count = 0;
  // A newer card might be running older code, which does not wait.
  if (queue.device.capability >= 90 && built_capability(queue.device) == queue.device.capability) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  if (shape.cluster_blocks > 1) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {shape.cluster_blocks, 1, 1};
  }
  const cudaLaunchConfig_t configuration{shape.blocks, shape.threads, shape.shared_bytes,
                                         queue.stream, attributes,    count};
  check(cudaLaunchKernelEx(&configuration, kernel, arguments...));
}

/// Block x takes a tile, and block y a part of k.
inline dim3 blocks_of(const MatmulLaunch& launch) {
  return {blocks_for(launch.tiles, 1), blocks_for(launch.splits, 1)};
}

// matmul_gemv.cu

void multiply(Queue& queue, const detail::GemvTiling& tiling, const MatmulLaunch& launch);

// matmul_tuned.cu

/// The kernels without tensor cores that are compiled for the type.
std::vector<detail::MatmulKernel> thread_kernels_for(DType dtype);
void multiply(Queue& queue, const detail::ThreadTiling& tiling, const MatmulLaunch& launch);

// matmul_mma.cu

/// Whether both the card and this build have `mma.sync` for the type. f32 means tf32.
bool has_mma(const Device& device, DType dtype);
void pad_into(Queue& queue, const AnyView& from, const AnyView& to);
void multiply(Queue& queue, const detail::WarpTiling& tiling, const MatmulLaunch& launch);

// matmul_wgmma.cu

/// Whether the card is a Hopper and this build has code for it.
bool has_wgmma(const Device& device);
void multiply(Queue& queue, const detail::WarpgroupTiling& tiling, const MatmulLaunch& launch);
void launch_split_f16(Queue& queue, const Call& call);

}  // namespace triptych::cuda
