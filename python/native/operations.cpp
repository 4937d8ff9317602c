// A function and a method for each operation, made from the library's description of it.
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "common/reject.hpp"
#include "python/native/device_array.hpp"
#include "python/native/request.hpp"

namespace triptych::python {
namespace {

/// A parameter's value as the command line has it: 2.5, true, or 0,1 for a pair.
std::string flag_text(nb::handle given) {
  // NumPy's arrays and scalars, and other libraries' too, become Python's lists and numbers.
  const nb::object value =
      nb::hasattr(given, "tolist") ? given.attr("tolist")() : nb::borrow(given);
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value) ? "true" : "false";
  if (!nb::isinstance<nb::tuple>(value) && !nb::isinstance<nb::list>(value)) return text_of(value);
  std::string joined;
  for (const nb::handle part : value)
    joined.append(joined.empty() ? "" : ",").append(flag_text(part));
  return joined;
}

std::string parameter_names(const OpInfo& info) {
  std::string names;
  for (const Parameter& parameter : info.parameters) names.append(parameter.name).append(", ");
  return names;
}

/// Reads the arguments. `device` gets that keyword's value, if the caller allows one.
Request request_of(const OpInfo& info, const nb::args& inputs, const nb::kwargs& keywords,
                   nb::object* device) {
  if (inputs.size() != info.input_count) {
    reject_type("{} takes {} array(s), but got {}; pass anything else by its keyword, as in out=",
                info.name, info.input_count, inputs.size());
  }
  Request request{info};
  for (const nb::handle input : inputs) request.inputs.push_back(nb::borrow(input));
  for (const auto [key, value] : keywords) {
    const std::string name = text_of(key);
    const auto parameter = std::ranges::find(info.parameters, name, &Parameter::name);
    const bool is_given = !value.is_none();
    if (name == "device" && device != nullptr) {
      *device = nb::borrow(value);
    } else if (name == "variant") {
      if (is_given) request.options.variant = text_of(value);
    } else if (name == "configuration") {
      if (is_given) request.options.configuration = text_of(value);
    } else if (name == "dtype") {
      if (is_given) request.dtype = parse_element_type(value);
    } else if (name == "out") {
      if (is_given) request.out = nb::borrow(value);
    } else if (parameter != info.parameters.end()) {
      if (is_given) parameter->set(request.options, flag_text(value));
    } else {
      reject_type("{} has no keyword '{}'; use {}{}variant, configuration, dtype or out", info.name,
                  name, parameter_names(info), device != nullptr ? "device, " : "");
    }
  }
  if (request.dtype && std::ranges::count(info.dtypes, *request.dtype) == 0) {
    reject_type("{} cannot compute in that dtype; leave it out, or use one of {}", info.name,
                python_names_of(info.dtypes));
  }
  return request;
}

/// The queue on whose device the first input that is a device array lies.
std::optional<Queue> queue_of_inputs(const Request& request) {
  for (const nb::object& input : request.inputs) {
    if (nb::isinstance<DeviceArray>(input)) return nb::cast<const DeviceArray&>(input).queue;
  }
  for (const nb::object& input : request.inputs) {
    if (const auto device = foreign_device_of(input)) return Queue::shared(*device);
  }
  return std::nullopt;
}

Queue choose_queue(nb::handle device, const std::optional<Queue>& holder) {
  if (device.is_none()) return holder ? *holder : Queue::shared("best");
  if (nb::isinstance<Queue>(device)) return nb::cast<Queue>(device);
  const bool is_info = nb::isinstance<DeviceInfo>(device);
  const std::string name = is_info ? nb::cast<const DeviceInfo&>(device).id : text_of(device);
  if (!holder) return Queue::shared(name);
  const std::string& id = holder->device().id;
  if (name == id || name + ":0" == id || name == "best") return *holder;
  reject("the arrays lie on {}, not on {}; leave out `device`, or copy them to the host", id, name);
}

nb::object run(const Request& request, nb::handle device) {
  const std::optional<Queue> holder = queue_of_inputs(request);
  const Queue queue = choose_queue(device, holder);
  return holder ? run_on_device_arrays(queue, request) : run_on_host_arrays(queue, request);
}

/// As Python would declare it, for `help` and the type stubs.
std::string signature_of(const OpInfo& info, bool is_method) {
  std::string text = fmt::format("def {}({}", info.name, is_method ? "self, " : "");
  for (std::size_t i = 0; i < info.input_count; ++i)
    text += fmt::format("{}: object, ", static_cast<char>('a' + i));
  text += "/, *, ";
  for (const Parameter& each : info.parameters)
    text += fmt::format("{}: {} = ..., ", each.name, each.is_flag ? "bool" : "object");
  if (!is_method) text += "device: str | Compute | DeviceInfo | None = None, ";
  return text +
         "variant: str = 'tuned', configuration: str | None = None, dtype: object = None, "
         "out: object = None) -> typing.Any";
}

std::string docstring_of(const OpInfo& info) {
  std::string text = fmt::format(
      "Computes {}.\n\nHost arrays give a NumPy array. Device arrays give an `Array`, with no "
      "copy;\nthey must be of one of {}.\n",
      info.meaning, python_names_of(info.dtypes));
  if (info.input_rank) text += fmt::format("Inputs have {} dimension(s).\n", *info.input_rank);
  for (const Parameter& each : info.parameters)
    text += fmt::format("\n{}: {} (default {})", each.name, each.meaning, each.get(Options{}));
  return text +
         "\nvariant: a name from `Compute.variants`"
         "\ndtype: the type to compute in, to which host arrays are rounded"
         "\nout: an array to fill and return";
}

}  // namespace

void bind_operations(nb::module_& module, QueueClass& compute) {
  std::vector<std::string_view> names;
  for (const OpInfo& info : operations()) {
    names.push_back(info.name);
    if (info.input_count == 0) continue;  // `hello` takes a grid, as `launch` does
    const std::string name(info.name), docstring = docstring_of(info);
    module.def(
        name.c_str(),
        [&info](const nb::args& inputs, const nb::kwargs& keywords) {
          nb::object device = nb::none();
          const Request request = request_of(info, inputs, keywords, &device);
          return run(request, device);
        },
        nb::sig(signature_of(info, false).c_str()), docstring.c_str());
    compute.def(
        name.c_str(),
        [&info](nb::handle_t<Queue> self, const nb::args& inputs, const nb::kwargs& keywords) {
          return run(request_of(info, inputs, keywords, nullptr), self);
        },
        nb::sig(signature_of(info, true).c_str()), docstring.c_str());
  }
  module.def(
      "operations", [names] { return names; }, "The names of all operations.");
}

}  // namespace triptych::python
