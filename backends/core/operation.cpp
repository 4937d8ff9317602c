// The list of operations, and the checks that all of them share. Every backend relies on these.
#include "triptych/operation.hpp"

#include <algorithm>
#include <charconv>

#include "backends/core/description.hpp"

namespace triptych {
namespace {

/// In the order of `Op`.
std::vector<OpInfo>& described_operations() {
  static std::vector<OpInfo> all;
  return all;
}

void check_type(const OpInfo& info, DType dtype, DType first) {
  if (std::ranges::count(info.dtypes, dtype) == 0) {
    reject("does not take {}; convert the input to one of {}", name_of(dtype),
           detail::list_names(info.dtypes, [](DType each) { return name_of(each); }));
  }
  if (dtype != first) {
    reject("the inputs are {} and {}; convert them to one type", name_of(first), name_of(dtype));
  }
}

void check_rank(const OpInfo& info, const Shape& shape) {
  const std::size_t wanted = info.input_rank.value_or(shape.rank());
  if (shape.rank() == wanted) return;
  if (wanted == 1) reject("needs one dimension, but got shape {}; flatten it", to_string(shape));
  reject("needs {}, but got shape {}; give it {} dimensions", wanted == 2 ? "a matrix" : "a volume",
         to_string(shape), wanted == 2 ? "two" : "three");
}

Layout checked_output(const OpInfo& info, std::span<const Layout> inputs, const Options& options) {
  if (info.input_count == 0) reject("takes no arrays; launch it with a grid and a block");
  if (inputs.size() != info.input_count) {
    reject("takes {} input array(s), but got {}", info.input_count, inputs.size());
  }
  for (const Layout& input : inputs) check_type(info, input.dtype, inputs[0].dtype);
  for (const Layout& input : inputs) check_rank(info, input.shape);
  return info.output(inputs, options);
}

}  // namespace

detail::Described::Described(OpInfo info) {
  std::vector<OpInfo>& all = described_operations();
  const auto place = std::ranges::upper_bound(all, info.op, {}, &OpInfo::op);
  all.insert(place, std::move(info));
}

Layout detail::like_the_inputs(std::span<const Layout> inputs, const Options& /*options*/) {
  if (inputs.back().shape != inputs[0].shape) {
    reject("the shapes {} and {} differ; give arrays of equal shape", to_string(inputs[0].shape),
           to_string(inputs.back().shape));
  }
  return inputs[0];
}

double detail::parse_parameter(std::string_view name, std::string_view text) {
  double value = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), value);
  if (problem != std::errc() || end != text.end()) {
    reject("--{} is '{}'; give one number, in digits", name, text);
  }
  return value;
}

std::span<const OpInfo> operations() { return described_operations(); }

const OpInfo& describe(Op op) { return operations()[static_cast<std::size_t>(op)]; }

std::string_view name_of(Op op) { return describe(op).name; }

std::string_view name_of(VariantKind kind) {
  if (kind == VariantKind::own) return "own";
  return kind == VariantKind::opt_in ? "opt-in" : "yardstick";
}

Op parse_op(std::string_view name) {
  for (const OpInfo& info : operations()) {
    if (info.name == name) return info.op;
  }
  reject("unknown operation '{}'; choose from {}", name,
         detail::list_names(operations(), [](const OpInfo& info) { return info.name; }));
}

Layout output_layout(Op op, std::span<const Layout> inputs, const Options& options) {
  const OpInfo& info = describe(op);
  return detail::naming_origin(info.name, {},
                               [&] { return checked_output(info, inputs, options); });
}

Layout output_layout(Op op, std::span<const Layout> inputs) {
  return output_layout(op, inputs, {});
}

}  // namespace triptych
