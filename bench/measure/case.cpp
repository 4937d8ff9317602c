#include "bench/measure/case.hpp"

#include <array>

#include "common/reject.hpp"

namespace triptych::bench {
namespace {

constexpr std::array<std::string_view, 3> scope_names{"kernel", "end-to-end", "pinned"};

}  // namespace

std::string_view name_of(Scope scope) { return scope_names.at(static_cast<std::size_t>(scope)); }

Scope parse_scope(std::string_view name) {
  for (std::size_t i = 0; i < scope_names.size(); ++i) {
    if (scope_names[i] == name) return static_cast<Scope>(i);
  }
  reject("unknown scope '{}'; choose from kernel, end-to-end, pinned", name);
}

std::string Case::name() const {
  std::string elements(name_of(problem.dtype));
  // As a part of the type, so that no reader of the results can pair unlike data.
  if (problem.data != Data::random) elements.append("-").append(name_of(problem.data));
  return fmt::format("{}/{}/{}/{}/{}/{}", name_of(problem.op), elements, to_string(problem.size),
                     compute->device().id, options.variant, name_of(scope));
}

}  // namespace triptych::bench
