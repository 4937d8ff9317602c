#include "backends/core/histogram_windows.hpp"
#include "backends/opencl/queue.hpp"
#include "triptych/compute.hpp"

namespace triptych::opencl {
namespace {

using detail::TypedCall;

/// What the tuned kernel is compiled for. The others share its smallest program.
struct Build {
  std::size_t local_bins = 0;
  bool aligned = true;
};

/// What every kernel takes. The counts start at zero.
template <class T>
class Histogram {
 public:
  Histogram(Queue& queue, const TypedCall<T>& call)
      : bins(detail::bins_of<T>(call)), n(call.inputs[0].size()), queue_(queue), call_(call) {
    call.compute.zero(call.output);
  }

  /// For a kernel that strides over the elements.
  Grid striding_grid() const {
    const std::size_t threads = queue_.device.group_size(256);
    const std::size_t groups =
        detail::histogram_blocks(n, 4 * threads, 8 * queue_.device.compute_units);
    return grid_for(groups * threads, threads);
  }

  template <class... More>
  void launch(const char* kernel, const Build& build, const Grid& grid, const More&... more) const {
    const Device& device = queue_.device;
    const std::size_t width = pack_width(dtype_of<T>, build.aligned);
    // Few sizes, so that few programs are built.
    const std::size_t least_bins = std::min<std::size_t>(4096, device.local_bytes / 8);
    const std::string definitions = fmt::format(
        "-DT={} -DREAL={} -DINTEGERS={:d} -DWIDTH={} -DTHREADS={} -DLOADS={} -DLOCAL_BINS={}{}",
        type_name(dtype_of<T>), sizeof(T) == 8 ? "double" : "float", std::is_integral_v<T>, width,
        device.group_size(detail::histogram_threads),
        detail::histogram_loads * 16 / sizeof(T) / width,
        std::max(std::bit_ceil(build.local_bins), least_bins), device.register_limit(64));
    queue_.launch({"histogram.cl", kernel, definitions}, grid, call_.inputs[0], call_.output, n,
                  bins.rule, whole_buffer(bins.edges), more...);
  }

  detail::Bins<T> bins;
  std::size_t n;

 private:
  Queue& queue_;
  const Call& call_;
};

constexpr auto textbook = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const Histogram<T> job(queue, call);
  job.launch("histogram_textbook", {}, grid_for(job.n, queue.device.group_size(256)));
};

constexpr auto privatised = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const Histogram<T> job(queue, call);
  const auto room = static_cast<cl_int>(std::min<std::size_t>(8192, queue.device.local_bytes / 4));
  const cl_int private_bins = std::min(job.bins.rule.last + 1, room);
  job.launch("histogram_privatised", {}, job.striding_grid(), private_bins,
             cl::Local(private_bins * sizeof(cl_uint)));
};

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const Histogram<T> job(queue, call);
  const Device& device = queue.device;
  const std::size_t threads = device.group_size(detail::histogram_threads);
  const std::size_t groups_per_unit = std::min<std::size_t>(4, detail::histogram_threads / threads);
  const auto windows = detail::histogram_windows(
      job.bins.rule, job.n, groups_per_unit * device.compute_units, device.granted_local_bytes());
  if (!windows) return job.launch("histogram_runs", {}, job.striding_grid());
  job.launch("histogram_tuned", {windows->bins, detail::byte_offset(call.inputs[0]) % 16 == 0},
             grid_for(windows->blocks * threads, threads), static_cast<cl_uint>(windows->bins),
             static_cast<cl_uint>(windows->count));
};

Table histogram_rows() {
  return {
      row(Op::histogram, "textbook", Numbers{}, idea::histogram_textbook, textbook),
      row(Op::histogram, "privatised", Numbers{}, idea::histogram_privatised, privatised),
      row(Op::histogram, "tuned", Numbers{}, idea::histogram_tuned, tuned),
  };
}

const Registered registered(histogram_rows);

}  // namespace
}  // namespace triptych::opencl
