#include "bench/cases/workload.hpp"

#include <algorithm>
#include <cmath>

#include "bench/cases/data.hpp"
#include "triptych/error.hpp"

namespace triptych::bench {

// One for each file in bench/workloads.
std::vector<Workload> elementwise_workloads();
Workload matmul_workload();
Workload transpose_workload();
Workload blur_workload();
Workload sum_workload();
Workload sort_workload();
Workload axpy_workload();
Workload dot_workload();
Workload scan_workload();
Workload histogram_workload();
Workload argsort_workload();
Workload pairwise_workload();

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all = [] {
    std::vector<Workload> list = elementwise_workloads();
    list.insert(list.end(),
                {matmul_workload(), transpose_workload(), sum_workload(), blur_workload(),
                 sort_workload(), axpy_workload(), dot_workload(), scan_workload(),
                 histogram_workload(), argsort_workload(), pairwise_workload()});
    return list;
  }();
  return all;
}

const Workload& workload_of(Op op) {
  const auto found = std::ranges::find(workloads(), op, &Workload::op);
  if (found == workloads().end()) {
    throw Error(ErrorCode::invalid_argument,
                "takes no arrays; try `triptych " + std::string(name_of(op)) + "`",
                {.operation = std::string(name_of(op))});
  }
  return *found;
}

std::vector<Layout> Problem::input_layouts() const {
  std::vector<Layout> layouts;
  for (const Shape& shape : workload_of(op).input_shapes(size)) layouts.push_back({dtype, shape});
  return layouts;
}

Options Problem::with_parameters(Options options) const {
  if (const auto& set = workload_of(op).set_parameters) set(options, dtype, size);
  return options;
}

Layout Problem::output_layout() const {
  return triptych::output_layout(op, input_layouts(), with_parameters({}));
}

std::size_t Problem::bytes() const {
  std::size_t total = output_layout().size_bytes();
  for (const Layout& input : input_layouts()) total += input.size_bytes();
  return total;
}

std::vector<Array> Problem::seeded_inputs() const {
  std::vector<Array> inputs;
  for (const Layout& layout : input_layouts()) {
    inputs.emplace_back(layout);
    if (data == Data::random) {
      fill_seeded(inputs.back().view(), inputs.size(), workload_of(op).adds_up ? 0.5 : 0);
    } else {
      fill_pattern(inputs.back().view(), data);
    }
  }
  return inputs;
}

std::size_t square_side(std::size_t count) {
  return static_cast<std::size_t>(std::llround(std::sqrt(static_cast<double>(count))));
}

}  // namespace triptych::bench
