// A program written against release 1.1, which uses every public name that 1.0 lacks. Never edit
// it: every later release must compile and pass it as it is.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <source_location>
#include <triptych/drivers.hpp>
#include <triptych/triptych.hpp>

namespace {

using namespace triptych;
using Floats = std::vector<float>;
using Integers = std::vector<std::int32_t>;
using Counts = std::vector<std::int64_t>;

struct Point {
  float x, y;
  bool operator==(const Point&) const = default;
};
using Points = std::vector<Point>;

const char* const folder = "client-1.1-files";

int failures = 0;

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << where.file_name() << ":" << where.line() << ": no longer holds\n";
  ++failures;
}

template <class Body>
bool fails_with(ErrorCode code, Body body) {
  try {
    body();
  } catch (const Error& error) {
    return error.code() == code;
  }
  return false;
}

static_assert(Plain<Point> && !Plain<float*> && Element<std::uint8_t> && Element<std::uint32_t>);
static_assert(PlainRange<Points> && PlainRange<PinnedArray<Point>> && !HostRange<Points>);
static_assert(dtype_of<std::uint8_t> == DType::u8 && dtype_of<std::uint32_t> == DType::u32);
static_assert(dtype_of<Point> == DType::other && size_of(DType::other) == 1);
static_assert(size_of(DType::u8) == 1 && size_of(DType::u32) == 4);
static_assert(!std::convertible_to<float*, KernelArgument>);

// One source for the three languages. C++ has no grid, so there a function loops by itself.
const char* const header = R"(
#if defined(__CUDACC__)
#define KERNEL __global__ void
#define GLOBAL
#define EACH(i, n) for (int i = threadIdx.x; i < n; i += blockDim.x)
#elif defined(__OPENCL_VERSION__)
#define KERNEL kernel void
#define GLOBAL global
#define EACH(i, n) for (int i = get_local_id(0); i < n; i += get_local_size(0))
#else
#define KERNEL void
#define GLOBAL
#define EACH(i, n) for (int i = 0; i < n; ++i)
#endif
)";

const char* const source = R"(
#include "languages.h"
typedef struct { float x, y; } Point;

KERNEL scale(float factor, GLOBAL const float* in, GLOBAL float* out, int n) {
  EACH(i, n) out[i] = factor * (in ? in[i] : 1.0f) + SHIFT + EXTRA;
}
KERNEL move(GLOBAL Point* points, Point by, int n) {
  EACH(i, n) { points[i].x += by.x; points[i].y += by.y; }
}
#ifdef __OPENCL_VERSION__
kernel void swap_pair(global float* pair, local float* tile) {
  int i = get_local_id(0);
  tile[i] = pair[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  pair[i] = tile[1 - i];
}
#else
#ifdef __CUDACC__
__device__
#endif
float table[2];
template <int factor>
KERNEL from_table(float* out) { EACH(i, 2) out[i] = factor * table[i]; }
#endif
)";

CompileOptions compile_options() {
  return {.defines = {{"SHIFT", "1"}},
          .include_folders = {std::filesystem::absolute(folder) / "headers"},
          .flags = {"-DEXTRA=2"},
          .file = "kernels",
          .instances = {},
          .use_cache = false};
}

void use_names_and_parameters() {
  expect(parse_dtype("u8") == DType::u8 && name_of(DType::u32) == "u32");
  expect(name_of(Language::cuda) == "CUDA C++" && extension_of(Language::cuda) == ".cu");
  expect(name_of(Language::opencl) == "OpenCL C" && extension_of(Language::opencl) == ".cl");
  expect(name_of(Language::cpp) == "C++" && extension_of(Language::cpp) == ".cpp");
  std::string names;
  for (const Op op : {Op::axpy, Op::dot, Op::scan, Op::histogram, Op::argsort, Op::pairwise}) {
    expect(parse_op(name_of(op)) == op);
    names.append(name_of(op)).append(" ");
  }
  expect(names == "axpy dot scan histogram argsort pairwise ");

  Options options;
  expect(options.alpha == 1 && !options.exclusive && options.bins == 10 && !options.range);
  const auto set = [&](Op op, std::string_view name, std::string_view text) {
    for (const Parameter& parameter : describe(op).parameters) {
      if (parameter.name != name) continue;
      for (const std::string_view value : parameter.test_values) parameter.set(options, value);
      parameter.set(options, text);
      expect(parameter.get(options) == text && !parameter.meaning.empty());
      expect(parameter.is_flag == (text == "true"));
    }
  };
  set(Op::blur, "sigma", "2");
  set(Op::axpy, "alpha", "3");
  set(Op::scan, "exclusive", "true");
  set(Op::histogram, "bins", "4");
  set(Op::histogram, "range", "0,8");
  expect(options.sigma == 2 && options.alpha == 3 && options.exclusive && options.bins == 4);
  expect(options.range == Interval{.low = 0, .high = 8});

  const std::array values{Layout{DType::f32, 100}};
  expect(output_layout(Op::histogram, values, options) == Layout{DType::i64, 4});
  expect(describe(Op::histogram).output(values, options) == Layout{DType::i64, 4});
  expect(describe(Op::pairwise).input_rank == 2 && !describe(Op::add).input_rank);
  expect(describe(Op::dot).largest_result(Shape(10), 2, 3) == 60);
  expect(describe(Op::blur).filters_images && describe(Op::distance).takes_points);

  const Launch launch = covering(1000, 128);
  expect(launch.grid.x == 8 && launch.block.x == 128 && launch.shared_bytes == 0);
  expect(covering(1000).block.x == 256 && Extents().x == 1);
  expect(Extents(Dim3{2, 3, 4}).z == 4 && Extents(2U, 3L).y == 3 && Extents(2, 3).z == 1);
}

void use_descriptions(const Compute& compute) {
  const DeviceInfo& device = compute.device();
  const bool is_host = device.backend == "openmp";
  expect(device.on_host == is_host && (device.language == Language::cpp) == is_host);
  expect(is_host || device.id == device.backend + ":" + std::to_string(device.index));
  expect((device.max_shared_bytes == 0) == is_host && device.view_alignment > 0);
  expect(device.compiles_at_run_time == (device.backend == "opencl"));
  for (const Variant& variant : compute.variants()) {
    if (variant.kind != VariantKind::yardstick) expect(variant.library.empty());
  }
}

void use_device_arrays(Compute& compute) {
  const auto x = compute.upload(Floats{3, 0, 2, 1}), y = compute.upload(Floats{1, 2, 3, 4});
  const auto out = compute.allocate<float>(4);
  const auto gives = [&](const Floats& expected) { return compute.download(out) == expected; };

  compute.axpy(x, y, out, {.alpha = 2});
  expect(gives({7, 2, 7, 6}));
  compute.dot(x, y, out.view(0, 1));
  expect(gives({13, 2, 7, 6}) && compute.dot(y, y) == 30);
  compute.scan(x, out);
  expect(gives({3, 3, 5, 6}));
  compute.scan(x, out, {.exclusive = true});
  expect(gives({0, 3, 3, 5}));
  const auto counts = compute.allocate<std::int64_t>(2);
  compute.histogram(y, counts, {.bins = 2, .range = Interval{0, 4}});
  expect(compute.download(counts) == Counts{1, 3});
  const auto order = compute.allocate<std::int32_t>(4);
  compute.argsort(x, order);
  expect(compute.download(order) == Integers{1, 3, 2, 0});
  const auto points = compute.upload(Floats{0, 0, 3, 4}, {2, 2});
  compute.pairwise(points, points, out.view(0, {2, 2}));
  expect(gives({0, 5, 5, 0}));

  compute.copy_bytes(x, out);
  compute.zero(out.view(2, 2));
  expect(gives({3, 0, 0, 0}));
}

void use_host_arrays(Compute& compute) {
  const Floats x{3, 0, 2, 1}, y{1, 2, 3, 4}, points{0, 0, 3, 4};
  Floats out(4);
  Counts counts(2);
  Integers order(4);

  compute.axpy_host(x, y, out, {.alpha = 2});
  expect(out == Floats{7, 2, 7, 6});
  compute.dot_host(x, y, std::span(out).first(1));
  expect(out[0] == 13);
  compute.scan_host(x, out, {.exclusive = true});
  expect(out == Floats{0, 3, 3, 5});
  compute.histogram_host(y, counts, {.bins = 2, .range = Interval{0, 4}});
  expect(counts == Counts{1, 3});
  compute.argsort_host(x, order);
  expect(order == Integers{1, 3, 2, 0});
  compute.pairwise_host({points, {2, 2}}, {points, {2, 2}}, {out, {2, 2}});
  expect(out == Floats{0, 5, 5, 0});
}

void use_structs(Compute& compute) {
  const Points given{{1, 2}, {3, 4}};
  const Buffer<Point> points = compute.upload(given), copy = compute.allocate<Point>(2);
  expect(points.element_bytes() == sizeof(Point) && points.size_bytes() == 2 * sizeof(Point));
  expect(points.as_bytes().dtype() == DType::u8 && points.as_bytes().size() == points.size_bytes());
  compute.copy(points, copy);
  expect(compute.download(copy) == given);

  Points taken(2);
  compute.write(Points{{5, 6}}, copy.view(1, 1));
  compute.read(copy, taken);
  expect(taken == Points{{1, 2}, {5, 6}});

  PinnedArray<Point> pinned = compute.allocate_pinned<Point>(2);
  compute.write_async(given, copy);
  compute.read_async(copy, pinned);
  compute.synchronize();
  expect(std::ranges::equal(pinned, given));
}

void use_own_kernels(Compute& compute) {
  const Language language = compute.device().language;
  CompileOptions options = compile_options();
  if (language != Language::opencl) options.instances = {"from_table<2>"};
  const auto file = std::filesystem::path(folder) / "kernels" += extension_of(language);
  std::ofstream(file) << source;
  Module module;
  module = compute.compile_file(file, options);
  expect(std::ranges::count(module.kernel_names(), "scale") == 1 && !module.came_from_cache());
  expect(module.log().find("error") == std::string::npos);
  expect(fails_with(ErrorCode::compile_error, [&] { compute.compile("this is no program"); }));

  Kernel scale;
  scale = module.kernel("scale");
  const KernelInfo& info = scale.info();
  expect(info.name == "scale" && info.parameters.size() == 4 && info.parameters[0] == "float");
  expect(info.max_block_threads > 0 && info.registers.value_or(1) > 0);
  expect(info.shared_bytes <= compute.device().max_shared_bytes && info.private_bytes < 4096);
  expect(scale.resident_blocks(32).has_value() == (language == Language::cuda));
  expect(scale.resident_blocks(32, 1024).value_or(1) > 0);

  const auto in = compute.upload(Floats{2, 4}), out = compute.allocate<float>(2);
  const auto gives = [&](const Floats& expected) { return compute.download(out) == expected; };
  const Launch pair{.grid = 1, .block = {2, 1, 1}, .shared_bytes = 0};
  compute.launch(scale, pair, 0.5F, in, out, in.size());
  expect(gives({4, 5}));
  compute.launch_with(scale, pair, std::vector<KernelArgument>{4.0F, nullptr, out, 1});
  expect(gives({7, 5}));
  expect(fails_with(ErrorCode::invalid_argument, [&] { compute.launch(scale, pair, in); }));
  const auto points = compute.upload(Points{{1, 2}});
  compute.launch(module.kernel("move"), pair, points, Point{10, 20}, 1);
  expect(compute.download(points) == Points{{11, 22}});

  if (language == Language::opencl) {
    compute.launch(module.kernel("swap_pair"), pair, out, LocalMemory{.bytes = 8});
    expect(gives({5, 7}));
    compute.launch(module.kernel("swap_pair"), {.grid = 1, .block = 2, .shared_bytes = 8}, out);
    expect(gives({7, 5}));
  } else {
    compute.write(Floats{3, 4}, module.variable<float>("table"));
    compute.launch(module.kernel("from_table<2>"), pair, out);
    expect(gives({6, 8}));
  }
}

void use_cuda_check() {
  try {
    expect(check_cuda_source(source, compile_options()).find("error") == std::string::npos);
    expect(fails_with(ErrorCode::compile_error, [] { check_cuda_source("this is no program"); }));
  } catch (const Error& error) {
    expect(error.code() == ErrorCode::unsupported);  // there is no NVRTC
  }
}

void use_queues(Compute& compute) {
  const Floats given{1, 2, 3};
  Floats taken(3);
  const auto data = compute.allocate<float>(3);
  const std::unique_ptr<Compute> copier = compute.new_queue();
  copier->write_async(given, data);
  compute.wait_for(*copier);
  compute.read_async(data, taken);
  compute.synchronize();
  copier->synchronize();
  synchronize_device(compute.device());
  expect(taken == given && copier->device().id == compute.device().id);
  expect(copier->native_context() == compute.native_context());
  expect((compute.native_queue() == nullptr) == compute.device().on_host);
}

void use_native_memory(Compute& compute) {
  const auto owner = std::make_shared<Buffer<float>>(compute.upload(Floats{1, 2}));
  void* const handle = compute.native_handle(*owner);
  const Buffer<float> typed = compute.wrap<float>(handle, 2, owner);
  expect(compute.download(typed) == Floats{1, 2} && owner.use_count() > 1);
  const AnyView untyped = compute.wrap(handle, Layout{DType::f32, 2});
  compute.write(Floats{3, 4}, untyped);
  compute.release_unused_memory();
  expect(compute.download(*owner) == Floats{3, 4});

  if (!compute.device().has_managed_memory) return;
  const Buffer<float> managed = compute.allocate_managed<float>(1);
  *static_cast<float*>(compute.native_handle(managed)) = 5;
  expect(compute.download(managed) == Floats{5});
}

void use_tuning_store(const Compute& compute) {
  const auto store = std::filesystem::path(folder) / "tuning.json";
  setenv("TRIPTYCH_TUNING_STORE", store.c_str(), 1);
  for (const Variant& variant : compute.variants()) {
    if (variant.op != Op::matmul || variant.configurations.empty()) continue;
    const Configuration& last = variant.configurations.back();
    store_tuning_winner(compute.device(), {.op = variant.op,
                                           .dtype = last.dtype,
                                           .variant = variant.name,
                                           .configuration = last.name,
                                           .inputs = {Shape{64, 32}, Shape{32, 16}}});
  }
  for (const Variant& variant : open(compute.device().id)->variants()) {
    if (variant.op != Op::matmul || variant.configurations.empty()) continue;
    expect(variant.configurations.back().stored);
  }
}

}  // namespace

int main() {
  enable_unregistered_opencl_driver();
  for (const std::string& note : driver_notes()) expect(!note.empty());
  std::filesystem::create_directories(std::filesystem::path(folder) / "headers");
  std::ofstream(std::filesystem::path(folder) / "headers" / "languages.h") << header;
  use_names_and_parameters();
  use_cuda_check();

  const Discovery found = discover();
  expect(!found.devices.empty());
  for (const DeviceInfo& device : found.devices) {
    const std::unique_ptr<Compute> compute = open(device.id, {.use_tuning_store = false});
    use_descriptions(*compute);
    use_device_arrays(*compute);
    use_host_arrays(*compute);
    use_structs(*compute);
    use_own_kernels(*compute);
    use_queues(*compute);
    use_native_memory(*compute);
    use_tuning_store(*compute);
  }
  std::filesystem::remove_all(folder);
  return failures == 0 ? 0 : 1;
}
