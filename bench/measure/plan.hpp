// Which cases a run measures. docs/benchmarking.md states the rules.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "bench/measure/case.hpp"
#include "bench/measure/machine.hpp"

namespace triptych::bench {

/// What the user asked for. An empty list means the default.
struct Selection {
  std::vector<Op> ops{};
  std::vector<std::string> variants{};
  std::vector<DType> dtypes{};
  std::vector<Shape> sizes{};
  /// An operation that has some takes these instead.
  std::map<Op, std::vector<Shape>> own_sizes{};
  std::vector<Scope> scopes{};
  std::vector<Data> data{};
  /// Includes the variants that OpenCL on a CPU is slow to compile.
  bool every_variant = false;
  /// Adds smaller sizes, for the charts against size.
  bool sweep = false;

  /// With `sizes` as they hold for that operation.
  Selection for_operation(Op op) const {
    Selection narrowed = *this;
    if (own_sizes.contains(op)) narrowed.sizes = own_sizes.at(op);
    return narrowed;
  }

  /// Whether it is a survey of all operations, which must be quick and so leaves much out.
  bool is_survey() const {
    return ops.empty() && variants.empty() && sizes.empty() && scopes.empty() && data.empty() &&
           !every_variant;
  }
};

struct Plan {
  /// Cases that share their data stand together.
  std::vector<Case> cases;
  /// The reason for each name.
  std::map<std::string, std::string> skipped;
  /// Lines for the user, about parts of the selection that have no case.
  std::vector<std::string> notes;
};

/// Estimates the seconds of one call.
using Estimator = std::function<double(const Case& one)>;

/// Throws `Error` if some part of the selection matches nothing. With no `estimate` no case is run,
/// and the plan is the same each time.
Plan make_plan(const Machine& machine, const Selection& selection, const Estimator& estimate = {});

}  // namespace triptych::bench
