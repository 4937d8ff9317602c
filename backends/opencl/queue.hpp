// What an OpenCL launcher works with.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "backends/core/ideas.hpp"
#include "backends/core/row.hpp"
#include "backends/opencl/api.hpp"
#include "backends/opencl/pending_commands.hpp"
#include "backends/opencl/programs.hpp"

namespace triptych::opencl {

namespace idea = detail::idea;
using detail::Call;
using detail::ceil_div;
using detail::Floats;
using detail::Numbers;
using detail::round_up;
using detail::Table;

struct Device {
  explicit Device(const cl::Device& device);

  /// `wanted`, a power of two, or the largest such group that the device allows.
  std::size_t group_size(std::size_t wanted) const {
    return std::min(wanted, std::bit_floor(max_group_size));
  }

  bool is_nvidia() const { return nvidia_capability != 0; }

  /// NVIDIA reports 48 KiB of local memory and grants more, but that has been seen only on Hopper.
  std::size_t granted_local_bytes() const {
    return nvidia_capability == 90 ? 227 << 10 : local_bytes;
  }

  /// A build option that caps a work-item's registers, so that more groups fit on a compute unit.
  std::string register_limit(std::size_t registers) const {
    return is_nvidia() ? fmt::format(" -cl-nv-maxrregcount={}", registers) : "";
  }

  cl::Device handle;
  bool is_cpu;
  bool has_f64;
  bool has_exact_sqrt;  ///< correctly rounded, for float
  std::size_t compute_units;
  std::size_t max_group_size;
  std::size_t local_bytes;
  int nvidia_capability;  ///< 90 for compute capability 9.0; 0 for other vendors
};

/// One kernel of one file, as compiled with `definitions` ("-DT=float ...").
struct KernelName {
  std::string_view file;
  const char* function;
  std::string definitions{};
};

/// A launch in CUDA's terms: how many groups, and how many work-items in each.
struct Grid {
  std::array<std::size_t, 3> groups{1, 1, 1};
  std::array<std::size_t, 3> group_size{1, 1, 1};
};

/// Enough one-dimensional groups for `count` work-items.
inline Grid grid_for(std::size_t count, std::size_t group_size) {
  return {{ceil_div(count, group_size), 1, 1}, {group_size, 1, 1}};
}

/// Enough groups for a matrix, capped along y at a GPU's limit: the kernel strides over the rest.
inline Grid grid_for(std::size_t columns, std::size_t rows, std::size_t width, std::size_t height) {
  return {{ceil_div(columns, width), std::min<std::size_t>(ceil_div(rows, height), 65535), 1},
          {width, height, 1}};
}

inline cl_mem buffer_of(const AnyView& view) {
  return static_cast<cl_mem>(detail::handle_of(view));
}

/// As one argument, for a view that is known to start its buffer, such as scratch memory.
inline cl::Buffer whole_buffer(const AnyView& view) { return cl::Buffer(buffer_of(view), true); }

/// The name of a type in OpenCL C. The 16-bit floats travel as their bits.
const char* type_name(DType dtype);
/// The same, with `uint` for `i32`, because only unsigned arithmetic is defined to wrap.
inline const char* wrapping_type_name(DType dtype) {
  return dtype == DType::i32 ? "uint" : type_name(dtype);
}

/// The number of elements in the widest access that is safe. A 16-byte access must be aligned,
/// and a view can start anywhere.
inline std::size_t pack_width(DType dtype, bool aligned) {
  return aligned ? 16 / size_of(dtype) : 1;
}

class Queue {
 public:
  Queue(Device traits, cl::Context shared_context, std::shared_ptr<Programs> programs,
        cl_command_queue_properties properties);

  /// A queue of its own on the same device, context and programs.
  Queue sibling(cl_command_queue_properties properties) const {
    return {device, context, programs_, properties};
  }

  /// Calls the row's launcher. A kernel that needs many registers may take only smaller groups
  /// than its device does, so if the driver refuses one, the launcher is offered less.
  void run(const detail::Row& variant, const Call& call);
  /// Waits for every command, and throws if one failed.
  void finish();
  /// To be passed to each command. NVIDIA reports a failure from `clFinish`, and is spared the
  /// cost.
  cl::Event* event() { return device.is_nvidia() ? nullptr : pending_.next(); }

  /// Sets the arguments in order and launches. A view is two arguments: its buffer, and its
  /// offset in elements as a `ulong`. A `std::size_t` is a `ulong` too.
  template <class... Arguments>
  void launch(const KernelName& name, const Grid& grid, const Arguments&... arguments) {
    cl::Kernel& compiled = kernel(name);
    cl_uint index = 0;
    (set_argument(compiled, index, arguments), ...);
    enqueue(compiled, grid);
  }

  cl::Kernel& kernel(const KernelName& name);

  Device device;
  cl::Context context;
  cl::CommandQueue commands;
  bool wgmma_refused = false;

 private:
  template <class Scalar>
  static void set_argument(cl::Kernel& kernel, cl_uint& index, const Scalar& value) {
    kernel.setArg(index++, value);
  }
  static void set_argument(cl::Kernel& kernel, cl_uint& index, const AnyView& view);
  void enqueue(const cl::Kernel& kernel, const Grid& grid);

  PendingCommands pending_;
  /// For the variants whose usual groups were refused, the limit under which they ran.
  std::map<std::pair<const detail::Row*, DType>, std::size_t> group_limits_;
  std::shared_ptr<Programs> programs_;
  /// Each queue has its own, because setting a kernel's arguments is not thread-safe.
  std::unordered_map<std::string, cl::Kernel> kernels_;
  std::string key_;  ///< reused, to keep an allocation out of every launch
};

inline constexpr detail::RowMaker<Queue> row;
using Registered = detail::RowRegistration<Device>;

/// The registered rows, as this device offers them.
Table all_rows(const Device& device);

}  // namespace triptych::opencl
