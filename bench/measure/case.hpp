#pragma once

#include <string>
#include <string_view>

#include "bench/cases/workload.hpp"
#include "triptych/compute.hpp"

namespace triptych::bench {

enum class Scope {
  kernel,      ///< data already on the device; the device's clock
  end_to_end,  ///< ordinary host arrays in and out; the wall clock
  pinned,      ///< the same from page-locked arrays
};

std::string_view name_of(Scope scope);
/// Throws `Error`, listing the valid names.
Scope parse_scope(std::string_view name);

/// One thing to check and time.
struct Case {
  Problem problem;
  Compute* compute;
  Options options;  ///< the problem adds its own parameters
  VariantKind kind = VariantKind::own;
  Scope scope = Scope::kernel;
  bool nvidia_only = false;
  /// Reading a card's energy counter takes longer than all the repetitions.
  bool meters_energy = false;

  /// OP/DTYPE/SHAPE/DEVICE/VARIANT/SCOPE
  std::string name() const;
};

}  // namespace triptych::bench
