// What the launchers of the CPU-shaped kernels share. docs/portability.md explains the shape.
#pragma once

#include "backends/opencl/queue.hpp"

namespace triptych::opencl {

/// What such a kernel's row is registered as. `with_tuned_for_device` may rename it.
inline constexpr const char* cpu_shaped = "cpu-shaped";

/// The same rows, with `tuned` meaning the shape of kernel that suits the device.
Table with_tuned_for_device(Table rows, const Device& device);

/// What a CPU-shaped kernel must know of the device. Any device can be described so.
struct Cores {
  explicit Cores(const Device& device)
      : count(device.compute_units),
        vector_bytes(std::clamp<std::size_t>(
            std::bit_floor(device.handle.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>()) *
                sizeof(float),
            16, line_bytes)),
        cache_bytes(device.handle.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>()) {}

  static constexpr std::size_t line_bytes = 64;

  std::size_t lanes(DType dtype) const { return vector_bytes / size_of(dtype); }

  /// The work-groups that share `tasks`. There are a few for each core, so that a core that falls
  /// behind leaves some of its share to the others.
  std::size_t groups_for(std::size_t tasks) const { return std::min(tasks, 4 * count); }

  /// Whether to write past the cache, because the call's arrays would not stay in it anyway.
  cl_int streams(const Call& call) const {
    std::size_t bytes = call.output.size_bytes();
    for (const AnyView& input : call.inputs) bytes += input.size_bytes();
    return static_cast<cl_int>(bytes > cache_bytes);
  }

  std::size_t count;
  std::size_t vector_bytes;
  std::size_t cache_bytes;  ///< the last level
};

/// T, LANES, FLOATING and ROUGH_SQRT, for kernels that compute in the arrays' own type.
std::string arithmetic_definitions(const Device& device, DType dtype);

/// Work-groups of one work-item each.
inline Grid lone_items(std::size_t groups) { return {{groups, 1, 1}}; }

/// The elements in a cache line.
inline std::size_t line_of(DType dtype) { return Cores::line_bytes / size_of(dtype); }

}  // namespace triptych::opencl
