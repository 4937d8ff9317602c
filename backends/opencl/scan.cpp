#include "backends/core/scan_passes.hpp"
#include "backends/opencl/queue.hpp"

namespace triptych::opencl {
namespace {

using detail::ScanPass;

/// `wanted` work-items, or as many as have `bytes_each` of local memory beside the look-back's.
std::size_t group_size(const Device& device, std::size_t wanted, std::size_t bytes_each) {
  constexpr std::size_t look_back_bytes = 320;
  return device.group_size(
      std::bit_floor(std::min(wanted, (device.local_bytes - look_back_bytes) / bytes_each)));
}

std::string definitions(const Device& device, DType dtype, std::size_t threads) {
  return fmt::format("-DT={} -DTHREADS={} -DNVIDIA={:d}", wrapping_type_name(dtype), threads,
                     device.is_nvidia());
}

/// The kernels of scan.cl, which share one program.
struct Steps {
  Queue& queue;
  DType dtype;
  /// With one work-item a group, the levels would never end.
  std::size_t threads = std::max<std::size_t>(2, group_size(queue.device, 512, 2 * size_of(dtype)));

  template <class... Arguments>
  void launch(const char* kernel, std::size_t groups, const Arguments&... arguments) const {
    queue.launch({"scan.cl", kernel, definitions(queue.device, dtype, threads)},
                 grid_for(groups * threads, threads), arguments...);
  }
};

void textbook(Queue& queue, const Call& call) {
  const Steps steps{queue, call.dtype()};
  const std::size_t n = call.output.size();
  detail::for_each_textbook_scan_pass(call, [&](const ScanPass& pass, std::size_t distance) {
    steps.launch("scan_textbook", ceil_div(n, steps.threads), pass.in, pass.out, n, distance,
                 cl_int{pass.exclusive});
  });
}

/// Each work-item of `kernel` serves `elements`.
auto by_levels(const char* kernel, std::size_t elements) {
  return [=](Queue& queue, const Call& call) {
    const Steps steps{queue, call.dtype()};
    const std::size_t tile = steps.threads * elements;
    detail::scan_by_levels(
        call, tile,
        [&](const ScanPass& pass, const AnyView& totals) {
          steps.launch(kernel, totals.size(), pass.in, pass.out, totals, pass.out.size(),
                       cl_int{pass.exclusive});
        },
        [&](const AnyView& out, const AnyView& totals) {
          steps.launch("add_earlier_tiles", totals.size() - 1, out, totals, out.size(),
                       static_cast<cl_uint>(tile));
        });
  };
}

void look_back(Queue& queue, const Call& call) {
  const Steps steps{queue, call.dtype()};
  const std::size_t n = call.output.size(), tiles = ceil_div(n, steps.threads);
  steps.launch("scan_look_back", tiles, call.inputs[0], call.output,
               whole_buffer(detail::cleared_scan_tree(call, tiles)), n,
               cl_int{call.options.exclusive});
}

void tuned(Queue& queue, const Call& call) {
  const Device& device = queue.device;
  constexpr std::size_t packs = detail::tuned_scan_packs;
  const std::size_t row_bytes = (packs + 1) * 16 + size_of(call.dtype());
  const std::size_t threads = group_size(device, detail::tuned_scan_threads, row_bytes);
  const std::size_t n = call.output.size(), width = pack_width(call.dtype(), true);
  const std::size_t tiles = ceil_div(n, threads * packs * width);
  queue.launch(
      {"scan_tuned.cl", "scan_tuned",
       fmt::format("{} -DPACKS={} -DWIDTH={}{}", definitions(device, call.dtype(), threads), packs,
                   width, device.register_limit(48))},
      grid_for(tiles * threads, threads), call.inputs[0], call.output,
      whole_buffer(detail::cleared_scan_tree(call, tiles)), n, cl_int{call.options.exclusive},
      cl_int{call.aligned_to(16)}, detail::scan_prefetch_distance(device.compute_units));
}

Table scan_rows(const Device& device) {
  const auto step_row = [&](const char* name, const char* idea, auto launcher) {
    return row(Op::scan, name, Numbers{}, idea, launcher)
        .only_if(device.max_group_size > 1, "it needs work-groups of two or more");
  };
  return {
      step_row("textbook", idea::scan_textbook, textbook),
      step_row("kogge-stone", idea::scan_kogge_stone, by_levels("scan_kogge_stone", 1)),
      step_row("brent-kung", idea::scan_brent_kung, by_levels("scan_brent_kung", 2)),
      step_row("look-back", idea::scan_look_back, look_back),
      row(Op::scan, "tuned", Numbers{}, idea::scan_tuned, tuned).nvidia_only_if(device.is_nvidia()),
  };
}

const Registered registered(scan_rows);

}  // namespace
}  // namespace triptych::opencl
