#include <cmath>

#include "backends/core/description.hpp"
#include "backends/core/histogram_bins.hpp"

namespace triptych::detail {
namespace {

void set_bins(Options& options, std::string_view text) {
  const double bins = parse_parameter("bins", text);
  if (!(bins >= 1 && bins <= max_bins) || bins != std::floor(bins))
    reject("bins is {}; give a whole number from 1 to {}", text, max_bins);
  options.bins = static_cast<std::size_t>(bins);
}

void set_range(Options& options, std::string_view text) {
  const std::size_t comma = text.find(',');
  const bool has_brackets = text.find_first_of("()[]") != std::string_view::npos;
  if (comma == std::string_view::npos || comma != text.rfind(',') || has_brackets)
    reject("range is '{}'; give its two ends, as in 0,255", text);
  std::string_view high = text.substr(comma + 1);
  while (high.starts_with(' ')) high.remove_prefix(1);
  options.range = {parse_parameter("range", text.substr(0, comma)), parse_parameter("range", high)};
}

std::string get_range(const Options& options) {
  return options.range ? fmt::format("{},{}", options.range->low, options.range->high) : "none";
}

std::vector<Parameter> parameters() {
  return {{.name = "bins",
           .meaning = "how many bins of equal width",
           .set = set_bins,
           .get = [](const Options& options) { return fmt::to_string(options.bins); }},
          {.name = "range",
           .meaning = "LOW,HIGH, the outer edges of the bins; it must be given",
           .set = set_range,
           .get = get_range,
           .test_values = {"-0.3,0.7"}}};
}

Layout counts(std::span<const Layout> inputs, const Options& options) {
  check_bins(inputs[0].dtype, options);
  return {DType::i64, options.bins};
}

const Described histogram({.op = Op::histogram,
                           .name = "histogram",
                           .meaning = "how many elements fall in each bin",
                           .input_count = 1,
                           .dtypes = {DType::f32, DType::f64, DType::i32},
                           .access = Access::whole,
                           .parameters = parameters(),
                           .output = counts});

}  // namespace
}  // namespace triptych::detail
