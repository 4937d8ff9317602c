#include "backends/opencl/matmul.hpp"

#include "backends/core/matmul_kernels.hpp"

namespace triptych::opencl {
namespace {

using detail::joined;
using detail::MatmulKernel;
using detail::MatmulPlanner;
using detail::MatmulSize;
using detail::Rated;
using detail::ThreadTiling;
using detail::WarpTiling;

/// Launches one of the first rungs, in which a work-item computes `each` x `each` elements of C.
auto rung(const char* kernel, std::size_t each = 1, bool x_for_rows = false) {
  return [=](Queue& queue, const Call& call) {
    const auto [m, n, k] = MatmulSize(call);
    std::size_t side = 16;
    const std::size_t tiles_bytes_per_item = 2 * each * size_of(call.output.dtype());
    while (side * side > queue.device.max_group_size ||
           side * side * tiles_bytes_per_item > queue.device.local_bytes) {
      side /= 2;
    }
    Grid grid = grid_for(x_for_rows ? m : n, x_for_rows ? n : m, side * each, side * each);
    grid.group_size = {side, side, 1};
    queue.launch({"matmul.cl", kernel,
                  fmt::format("{} -DSIDE={} -DEACH={}", matmul_types(call.dtype()), side, each)},
                 grid, call.inputs[0], call.inputs[1], call.output, m, n, k);
  };
}

void double_buffer(Queue& queue, const Call& call) {
  MatmulLauncher(queue).multiply(detail::double_buffer_tiling,
                                 detail::plain_launch(call, detail::double_buffer_tiling));
}

bool has_wgmma(const Device& device) { return device.nvidia_capability == 90; }

bool has_mma(const Device& device, DType dtype) {
  if (dtype == DType::f64) return device.nvidia_capability == 90;
  return size_of(dtype) == 2 && device.nvidia_capability >= 80;
}

detail::BlockLimits documented_limits(const Device& device) {
  return {device.max_group_size, device.local_bytes};
}

detail::BlockLimits granted_limits(const Device& device) {
  return {device.max_group_size, device.granted_local_bytes()};
}

bool suits_large_products(const MatmulKernel& kernel) {
  const auto* tiling = std::get_if<ThreadTiling>(&kernel.tiling);
  return tiling != nullptr && tiling->slices == 1;
}

/// The kernels in plain OpenCL 1.2.
std::vector<MatmulKernel> portable_kernels(const Device& device, DType dtype) {
  // For devices that allow only small groups, down to one work-item. They are rated as a last
  // resort.
  constexpr auto small = std::to_array<Rated<ThreadTiling>>({
      {{32, 32, 8, 8, 4}, {8, 2000, 2000, 5000}},
      {{4, 4, 4, 4, 4, 1, 1}, {8, 4000, 4000, 5000}},
  });
  std::vector<MatmulKernel> kernels = joined(detail::thread_kernels, small, detail::gemv_kernels);
  std::erase_if(kernels, [&](const MatmulKernel& kernel) {
    const auto* tiling = std::get_if<ThreadTiling>(&kernel.tiling);
    // A CPU's compiler turns a group into loops, and takes long over large tiles and barriers.
    if (device.is_cpu) return tiling == nullptr || tiling->threads() > 64;
    // Each kernel is compiled when it is first used, so the rarer types have only square tiles.
    return tiling != nullptr && dtype != DType::f32 &&
           (tiling->bm != tiling->bn || tiling->tm * tiling->tn > 64);
  });
  std::ranges::stable_partition(kernels, suits_large_products);
  // 128 accumulators may take more registers than other vendors' work-items have.
  const bool has_many_registers = device.is_nvidia() && dtype == DType::f32;
  for (MatmulKernel& kernel : kernels) {
    const auto* tiling = std::get_if<ThreadTiling>(&kernel.tiling);
    if (tiling == nullptr) continue;
    if (!has_many_registers) kernel.only_by_name = tiling->tm * tiling->tn > 64;
    if (dtype == DType::f64) kernel.speed.step *= 2;  // half the rate, at best
  }
  return kernels;
}

std::vector<MatmulKernel> mma_kernels(DType dtype) {
  // The second keeps to 48 KiB.
  constexpr auto large =
      std::to_array<Rated<WarpTiling>>({{{128, 256, 32, 64, 64, 4}, {1, 500, 300, 3000}},
                                        {{128, 128, 32, 64, 64, 2}, {2, 350, 500, 2000}}});
  if (dtype == DType::f64) return joined(detail::f64_mma_kernels);
  return joined(large, detail::half_mma_kernels);
}

std::vector<MatmulKernel> tuned_kernels(const Device& device, DType dtype) {
  if (!has_mma(device, dtype)) return portable_kernels(device, dtype);
  if (dtype == DType::f64 || !has_wgmma(device))
    return joined(mma_kernels(dtype), detail::gemv_kernels);
  return joined(detail::copying_wgmma_kernels, mma_kernels(dtype), detail::gemv_kernels);
}

void run_within(const detail::BlockLimits& limits, MatmulPlanner& planner, Queue& queue,
                const Call& call) {
  // A CPU has no idle multiprocessors to fill, so there a second launch never pays.
  const double launch = queue.device.is_cpu ? 1e12 : 5500;
  MatmulLauncher launcher(queue);
  planner.run(call,
              {.multiprocessors = queue.device.compute_units,
               .limits = limits,
               .launch_nanoseconds = launch,
               .narrow_thread_step = 1.55},
              launcher);
}

void run_or_fail(MatmulPlanner& planner, Queue& queue, const Call& call) {
  run_within(granted_limits(queue.device), planner, queue, call);
}

/// `wgmma` and large rings rest on behaviour that NVIDIA does not document, and a driver may
/// change. All such kernels need more local memory than the device reports.
void run_or_fall_back(MatmulPlanner& planner, Queue& queue, const Call& call) {
  if (has_wgmma(queue.device) && !queue.wgmma_refused) {
    try {
      return translating_errors([&] { run_or_fail(planner, queue, call); });
    } catch (const Error& error) {
      if (error.code() == ErrorCode::out_of_memory) throw;
      queue.wgmma_refused = true;
    }
  }
  run_within(documented_limits(queue.device), planner, queue, call);
}

/// A variant that leaves the choice among `kernels_for(dtype)` to the cost model. For the types in
/// `tunable`, each kernel can also be asked for as a configuration.
template <class KernelsFor>
detail::Row planned_row(const Device& device, Variant variant, decltype(&run_or_fail) run,
                        KernelsFor kernels_for, const std::vector<DType>& tunable = {}) {
  const auto planner = std::make_shared<MatmulPlanner>();
  for (const DType dtype : variant.dtypes) {
    planner->offer(dtype, kernels_for(dtype), granted_limits(device));
    if (has_mma(device, dtype)) variant.nvidia_only.push_back(dtype);
  }
  for (const DType dtype : tunable) {
    std::size_t named = MatmulPlanner::all;
    // Each name costs `triptych tune` and the tests a compilation, which can take seconds.
    if (!device.is_nvidia() && dtype == DType::f32)
      named = std::ranges::count_if(planner->kernels(dtype), suits_large_products);
    for (const std::string& name : planner->configurations(dtype, named))
      variant.configurations.push_back({dtype, name});
  }
  return {std::move(variant), [planner, run](void* queue, const Call& call) {
            run(*planner, *static_cast<Queue*>(queue), call);
          }};
}

detail::Row mma_row(const Device& device) {
  Variant mma{Op::matmul,
              "mma",
              "NVIDIA only: tensor cores through mma.sync, as inline PTX",
              {DType::f64, DType::f16, DType::bf16}};
  if (!has_mma(device, DType::f64)) std::erase(mma.dtypes, DType::f64);
  return planned_row(device, mma, run_or_fail, mma_kernels, {DType::bf16})
      .only_if(has_mma(device, DType::f16),
               "it needs an NVIDIA card of compute capability 8.0 or later");
}

detail::Row wgmma_row(const Device& device) {
  const Variant wgmma{Op::matmul,
                      "wgmma",
                      "NVIDIA only: Hopper's wgmma, through an edited program binary",
                      {DType::f16, DType::bf16}};
  const auto kernels_for = [](DType) { return joined(detail::copying_wgmma_kernels); };
  return planned_row(device, wgmma, run_or_fail, kernels_for)
      .only_if(has_wgmma(device), "it needs an NVIDIA card of compute capability 9.0");
}

detail::Row tuned_row(const Device& device) {
  const Variant tuned{Op::matmul,
                      "tuned",
                      idea::matmul_tuned,
                      {DType::f32, DType::f64, DType::i32, DType::f16, DType::bf16}};
  std::vector<DType> tunable = tuned.dtypes;
  std::erase_if(tunable,
                [&](DType dtype) { return dtype != DType::f32 && !has_mma(device, dtype); });
  const auto kernels_for = [&](DType dtype) { return tuned_kernels(device, dtype); };
  return planned_row(device, tuned, run_or_fall_back, kernels_for, tunable);
}

Table matmul_rows(const Device& device) {
  const detail::Types<float> f32;
  return {
      row(Op::matmul, "textbook", detail::NumbersAndHalves{}, idea::matmul_textbook,
          rung("matmul_textbook", 1, true)),
      row(Op::matmul, "coalesced", f32, idea::matmul_coalesced, rung("matmul_coalesced")),
      row(Op::matmul, "shared-tiles", f32, idea::matmul_shared_tiles, rung("matmul_shared_tiles")),
      row(Op::matmul, "register-tiles", f32, idea::matmul_register_tiles,
          rung("matmul_register_tiles", 8)),
      row(Op::matmul, "double-buffer", f32, idea::matmul_double_buffer, double_buffer)
          .only_if(fits(detail::double_buffer_tiling, DType::f32, documented_limits(device)),
                   "it needs work-groups of 256 and 17 KiB of local memory"),
      mma_row(device),
      wgmma_row(device),
      tuned_row(device),
  };
}

const Registered registered(matmul_rows);

}  // namespace
}  // namespace triptych::opencl
