// What a CUDA launcher works with.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

#include "backends/core/ideas.hpp"
#include "backends/core/row.hpp"

namespace triptych::cuda {

namespace idea = detail::idea;
using detail::Call;
using detail::ceil_div;
using detail::Floats;
using detail::Numbers;
using detail::round_up;
using detail::Table;
using detail::TypedCall;
using detail::Wrapping;

struct Device {
  int index;
  std::size_t multiprocessors;
  std::size_t max_shared_bytes;  ///< for one block, after opting in
  int capability;                ///< 90 for compute capability 9.0
};

struct Queue {
  Device device;
  cudaStream_t stream;
  std::shared_ptr<void> cublas{};  ///< a handle, made on first use
};

inline constexpr detail::RowMaker<Queue> row;
using Registered = detail::RowRegistration<Device>;

/// Throws an `Error` that names the status, unless it is success.
void check(cudaError_t status);

/// A kernel gets more than 48 KiB of shared memory only if it asks first.
template <class... Parameters>
void allow_shared_bytes(void (*kernel)(Parameters...), std::size_t bytes) {
  constexpr std::size_t granted_unasked = 48 << 10;
  if (bytes <= granted_unasked) return;
  check(cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel),
                             cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes)));
}

/// The blocks along x that cover `count` items. Throws if a grid cannot have that many.
unsigned blocks_for(std::size_t count, std::size_t per_block);

/// The same along y or z, capped at their limit: the kernel must stride over the rest.
inline unsigned capped_blocks_for(std::size_t count, std::size_t per_block) {
  return static_cast<unsigned>(std::min<std::size_t>(ceil_div(count, per_block), 65535));
}

}  // namespace triptych::cuda
