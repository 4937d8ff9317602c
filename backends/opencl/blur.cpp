#include <functional>

#include "backends/core/blur_route.hpp"
#include "backends/opencl/queue.hpp"

namespace triptych::opencl {
namespace {

using detail::BlurPlan;
using detail::BlurTile;
using detail::TypedCall;

// An axis goes to the kernels as it is.
static_assert(sizeof(detail::BlurAxis) == 3 * sizeof(cl_long));

/// The work-items of `blur_threads`, as far as a grid reaches.
Grid element_grid(const Device& device, const std::array<std::size_t, 3>& threads) {
  const auto [width, height] = detail::blur_block(threads, device.group_size(256));
  Grid grid = grid_for(threads[2], threads[1], width, height);
  grid.groups[2] = std::min<std::size_t>(threads[0], 65535);
  return grid;
}

/// A buffer for this call alone. OpenCL keeps it until the kernels that use it have run.
template <class T>
cl::Buffer upload_weights(const Queue& queue, const BlurPlan& plan) {
  std::vector<T> weights = plan.weights_as<T>();
  return {queue.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, weights.size() * sizeof(T),
          weights.data()};
}

std::string definitions(DType dtype, const char* weight_space) {
  return fmt::format("-DT={} -DWEIGHT_SPACE={}", type_name(dtype), weight_space);
}

constexpr auto textbook = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const BlurPlan plan(call);
  queue.launch({"blur.cl", "blur_textbook", definitions(call.dtype(), "global")},
               element_grid(queue.device, blur_threads(plan)), call.inputs[0], call.output,
               plan.z(), plan.y(), plan.x(), upload_weights<T>(queue, plan));
};

/// A work-item computes `strip` neighbours.
template <class T>
void launch_passes(Queue& queue, const TypedCall<T>& call, const BlurPlan& plan, int strip = 1) {
  const bool fits = plan.weights.size() * sizeof(T) <=
                    queue.device.handle.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>() / 2;
  if (!fits) strip = 1;
  const KernelName name =
      strip > 1 ? KernelName{"blur_strips.cl", "blur_strips",
                             fmt::format("-DT={} -DSTRIP={}", type_name(call.dtype()), strip)}
                : KernelName{"blur.cl", "blur_separable",
                             definitions(call.dtype(), fits ? "constant" : "global")};
  const cl::Buffer weights = upload_weights<T>(queue, plan);
  const AnyView spare = call.scratch({call.dtype(), plan.spare_size() + 1});
  plan.for_each_pass(call, spare, [&](int along, const AnyView& from, const AnyView& to) {
    queue.launch(name, element_grid(queue.device, blur_threads(plan, along, strip)), from, to,
                 plan.z().extent, plan.y().extent, plan.x().extent, along, plan.axes[along],
                 weights);
  });
}

constexpr auto separable = []<class T>(Queue& queue, const TypedCall<T>& call) {
  launch_passes(queue, call, BlurPlan(call));
};

template <class T>
void launch_volume(Queue& queue, const TypedCall<T>& call, const BlurPlan& plan,
                   const BlurTile& tile) {
  const auto weights = detail::fused_weights<T>(plan);
  const std::size_t planes = detail::planes_each_block(plan, tile, queue.device.compute_units);
  const std::size_t threads = tile.threads();
  queue.launch(
      {"blur_tuned.cl", "blur_tuned",
       fmt::format(
           "-DT={} -DWIDTH={} -DWEIGHT_COUNT={} -DRADIUS={} -DCOLUMNS={} -DROWS={} -DSTRIP={}",
           type_name(call.dtype()), pack_width(call.dtype(), true), weights.size(), plan.x().radius,
           tile.columns, tile.rows, tile.strip)},
      {{tile.count_in_plane(plan), ceil_div(plan.z().extent, planes), 1}, {threads, 1, 1}},
      call.inputs[0], call.output, plan.z().extent, static_cast<cl_int>(plan.y().extent),
      static_cast<cl_int>(plan.x().extent), planes, weights);
}

/// What the arguments of `blur_image` may take beside the weights.
constexpr std::size_t other_image_arguments = sizeof(detail::ImageArguments) + 64;
/// Every device takes arguments of 1 KiB.
template <class T>
constexpr std::size_t few_image_weights = (1024 - other_image_arguments) / sizeof(T);

template <class T>
bool takes_all_image_weights(const Device& device) {
  return device.handle.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>() >=
         other_image_arguments + detail::max_image_weights * sizeof(T);
}

template <class T, std::size_t WeightCount>
void launch_image(Queue& queue, const detail::ImageTrip& trip, const AnyView& from,
                  const AnyView& to) {
  std::array<T, WeightCount> weights{};
  std::ranges::transform(trip.weights(), weights.begin(),
                         [](double w) { return static_cast<T>(w); });
  // What `__launch_bounds__` does in CUDA: two of the largest groups fit on a multiprocessor.
  const std::string register_limit = queue.device.register_limit(64);
  queue.launch({"blur_image.cl", "blur_image",
                fmt::format("-DT={} -DSTRIP={} -DWEIGHT_COUNT={}{}", type_name(dtype_of<T>),
                            detail::image_strip(sizeof(T)), WeightCount, register_limit)},
               grid_for(trip.blocks() * trip.threads, trip.threads), from, to, trip.arguments(),
               weights, cl::Local(trip.shared_bytes()));
}

constexpr auto tuned = []<class T>(Queue& queue, const TypedCall<T>& call) {
  const BlurPlan plan(call);
  const bool roomy = takes_all_image_weights<T>(queue.device);
  const detail::BlurRoute route(call, plan,
                                {queue.device.max_group_size, queue.device.local_bytes,
                                 roomy ? detail::max_image_weights : few_image_weights<T>});
  if (route.volume) {
    launch_volume(queue, call, plan, route.volume->tile);
  } else if (!route.images.empty()) {
    const auto launch =
        roomy ? launch_image<T, detail::max_image_weights> : launch_image<T, few_image_weights<T>>;
    route.for_each_image_trip(call, std::bind_front(launch, std::ref(queue)));
  } else {
    launch_passes(queue, call, plan, can_take_strips(plan) ? detail::blur_strip : 1);
  }
};

Table blur_rows() {
  return {
      row(Op::blur, "textbook", Floats{}, idea::blur_textbook, textbook),
      row(Op::blur, "separable", Floats{}, idea::blur_separable, separable),
      row(Op::blur, "tuned", Floats{}, idea::blur_tuned, tuned)
          .tunable(DType::f32, detail::BlurCandidates::names()),
  };
}

const Registered registered(blur_rows);

}  // namespace
}  // namespace triptych::opencl
