// What the device does with programs, copies and launches.
#include <array>
#include <cstdint>
#include <map>
#include <mutex>

#include "tests/faults/faulty_opencl.hpp"

using namespace triptych::testing;

namespace {

std::mutex mutex;  // of everything below
std::map<cl_mem, std::size_t> buffer_sizes;
std::map<cl_kernel, bool> has_unbacked_argument;

bool is_unbacked(cl_mem buffer) {
  const auto known = buffer_sizes.find(buffer);
  return known != buffer_sizes.end() && known->second > fault_number("late-oom").value_or(SIZE_MAX);
}

/// From 1, since the faults last changed. The library's timer and self-test are not counted.
std::size_t count_launch(cl_kernel kernel) {
  std::array<char, 256> name{};
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  for (const char* uncounted : {"timestamp", "self_test"}) {
    if (std::strcmp(name.data(), uncounted) == 0) return 0;
  }
  static std::string counted_under;
  static std::size_t launches = 0;
  if (counted_under != all_faults()) launches = 0;
  counted_under = all_faults();
  return ++launches;
}

cl_event failed_event(cl_command_queue queue) {
  cl_context context = nullptr;
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), static_cast<void*>(&context),
                        nullptr);
  cl_event event = clCreateUserEvent(context, nullptr);
  clSetUserEventStatus(event, CL_OUT_OF_RESOURCES);
  return event;
}

/// Numbers the work-groups from the other end, and the tiles that they draw from a counter too.
constexpr const char* groups_backwards = R"(
size_t mirrored_group(uint axis) { return get_num_groups(axis) - 1 - get_group_id(axis); }
size_t mirrored_item(uint axis) {
  return mirrored_group(axis) * get_local_size(axis) + get_local_id(axis);
}
#undef get_group_id
#undef get_global_id
#undef atomic_inc
#define get_group_id mirrored_group
#define get_global_id mirrored_item
#define atomic_inc(counter) (get_num_groups(0) - 1 - atomic_add(counter, 1))
)";

}  // namespace

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const std::size_t* lengths, cl_int* status) {
  std::string whole =
      has_fault("minimal") ? "#undef cl_khr_fp64\n#define double this_device_has_no_f64\n" : "";
  if (has_fault("no-compiler")) whole += "#error unknown target CPU 'generic'\n";
  if (has_fault("miscompile")) whole += "#undef barrier\n#define barrier(fence)\n";
  if (has_fault("backwards")) whole += groups_backwards;
  for (cl_uint i = 0; i < count; ++i)
    whole.append(texts[i],
                 lengths != nullptr && lengths[i] > 0 ? lengths[i] : std::strlen(texts[i]));
  const char* text = whole.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  if (has_fault("minimal") && options != nullptr &&
      std::strstr(options, "correctly-rounded") != nullptr)
    return CL_INVALID_BUILD_OPTIONS;
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                      cl_int* status) {
  cl_mem buffer = REAL(clCreateBuffer)(context, flags, bytes, host, status);
  const std::scoped_lock lock(mutex);
  buffer_sizes[buffer] = bytes;
  return buffer;
}

cl_mem clCreateSubBuffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region, cl_int* status) {
  if (has_fault("no-sub-buffers")) {
    *status = CL_OUT_OF_RESOURCES;
    return nullptr;
  }
  cl_mem part = REAL(clCreateSubBuffer)(whole, flags, type, region, status);
  const std::scoped_lock lock(mutex);
  buffer_sizes[part] = buffer_sizes[whole];
  return part;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                            std::size_t offset, std::size_t bytes, const void* source,
                            cl_uint waits, const cl_event* wait_for, cl_event* event) {
  const std::scoped_lock lock(mutex);
  if (is_unbacked(buffer)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, source, waits, wait_for,
                                    event);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  const std::scoped_lock lock(mutex);
  if (index == 0) has_unbacked_argument[kernel] = false;
  if (size == sizeof(cl_mem) && value != nullptr && is_unbacked(*static_cast<const cl_mem*>(value)))
    has_unbacked_argument[kernel] = true;
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const std::size_t* offset, const std::size_t* global,
                              const std::size_t* local, cl_uint waits, const cl_event* wait_for,
                              cl_event* event) {
  std::size_t group = 1;
  for (cl_uint axis = 0; local != nullptr && axis < rank; ++axis) group *= local[axis];
  for (const char* limit : {"group", "kernel-group"}) {
    if (group > fault_number(limit).value_or(group)) return CL_INVALID_WORK_GROUP_SIZE;
  }
  cl_ulong local_bytes = 0;
  clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                           &local_bytes, nullptr);
  if (local_bytes > fault_number("local").value_or(local_bytes)) return CL_OUT_OF_RESOURCES;

  const std::scoped_lock lock(mutex);
  if (has_unbacked_argument[kernel]) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  const std::size_t launch = count_launch(kernel);
  if (launch == fault_number("refuse")) return CL_OUT_OF_RESOURCES;
  if (launch == fault_number("lose") || launch >= fault_number("lose-from").value_or(SIZE_MAX))
    return clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
  if (launch == fault_number("die")) {
    if (event != nullptr) *event = failed_event(queue);
    return CL_SUCCESS;
  }
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, waits, wait_for,
                                      event);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info what, std::size_t size,
                               void* value, std::size_t* written) {
  const cl_int status = REAL(clGetEventProfilingInfo)(event, what, size, value, written);
  if (const auto gap = fault_number("event-ns"); gap && value != nullptr)
    *static_cast<cl_ulong*>(value) = what == CL_PROFILING_COMMAND_START ? *gap : 0;
  return status;
}
