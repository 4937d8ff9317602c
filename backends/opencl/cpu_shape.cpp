// The one rule that says which shape of kernel is `tuned`:
//
//                  registered as    on a GPU      on a CPU
//   a GPU's shape  tuned            tuned         gpu-shaped
//   a CPU's shape  cpu-shaped       cpu-shaped    tuned
//
// An operation with only one shape keeps it as `tuned` everywhere.
#include "backends/opencl/cpu_shape.hpp"

namespace triptych::opencl {
namespace {

using detail::Row;

/// A configuration of `tuned` names the same kernel on every device. So the CPU's `tuned` offers
/// those of the GPU's shape too, after its own kernel, which is the default.
void adopt_configurations(Row& tuned, const Row& gpu_shaped) {
  std::vector<Configuration>& offered = tuned.variant.configurations;
  for (const Configuration& each : gpu_shaped.variant.configurations) {
    if (std::ranges::count(offered, each.dtype, &Configuration::dtype) == 0)
      offered.push_back({each.dtype, cpu_shaped});
    offered.push_back(each);
  }
  tuned.launch = [own = tuned.launch, adopted = gpu_shaped.launch](void* queue, const Call& call) {
    if (call.configuration == 0) return own(queue, call);
    Call renumbered = call;
    --renumbered.configuration;
    adopted(queue, renumbered);
  };
}

/// The CPU's kernels pack their tiles into working memory, which the GPU's do not need. So arrays
/// that leave no room for it are still served.
void spare_memory_with(Row& tuned, const Row& gpu_shaped) {
  tuned.launch = [own = tuned.launch, frugal = gpu_shaped.launch](void* queue, const Call& call) {
    try {
      own(queue, call);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
      frugal(queue, call);
    }
  };
}

}  // namespace

std::string arithmetic_definitions(const Device& device, DType dtype) {
  const bool rough_sqrt = dtype == DType::f32 && !device.has_exact_sqrt;
  return fmt::format("-DT={} -DLANES={} -DFLOATING={:d} -DROUGH_SQRT={:d}",
                     wrapping_type_name(dtype), Cores(device).lanes(dtype), dtype != DType::i32,
                     rough_sqrt);
}

Table with_tuned_for_device(Table rows, const Device& device) {
  // Last, so that each follows its operation's ladder, whichever file registered first.
  const auto shaped_for_cpu = std::ranges::stable_partition(
      rows, [](const Row& each) { return each.variant.name != cpu_shaped; });
  if (!device.is_cpu) return rows;

  for (Row& own : shaped_for_cpu) {
    for (Row& other : rows) {
      if (other.variant.op != own.variant.op || other.variant.name != "tuned") continue;
      other.variant.name = "gpu-shaped";
      spare_memory_with(own, other);
      adopt_configurations(own, other);
    }
    own.variant.name = "tuned";
  }
  return rows;
}

}  // namespace triptych::opencl
