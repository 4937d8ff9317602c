// An operation on host arrays gives NumPy's answer, in NumPy's type.
#include <algorithm>

#include "common/integer_inputs.hpp"
#include "common/operation_traits.hpp"
#include "common/reject.hpp"
#include "python/native/request.hpp"

namespace triptych::python {
namespace {

using namespace nb::literals;
using Arrays = std::vector<nb::object>;

bool takes(const OpInfo& info, DType dtype) { return std::ranges::count(info.dtypes, dtype) > 0; }

bool is_float(nb::handle numpy_type) { return text_of(numpy_type.attr("kind")) == "f"; }

/// The type of `a + b` in NumPy. A plain Python number gives way to an array's type, if it fits.
nb::object common_type(const Request& request, const Arrays& arrays) {
  nb::list operands;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    PyObject* given = request.inputs[i].ptr();
    const bool is_plain = PyLong_CheckExact(given) || PyFloat_CheckExact(given);
    operands.append(is_plain ? request.inputs[i] : arrays[i]);
  }
  nb::object common = numpy().attr("result_type")(*operands);
  for (const nb::handle operand : operands) {
    if (!PyLong_CheckExact(operand.ptr()) || is_float(common)) continue;
    const nb::object limits = numpy().attr("iinfo")(common);
    if (operand < limits.attr("min") || operand > limits.attr("max"))
      reject("{} does not fit {}; convert the array to a wider dtype", text_of(operand),
             text_of(common));
  }
  return common;
}

Arrays broadcast(const Arrays& arrays) {
  const auto like_first = [&](const nb::object& array) {
    return array.attr("shape").equal(arrays[0].attr("shape"));
  };
  if (std::ranges::all_of(arrays, like_first)) return arrays;
  nb::list operands;
  for (const nb::object& array : arrays) operands.append(array);
  Arrays stretched;
  for (const nb::handle array : numpy().attr("broadcast_arrays")(*operands))
    stretched.push_back(nb::borrow(array));
  return stretched;
}

DType type_for_integers(const Request& request, const Arrays& arrays) {
  std::vector<IntegerInput> integers;
  for (const nb::object& array : arrays) {
    const auto extreme = [&](const char* which) -> long double {
      const nb::object value = array.attr(which)("initial"_a = 0).attr("item")().attr("real");
      const bool is_negative = value < nb::int_(0);
      if (is_negative) return nb::cast<std::int64_t>(value);
      return nb::cast<std::uint64_t>(value);
    };
    integers.push_back({shape_for(dimensions_of(array)), extreme("min"), extreme("max")});
  }
  if (const auto exact = exact_type_for(request.info.op, integers, request.options)) return *exact;
  reject(
      "these integers or their results may pass 2^53, where no type of {} is exact; pass "
      "dtype='f64' to round them",
      request.info.name);
}

/// The type in which the device computes: one that loses nothing of `common`.
DType working_type(const Request& request, const Arrays& arrays, nb::handle common) {
  const std::optional<DType> own = from_numpy_type(common);
  if (own && takes(request.info, *own)) return *own;
  if (!is_float(common))
    return takes(request.info, DType::i32) ? type_for_integers(request, arrays) : DType::f64;
  if (own == DType::f16) return DType::f32;
  reject_type("{} would be narrowed; pass dtype='f64' to round it", text_of(common));
}

/// NumPy's type for a result that was computed in another type than the inputs' own.
nb::object result_type(const Request& request, std::vector<Layout> inputs, nb::object common) {
  const auto output_for = [&](DType dtype) {
    for (Layout& input : inputs) input.dtype = dtype;
    return output_layout(request.info.op, inputs, request.options).dtype;
  };
  // Such as indices or counts, whatever the inputs are.
  if (output_for(DType::f64) != DType::f64) return numpy_type_of(output_for(DType::f64));
  if (is_float(common)) return common;
  if (!takes(request.info, DType::i32)) return numpy_type_of(DType::f64);
  if (accumulates(request.info))
    return numpy().attr("empty")(0, common).attr("cumsum")().attr("dtype");
  const DType of_integers = output_for(DType::i32);
  return of_integers == DType::i32 ? common : numpy_type_of(of_integers);
}

nb::object cast_like_numpy(nb::object result, const nb::object& type) {
  // Integers wrap only if they are integers first.
  if (is_float(result.attr("dtype")) && !is_float(type)) result = result.attr("astype")("int64");
  return result.attr("astype")(type, "copy"_a = false);
}

nb::object copy_into(const nb::object& out, const nb::object& result) {
  if (!nb::isinstance(out, numpy().attr("ndarray"))) {
    reject_type("the inputs are on the host, so `out` must be a NumPy array; or upload them");
  }
  if (!out.attr("shape").equal(result.attr("shape"))) {
    reject("`out` has the shape {}; make it {}", text_of(out.attr("shape")),
           text_of(result.attr("shape")));
  }
  numpy().attr("copyto")(out, result, "casting"_a = "safe");
  return out;
}

}  // namespace

nb::object run_on_host_arrays(const Queue& queue, const Request& request) {
  Arrays arrays;
  for (const nb::object& input : request.inputs) arrays.push_back(as_real_array(input));
  const nb::object common = common_type(request, arrays);
  if (request.info.access == Access::element_wise) arrays = broadcast(arrays);
  for (const nb::object& array : arrays) request.check_rank(dimensions_of(array));
  const DType dtype = request.dtype ? *request.dtype : working_type(request, arrays, common);

  std::vector<HostArray> held;
  std::vector<HostInput> inputs;
  std::vector<Layout> layouts;
  for (const nb::object& array : arrays) {
    const HostArray& input = held.emplace_back(HostArray::converted(array, dtype));
    inputs.emplace_back(input.elements());
    layouts.push_back(input.layout());
  }
  const Layout layout = output_layout(request.info.op, layouts, request.options);
  const HostArray output = HostArray::uninitialised(
      request.result_dimensions(held[0].dimensions(), layout.shape), layout.dtype);
  queue.with([&](Compute& device) {
    device.run_host(request.info.op, inputs, output.elements(), request.options);
  });

  nb::object result = output.to_numpy();
  if (!request.dtype && from_numpy_type(common) != dtype)
    result = cast_like_numpy(result, result_type(request, layouts, common));
  if (request.out.is_valid()) return copy_into(request.out, result);
  return output.dimensions().empty() ? result[nb::tuple()] : result;
}

}  // namespace triptych::python
