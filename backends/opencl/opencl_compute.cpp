#include <limits>
#include <memory>

#include "backends/core/fail.hpp"
#include "backends/opencl/address_space.hpp"
#include "backends/opencl/backend.hpp"
#include "backends/opencl/compiler.hpp"
#include "backends/opencl/cpu_memory.hpp"
#include "backends/opencl/device_order.hpp"
#include "backends/opencl/queue.hpp"
#include "backends/opencl/queue_timeline.hpp"
#include "backends/opencl/sub_buffers.hpp"

namespace triptych::opencl {
namespace {

Queue first_queue(const Device& device) {
  const cl::Context context(device.handle);
  return {device, context, std::make_shared<Programs>(context, device.handle),
          CL_QUEUE_PROFILING_ENABLE};
}

class OpenClCompute final : public Compute {
 public:
  OpenClCompute(const DeviceInfo& info, Queue queue)
      : Compute(info, all_rows(queue.device), timeline_of(queue.commands)),
        queue_(std::move(queue)) {}

  OpenClCompute(const OpenClCompute* parent, Queue queue, QueueRole role)
      : Compute(parent, timeline_of(queue.commands)), queue_(std::move(queue)), role_(role) {}

  // A driver that is still compiling or running a kernel when the process exits may crash.
  ~OpenClCompute() override { clFinish(queue_.commands()); }

 private:
  std::shared_ptr<void> allocate_device(std::size_t bytes) override {
    return translating_errors([&] {
      // Drivers may allocate on first use, so running out can also show in a later call.
      return handle_owning(new_buffer(queue_, bytes));
    });
  }

  /// OpenCL has no call for pinned memory. The idiom is to map a buffer that the driver
  /// allocated on the host, and to use the pointer in ordinary copies.
  std::shared_ptr<void> allocate_page_locked(std::size_t bytes) override {
    return translating_errors([&] {
      require_room_to_compile(bytes);
      const cl::Buffer buffer(queue_.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
      void* memory = queue_.commands.enqueueMapBuffer(buffer, CL_TRUE,
                                                      CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes);
      return std::shared_ptr<void>(memory, [buffer, commands = queue_.commands](void* mapped) {
        clEnqueueUnmapMemObject(commands(), buffer(), mapped, 0, nullptr, nullptr);
        clFinish(commands());
      });
    });
  }

  detail::Allocation adopt(void* handle, std::size_t bytes) override {
    return translating_errors(
        [&] { return foreign_buffer(static_cast<cl_mem>(handle), bytes, queue_.context); });
  }

  void* handle_for(const AnyView& view) override {
    if (detail::byte_offset(view) % device().view_alignment != 0) {
      reject(
          "the view starts {} bytes into its buffer, and a cl_mem of this device needs a multiple "
          "of {}; take the whole buffer's handle, and AnyView::offset",
          detail::byte_offset(view), device().view_alignment);
    }
    return translating_errors([&] { return buffer_of_just(view, true).get(); });
  }

  void* queue_handle() override { return queue_.commands(); }
  void* context_handle() override { return queue_.context(); }

  /// Lanes upload the pieces of one buffer at once. OpenCL defines that only for sub-buffers,
  /// though NVIDIA's driver needs none. Nor does a CPU, which keeps one copy of a buffer, and
  /// PoCL 7 can abort when a sub-buffer is released with a command pending.
  bool needs_sub_buffer(const AnyView& piece) const {
    return role_ == QueueRole::lane && !queue_.device.is_nvidia() && !queue_.device.is_cpu &&
           piece.size_bytes() < detail::Allocation::of(piece)->bytes;
  }

  void enqueue_write(const void* source, const AnyView& destination) override {
    translating_errors([&] {
      cl::Buffer buffer(buffer_of(destination), true);
      cl_buffer_region region{detail::byte_offset(destination), destination.size_bytes()};
      if (needs_sub_buffer(destination)) {
        buffer = buffer.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
        region.origin = 0;
      }
      queue_.commands.enqueueWriteBuffer(buffer, CL_FALSE, region.origin, region.size, source,
                                         nullptr, queue_.event());
      queue_.commands.flush();  // a driver may hold commands back until it is told to start
    });
  }

  void enqueue_read(const AnyView& source, void* destination) override {
    translating_errors([&] {
      queue_.commands.enqueueReadBuffer(cl::Buffer(buffer_of(source), true), CL_FALSE,
                                        detail::byte_offset(source), source.size_bytes(),
                                        destination, nullptr, queue_.event());
      queue_.commands.flush();
    });
  }

  void enqueue_copy(const AnyView& source, const AnyView& destination) override {
    translating_errors([&] {
      queue_.commands.enqueueCopyBuffer(
          cl::Buffer(buffer_of(source), true), cl::Buffer(buffer_of(destination), true),
          detail::byte_offset(source), detail::byte_offset(destination), source.size_bytes(),
          nullptr, queue_.event());
    });
  }

  void enqueue_zero(const AnyView& view) override {
    // Some drivers fill one pattern at a time.
    const bool in_words = (detail::byte_offset(view) | view.size_bytes()) % sizeof(cl_uint) == 0;
    translating_errors(
        [&] { in_words ? zero_as<cl_uint>(view, "uint") : zero_as<cl_uchar>(view, "uchar"); });
  }

  template <class Pattern>
  void zero_as(const AnyView& view, std::string_view type) {
    const cl::Buffer buffer(buffer_of(view), true);
    const std::size_t first = detail::byte_offset(view), bytes = view.size_bytes();
    // NVIDIA's fill counts in 32 bits. Beyond them it writes out of bounds, which ends the context.
    if (first + bytes <= std::numeric_limits<cl_int>::max()) {
      queue_.commands.enqueueFillBuffer(buffer, Pattern{0}, first, bytes, nullptr, queue_.event());
      return;
    }
    const std::size_t count = bytes / sizeof(Pattern);
    queue_.launch({"zero.cl", "zero", fmt::format("-DT={}", type)},
                  grid_for(count, queue_.device.group_size(256)), buffer, first / sizeof(Pattern),
                  count);
  }

  void enqueue_kernel(detail::Function& function, const detail::Grid& grid,
                      detail::BoundArguments& arguments) override {
    translating_errors([&] { enqueue_function(queue_, function, grid, arguments); });
  }

  void enqueue(const detail::Row& variant, const Call& call) override {
    translating_errors([&] { queue_.run(variant, call); });
  }

  void wait() override {
    translating_errors([&] { queue_.finish(); });
  }

  cl::Event timestamp() {
    cl::Event event;
    queue_.commands.enqueueNDRangeKernel(queue_.kernel({"timestamp.cl", "timestamp"}),
                                         cl::NullRange, {1}, {1}, nullptr, &event);
    return event;
  }

  double time_on_device(const std::function<void()>& work) override {
    return translating_errors([&] {
      const cl::Event start = timestamp();
      work();
      const cl::Event stop = timestamp();
      synchronize();  // throws if a command failed, so a failure is never a short time
      const cl_ulong begin = start.getProfilingInfo<CL_PROFILING_COMMAND_END>();
      const cl_ulong end = stop.getProfilingInfo<CL_PROFILING_COMMAND_START>();
      return static_cast<double>(std::max(begin, end) - begin) * 1e-9;
    });
  }

  std::shared_ptr<const detail::Compiler> open_compiler() override {
    return make_compiler(queue_.device, queue_.context, device());
  }

  std::unique_ptr<Compute> open_queue(QueueRole role) override {
    // Lanes are never timed, and are spared the cost.
    const cl_command_queue_properties properties =
        role == QueueRole::lane ? 0 : CL_QUEUE_PROFILING_ENABLE;
    return translating_errors(
        [&] { return std::make_unique<OpenClCompute>(this, queue_.sibling(properties), role); });
  }

  Queue queue_;
  QueueRole role_ = QueueRole::general;
};

}  // namespace

std::unique_ptr<Compute> open(const DeviceInfo& device, std::size_t index) {
  return detail::naming_origin("open", device.id, [&] {
    return translating_errors([&] {
      const Device traits(cl::Device(ordered_devices().at(index), true));
      return std::make_unique<OpenClCompute>(device, first_queue(traits));
    });
  });
}

}  // namespace triptych::opencl
