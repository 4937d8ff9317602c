#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "triptych/array.hpp"
#include "triptych/device.hpp"
#include "triptych/host_array.hpp"
#include "triptych/kernel.hpp"
#include "triptych/operation.hpp"

namespace triptych {

namespace detail {
struct Call;
struct Row;
struct ComputeState;
class HostPipeline;
class Compiler;
class Function;
class Timeline;
struct Grid;
enum class Release;
}  // namespace detail

struct OpenOptions {
  /// The most device memory to use, in bytes. 0: `TRIPTYCH_MEMORY_LIMIT`, or else all of it.
  std::size_t memory_limit = 0;
  /// Whether to apply the winners that `triptych tune` stored for this device.
  bool use_tuning_store = true;
};

/// Opens "cuda:N", "opencl:N", "openmp" or "best" (the first GPU, or else the CPU).
/// "cuda" and "opencl" mean ":0".
std::unique_ptr<Compute> open(std::string_view device = "best", const OpenOptions& options = {});

/// One device and one in-order queue of work on it.
///
/// Operations may return before the work is done; `download` and `synchronize` wait, and report
/// late errors. Use an object from one thread at a time; separate objects are independent.
/// Every failure is an `Error`.
class Compute {
 public:
  Compute(const Compute&) = delete;
  Compute& operator=(const Compute&) = delete;
  virtual ~Compute();

  const DeviceInfo& device() const;
  /// Every variant of every operation. Loads the yardsticks to see whether they are there.
  std::vector<Variant> variants() const;
  /// What `open` noticed and worked round, such as a damaged tuning store.
  const std::vector<std::string>& notes() const;

  // Memory. New elements are uninitialised. Copies return when they are done.

  /// Memory comes from a pool, so releasing a buffer does not wait for the device.
  template <Plain T>
  Buffer<T> allocate(const Shape& shape) {
    return Buffer<T>(allocate_pooled({dtype_of<T>, shape}, sizeof(T)));
  }
  template <Plain T>
  PinnedArray<T> allocate_pinned(std::size_t count) {
    return {allocate_pinned({DType::u8, {count, sizeof(T)}}), count};
  }
  /// Memory whose `native_handle` the host can use too. Needs `DeviceInfo::has_managed_memory`.
  template <Plain T>
  Buffer<T> allocate_managed(const Shape& shape) {
    return Buffer<T>(allocate_managed({dtype_of<T>, shape}, sizeof(T)));
  }
  /// Gives the pool, and the working memory that operations keep, back to the driver.
  void release_unused_memory();

  template <PlainRange R>
  auto upload(const R& values, const Shape& shape) {
    auto buffer = allocate<std::ranges::range_value_t<R>>(
        detail::shape_holding(std::ranges::size(values), shape));
    write(values, buffer);
    return buffer;
  }
  template <PlainRange R>
  auto upload(const R& values) {
    return upload(values, std::ranges::size(values));
  }
  template <Plain T>
  std::vector<T> download(const View<T>& source) {
    std::vector<T> values(source.size());
    read(source, values);
    return values;
  }
  /// Copies into, and out of, arrays that exist. Types and element counts must match.
  void write(HostInput source, const AnyView& destination);
  void read(const AnyView& source, HostOutput destination);

  /// The same, queued. Leave the host array alone until `synchronize`. Only pinned memory is sure
  /// to be copied while other work runs.
  void write_async(HostInput source, const AnyView& destination);
  void read_async(const AnyView& source, HostOutput destination);
  /// A temporary container would be gone before it was copied.
  template <PlainRange R>
  void write_async(R&& source,
                   const AnyView& destination) requires(!std::ranges::borrowed_range<R>) = delete;

  template <detail::RecordRange R>
  void write(const R& source, const View<std::ranges::range_value_t<R>>& destination) {
    write(detail::bytes_of<const void>(source), destination.as_bytes());
  }
  template <detail::RecordRange R>
  void read(const View<std::ranges::range_value_t<R>>& source, R&& destination) {
    read(source.as_bytes(), detail::bytes_of<void>(destination));
  }
  template <detail::RecordRange R>
  void write_async(R&& source, const View<std::ranges::range_value_t<R>>& destination) requires
      std::ranges::borrowed_range<R> {
    write_async(detail::bytes_of<const void>(source), destination.as_bytes());
  }
  template <detail::RecordRange R>
  void read_async(const View<std::ranges::range_value_t<R>>& source,
                  R&& destination) requires std::ranges::borrowed_range<R> {
    read_async(source.as_bytes(), detail::bytes_of<void>(destination));
  }

  /// Queues the clearing of every byte.
  void zero(const AnyView& view);
  /// Queues the API's own copy between two views of one type and size.
  void copy_bytes(const AnyView& source, const AnyView& destination);

  // Your own kernels. docs/own-kernels.md is the guide.

  /// `source` is in the device's `language`. Throws `compile_error` with the compiler's messages.
  Module compile(std::string_view source, const CompileOptions& options = {});
  Module compile_file(const std::filesystem::path& file, CompileOptions options = {});

  /// Queues a kernel, with a view for each pointer that it takes and a value for each other
  /// parameter. On `openmp` it calls the function once, whatever the grid.
  template <std::convertible_to<KernelArgument>... Arguments>
  void launch(const Kernel& kernel, const Launch& shape, const Arguments&... arguments) {
    launch_with(kernel, shape, std::array<KernelArgument, sizeof...(Arguments)>{arguments...});
  }
  void launch_with(const Kernel& kernel, const Launch& shape,
                   std::span<const KernelArgument> arguments);

  // Other libraries, and other queues.

  /// The first element's device address in CUDA, a `cl_mem` of just these elements in OpenCL, and
  /// a host address in OpenMP. Valid while the buffer lasts; null if the view is empty.
  void* native_handle(const AnyView& view);
  /// A `cudaStream_t` or a `cl_command_queue`. Null in OpenMP.
  void* native_queue();
  /// A `CUcontext` or a `cl_context`. Null in OpenMP.
  void* native_context();
  /// A view of memory that someone else owns: `handle` is of the kind that `native_handle` gives.
  /// `owner`, if there is one, is kept until the last view is gone and its queued work is done.
  template <Plain T>
  Buffer<T> wrap(void* handle, const Shape& shape, std::shared_ptr<void> owner = {}) {
    return Buffer<T>(wrap(handle, {dtype_of<T>, shape}, sizeof(T), std::move(owner)));
  }
  AnyView wrap(void* handle, const Layout& layout, std::shared_ptr<void> owner = {}) {
    return wrap(handle, layout, size_of(layout.dtype), std::move(owner));
  }

  /// A `Compute` on the same device, with a queue of its own. It takes the same buffers and
  /// kernels, and may be used on another thread.
  std::unique_ptr<Compute> new_queue();
  /// What is queued here from now on starts only when all that `other` has queued so far is done.
  /// The host does not wait.
  void wait_for(const Compute& other);

  // Operations on device arrays. docs/api.md defines each.

  /// Launches a grid and returns what each thread says of itself, block by block, x fastest.
  std::vector<ThreadId> hello(Dim3 grid, Dim3 block, const Options& options = {});

  template <Number T>
  void copy(const View<T>& in, const View<T>& out, const Options& options = {}) {
    run_on(Op::copy, out, options, in);
  }
  template <Plain T>
  void copy(const View<T>& in, const View<T>& out) requires(!Number<T>) {
    copy_bytes(in, out);
  }
  template <Number T>
  void add(const View<T>& a, const View<T>& b, const View<T>& out, const Options& options = {}) {
    run_on(Op::add, out, options, a, b);
  }
  template <Number T>
  void subtract(const View<T>& a, const View<T>& b, const View<T>& out,
                const Options& options = {}) {
    run_on(Op::subtract, out, options, a, b);
  }
  template <Number T>
  void hadamard(const View<T>& a, const View<T>& b, const View<T>& out,
                const Options& options = {}) {
    run_on(Op::hadamard, out, options, a, b);
  }
  template <Float T>
  void distance(const View<T>& x, const View<T>& y, const View<T>& out,
                const Options& options = {}) {
    run_on(Op::distance, out, options, x, y);
  }
  template <Element T>
  void matmul(const View<T>& a, const View<T>& b, const View<ProductOf<T>>& out,
              const Options& options = {}) {
    run_on(Op::matmul, out, options, a, b);
  }
  template <Number T>
  void transpose(const View<T>& in, const View<T>& out, const Options& options = {}) {
    run_on(Op::transpose, out, options, in);
  }
  /// Leaves the total on the device, in a view of one element.
  template <Number T>
  void sum(const View<T>& in, const View<SumOf<T>>& out, const Options& options = {}) {
    run_on(Op::sum, out, options, in);
  }
  /// Waits for the total and returns it.
  template <Number T>
  SumOf<T> sum(const View<T>& in, const Options& options = {}) {
    const auto total = allocate<SumOf<T>>(1);
    sum(in, total, options);
    return download(total)[0];
  }
  template <Number T>
  void sort(const View<T>& in, const View<T>& out, const Options& options = {}) {
    run_on(Op::sort, out, options, in);
  }
  template <Float T>
  void blur(const View<T>& in, const View<T>& out, const Options& options = {}) {
    run_on(Op::blur, out, options, in);
  }
  template <Float T>
  void axpy(const View<T>& x, const View<T>& y, const View<T>& out, const Options& options = {}) {
    run_on(Op::axpy, out, options, x, y);
  }
  /// Leaves the product on the device, in a view of one element.
  template <Number T>
  void dot(const View<T>& x, const View<T>& y, const View<SumOf<T>>& out,
           const Options& options = {}) {
    run_on(Op::dot, out, options, x, y);
  }
  /// Waits for the product and returns it.
  template <Number T>
  SumOf<T> dot(const View<T>& x, const View<T>& y, const Options& options = {}) {
    const auto product = allocate<SumOf<T>>(1);
    dot(x, y, product, options);
    return download(product)[0];
  }
  template <Number T>
  void scan(const View<T>& in, const View<T>& out, const Options& options = {}) {
    run_on(Op::scan, out, options, in);
  }
  template <Number T>
  void histogram(const View<T>& in, const View<std::int64_t>& counts, const Options& options) {
    run_on(Op::histogram, counts, options, in);
  }
  template <Number T>
  void argsort(const View<T>& keys, const View<std::int32_t>& order, const Options& options = {}) {
    run_on(Op::argsort, order, options, keys);
  }
  template <Float T>
  void pairwise(const View<T>& a, const View<T>& b, const View<T>& out,
                const Options& options = {}) {
    run_on(Op::pairwise, out, options, a, b);
  }

  // Operations on host arrays, copies included. They return when `out` is complete. `textbook`
  // takes the six plain steps; every other variant overlaps the copies through pinned buffers.

  void copy_host(HostInput in, HostOutput out, const Options& options = {}) {
    run_host(Op::copy, std::array{in}, out, options);
  }
  void add_host(HostInput a, HostInput b, HostOutput out, const Options& options = {}) {
    run_host(Op::add, std::array{a, b}, out, options);
  }
  void subtract_host(HostInput a, HostInput b, HostOutput out, const Options& options = {}) {
    run_host(Op::subtract, std::array{a, b}, out, options);
  }
  void hadamard_host(HostInput a, HostInput b, HostOutput out, const Options& options = {}) {
    run_host(Op::hadamard, std::array{a, b}, out, options);
  }
  void distance_host(HostInput x, HostInput y, HostOutput out, const Options& options = {}) {
    run_host(Op::distance, std::array{x, y}, out, options);
  }
  void matmul_host(HostInput a, HostInput b, HostOutput out, const Options& options = {}) {
    run_host(Op::matmul, std::array{a, b}, out, options);
  }
  void transpose_host(HostInput in, HostOutput out, const Options& options = {}) {
    run_host(Op::transpose, std::array{in}, out, options);
  }
  void sum_host(HostInput in, HostOutput out, const Options& options = {}) {
    run_host(Op::sum, std::array{in}, out, options);
  }
  void sort_host(HostInput in, HostOutput out, const Options& options = {}) {
    run_host(Op::sort, std::array{in}, out, options);
  }
  void blur_host(HostInput in, HostOutput out, const Options& options = {}) {
    run_host(Op::blur, std::array{in}, out, options);
  }
  void axpy_host(HostInput x, HostInput y, HostOutput out, const Options& options = {}) {
    run_host(Op::axpy, std::array{x, y}, out, options);
  }
  void dot_host(HostInput x, HostInput y, HostOutput out, const Options& options = {}) {
    run_host(Op::dot, std::array{x, y}, out, options);
  }
  void scan_host(HostInput in, HostOutput out, const Options& options = {}) {
    run_host(Op::scan, std::array{in}, out, options);
  }
  void histogram_host(HostInput in, HostOutput counts, const Options& options) {
    run_host(Op::histogram, std::array{in}, counts, options);
  }
  void argsort_host(HostInput keys, HostOutput order, const Options& options = {}) {
    run_host(Op::argsort, std::array{keys}, order, options);
  }
  void pairwise_host(HostInput a, HostInput b, HostOutput out, const Options& options = {}) {
    run_host(Op::pairwise, std::array{a, b}, out, options);
  }

  // The same, with the operation and the type chosen at run time.

  AnyView allocate(const Layout& layout);
  std::shared_ptr<void> allocate_pinned(const Layout& layout);
  void run(Op op, std::span<const AnyView> inputs, const AnyView& out, const Options& options = {});
  void run_host(Op op, std::span<const HostInput> inputs, HostOutput out,
                const Options& options = {});
  /// Throws what `run_host` would for such inputs (unsuitable, no such variant, too large), so
  /// that a caller can find out before it loads them.
  void check_host_call(Op op, std::span<const Layout> inputs, const Options& options = {}) const;

  // Waiting and timing.

  void synchronize();
  /// Calls `enqueue`, waits for the work that it queued, and returns the seconds that the work
  /// took by the device's own clock.
  double time(const std::function<void()>& enqueue);

 protected:
  /// `timeline` is null if the device has no queue.
  Compute(DeviceInfo device, std::vector<detail::Row> rows,
          std::shared_ptr<detail::Timeline> timeline);
  /// Another queue on the device of `parent`, which shares its memory and its variants.
  Compute(const Compute* parent, std::shared_ptr<detail::Timeline> timeline);

  /// A lane is one of the queues that the operations on host arrays keep for themselves.
  enum class QueueRole { general, lane };

 private:
  friend struct detail::Call;
  friend class detail::HostPipeline;
  friend std::unique_ptr<Compute> open(std::string_view, const OpenOptions&);

  // The backend contract. Arguments are checked, and never empty, by the time they get here.

  /// The pointer is the API's own handle: a device address or a `cl_mem`.
  virtual std::shared_ptr<void> allocate_device(std::size_t bytes) = 0;
  virtual std::shared_ptr<void> allocate_page_locked(std::size_t bytes) = 0;
  /// Called only if the device has managed memory. The default suits one where all memory is.
  virtual std::shared_ptr<void> allocate_unified(std::size_t bytes) {
    return allocate_device(bytes);
  }
  /// Throws unless `handle` is this device's, and has that many bytes.
  virtual detail::Allocation adopt(void* handle, std::size_t bytes) = 0;
  virtual void* handle_for(const AnyView& view) = 0;
  virtual void* queue_handle() = 0;
  virtual void* context_handle() = 0;

  /// The host memory must stay as it is until the next `wait`.
  virtual void enqueue_write(const void* source, const AnyView& destination) = 0;
  virtual void enqueue_read(const AnyView& source, void* destination) = 0;
  virtual void enqueue_copy(const AnyView& source, const AnyView& destination) = 0;
  virtual void enqueue_zero(const AnyView& view) = 0;
  virtual void enqueue(const detail::Row& row, const detail::Call& call) = 0;
  virtual void enqueue_kernel(detail::Function& function, const detail::Grid& grid,
                              detail::BoundArguments& arguments) = 0;
  virtual void wait() = 0;
  virtual double time_on_device(const std::function<void()>& work) = 0;

  virtual std::shared_ptr<const detail::Compiler> open_compiler() = 0;
  virtual std::unique_ptr<Compute> open_queue(QueueRole role) = 0;

  template <class... Views>
  void run_on(Op op, const AnyView& out, const Options& options, const Views&... inputs) {
    run(op, std::array<AnyView, sizeof...(Views)>{inputs...}, out, options);
  }
  AnyView allocate(const Layout& layout, std::size_t element_bytes, detail::Release release,
                   const std::function<std::shared_ptr<void>(std::size_t)>& fresh);
  AnyView allocate_pooled(const Layout& layout, std::size_t element_bytes);
  AnyView allocate_unpooled(const Layout& layout);
  AnyView allocate_managed(const Layout& layout, std::size_t element_bytes);
  AnyView wrap(void* handle, const Layout& layout, std::size_t element_bytes,
               std::shared_ptr<void> owner);
  void queue_write(HostInput source, const AnyView& destination);
  void queue_read(const AnyView& source, HostOutput destination);
  void finish();

  std::unique_ptr<detail::ComputeState> state_;
};

}  // namespace triptych
