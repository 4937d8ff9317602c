#include "backends/core/histogram_bins.hpp"
#include "backends/opencl/cpu_shape.hpp"

namespace triptych::opencl {
namespace {

/// The tables' counters have 32 bits, so longer inputs go in rounds.
constexpr std::size_t round_size = std::size_t{1} << 31;
/// Fewer values, or fewer bins to clear, are not worth waking another core for.
constexpr std::size_t least_share = std::size_t{64} << 10;
/// The counters that stay in a level 1 cache, and those that all tables together may have.
constexpr std::size_t cached_counters = 4096, most_counters = detail::max_bins;

/// How the work-groups divide the values and the bins.
struct Tables {
  Tables(const Cores& cores, DType dtype, std::size_t n, std::size_t bins) {
    const std::size_t copies =
        std::clamp<std::size_t>(cached_counters / bins, 1, cores.lanes(dtype));
    copy_bits = static_cast<cl_int>(std::bit_width(copies) - 1);
    pitch = round_up(bins << copy_bits, line_of(DType::i32));
    // A table must count enough values to repay clearing it and adding it up.
    const std::size_t repaid = n / std::max(least_share, 4 * pitch);
    count = cores.groups_for(std::max<std::size_t>(std::min(repaid, most_counters / pitch), 1));
    if (count > cores.count) count -= count % cores.count;
    slices = std::max<std::size_t>(std::min(cores.count / count, bins / least_share), 1);
  }

  cl_int copy_bits;
  std::size_t pitch, count, slices;
};

std::string definitions(const Cores& cores, DType dtype) {
  const bool is_wide = dtype == DType::f64;
  return fmt::format("-DT={} -DREAL={} -DMASK={} -DLANES={} -DINTEGERS={:d}", type_name(dtype),
                     is_wide ? "double" : "float", is_wide ? "long" : "int", cores.lanes(dtype),
                     dtype == DType::i32);
}

template <class T>
void launch(Queue& queue, const detail::TypedCall<T>& call) {
  const Cores cores(queue.device);
  const auto [rule, edges] = detail::bins_of<T>(call);
  const std::size_t n = call.inputs[0].size(), bins = call.output.size();
  const Tables tables(cores, call.dtype(), n, static_cast<std::size_t>(rule.last) + 1);
  const AnyView counters = call.scratch({DType::i32, tables.count * tables.pitch});
  const std::string defined = definitions(cores, call.dtype());
  for (std::size_t first = 0; first < n; first += round_size) {
    const AnyView values = call.inputs[0].view(first, std::min(round_size, n - first));
    queue.launch({"histogram_cpu.cl", "histogram_cpu", defined}, {{tables.count, tables.slices, 1}},
                 values, edges, counters, values.size(), rule, tables.pitch, tables.copy_bits);
    queue.launch({"histogram_cpu.cl", "add_tables_cpu", defined},
                 lone_items(cores.groups_for(ceil_div(bins * tables.count, least_share))), counters,
                 call.output, bins, rule.last, tables.count, tables.pitch, tables.copy_bits,
                 cl_int{first > 0});
  }
}

Table histogram_cpu_rows() {
  return {row(Op::histogram, cpu_shaped, Numbers{},
              "vectors find the bins, and each core counts in a table of its own",
              [](Queue& queue, const auto& call) { launch(queue, call); })};
}

const Registered registered(histogram_cpu_rows);

}  // namespace
}  // namespace triptych::opencl
