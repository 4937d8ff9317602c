#include "cli/formats/operands.hpp"

#include <algorithm>

#include "common/integer_inputs.hpp"
#include "common/reject.hpp"

namespace triptych::cli {
namespace {

bool is_line(const Shape& shape) { return std::ranges::count(shape.extents(), shape.size()) > 0; }

/// Text cannot say whether a single row or column has one dimension or two.
void settle_lines(Op op, const InputArrays& inputs) {
  const std::optional<std::size_t> rank = describe(op).input_rank;
  if (rank == 2) return;
  for (const auto& input : inputs) {
    const Shape shape = input->header().shape;
    if (input->header().format != Format::text || shape.rank() != 2) continue;
    if (shape[1] == 1 || (shape[0] == 1 && rank == 1)) input->reshape(shape.size());
  }
  const bool last_yields = inputs.back()->header().format == Format::text;
  InputArray& yielding = last_yields ? *inputs.back() : *inputs.front();
  const Shape own = yielding.header().shape;
  const Shape other = (last_yields ? inputs.front() : inputs.back())->header().shape;
  if (yielding.header().format == Format::text && is_line(own) && is_line(other) &&
      own.size() == other.size()) {
    yielding.reshape(other);
  }
}

std::string image_filters() {
  std::string names;
  for (const OpInfo& info : operations()) {
    if (info.filters_images) names.append(names.empty() ? "" : " or ").append(info.name);
  }
  return names;
}

/// Integers other than int32 do not wrap at 32 bits in NumPy, so they must not here.
DType type_for_integers(Op op, const InputArrays& inputs, const Options& options) {
  std::vector<IntegerInput> integers;
  for (const auto& input : inputs) {
    const Range range = range_of(*input);
    integers.push_back({input->header().shape, range.least, range.greatest});
  }
  if (const auto exact = exact_type_for(op, integers, options)) return *exact;
  reject(
      "{} holds {}, and the values or their results may pass 2^53, where no type here is exact; "
      "pass --dtype f64 to round them, which may make neighbours equal",
      inputs[0]->header().name, inputs[0]->header().type.name());
}

}  // namespace

InputArrays open_operands(Op op, const std::vector<std::string>& paths,
                          const std::vector<TextOptions>& options) {
  const OpInfo& info = describe(op);
  if (info.input_count == 0) reject("{0} takes no files; try `triptych {0}`", info.name);
  InputArrays inputs;
  if (info.takes_points && paths.size() == 1) {
    inputs = open_points(InputFile(paths[0]), options[0]);
  } else if (paths.size() == info.input_count) {
    for (std::size_t i = 0; i < paths.size(); ++i) {
      inputs.push_back(open_array(InputFile(paths[i]), options[i]));
    }
  } else {
    const bool too_many = paths.size() > info.input_count;
    reject("{} takes {} input file(s), but got {}; {}", info.name, info.input_count, paths.size(),
           too_many ? "name the output with -o" : "one file may be named twice");
  }
  for (const auto& input : inputs) {
    if (input->header().is_image() && !info.filters_images) {
      reject("{} is an image, which only {} takes; give {} a .npy file or a table",
             input->header().name, image_filters(), info.name);
    }
  }
  const auto is_text = [](const auto& input) { return input->header().format == Format::text; };
  if (options[0] != TextOptions() && std::ranges::none_of(inputs, is_text)) {
    reject("{} is not a table in text; leave out the flags for those, such as --skip-rows",
           paths[0]);
  }
  const bool pairs_rows = inputs.size() == 2 && info.access != Access::whole;
  if (pairs_rows) check_blank_rows_agree(inputs[0]->header(), inputs[1]->header());
  settle_lines(op, inputs);
  return inputs;
}

DType lossless_type(Op op, const InputArrays& inputs, const Options& options) {
  const auto takes = [&](DType dtype) {
    return std::ranges::count(describe(op).dtypes, dtype) > 0;
  };
  const auto all = [&](const auto& test) {
    return std::ranges::all_of(inputs,
                               [&](const auto& input) { return test(input->header().type); });
  };
  for (const DType dtype : describe(op).dtypes) {
    if (all([&](StoredType type) { return type == stored_type_of(dtype); })) return dtype;
  }
  if (takes(DType::i32) && all([](StoredType type) { return !type.is_float(); })) {
    return type_for_integers(op, inputs, options);
  }
  const bool narrow =
      all([](StoredType type) { return type.bytes <= (type.is_float() ? 4U : 2U); });
  return narrow ? DType::f32 : DType::f64;
}

}  // namespace triptych::cli
