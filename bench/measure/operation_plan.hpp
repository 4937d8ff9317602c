// The sizes and scopes at which the variants of one operation meet.
#pragma once

#include <algorithm>
#include <vector>

#include "bench/measure/plan.hpp"

namespace triptych::bench {

/// Whether one of a `Selection`'s lists lets the value through.
template <class T>
bool includes(const std::vector<T>& chosen, const T& value) {
  return chosen.empty() || std::ranges::find(chosen, value) != chosen.end();
}

/// One operation in one type and on one kind of data, on all devices.
struct Contest {
  const Machine& machine;
  const Selection& selection;
  const Estimator& estimate;
  const std::map<std::string, std::string>& clock_problems;  ///< by device; empty if it has none
  const Workload& workload;
  DType dtype;
  Data data;
};

/// Adds its cases to `plan`, by device and then in the order of each ladder.
void plan_operation(const Contest& contest, Plan& plan);

}  // namespace triptych::bench
