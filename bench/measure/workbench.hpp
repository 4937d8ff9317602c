#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "bench/measure/case.hpp"

namespace triptych::bench {

/// Holds the arrays of the case in hand, and keeps them for the next if it can use them.
class Workbench {
 public:
  /// Runs the case once, into a poisoned output, and compares that with the reference.
  Verdict check(const Case& one);

  /// Waits for other backends' threads to go to sleep, then runs the case for a while untimed.
  /// Call it after `check`, whose run is warm-up enough if it kept the CPU busy for long.
  void warm_up(const Case& one);

  /// The seconds that `calls` calls take, back to back, by the clock of the case's scope.
  double time(const Case& one, std::size_t calls);

 private:
  struct HostArrays {
    std::vector<Array> inputs;
    Array output;
  };
  struct DeviceArrays {
    std::vector<AnyView> inputs;
    AnyView output;
  };

  void prepare(const Case& one);
  void upload(HostInput source, const AnyView& destination);
  void poison_output(Scope scope);
  std::uint64_t digest_of_output(Scope scope);
  /// The output where the host can read it, copied from the device if it must be.
  HostInput fetch_output(Scope scope);
  /// The output, if it lies in the host's memory.
  std::optional<HostOutput> output_on_host(Scope scope);
  HostArrays& host_arrays(Scope scope) { return scope == Scope::pinned ? *pinned_ : ordinary_; }
  /// Calls `body(piece of the device array, elements before it, pinned buffer as large)` in order.
  template <class Body>
  void for_each_piece(const AnyView& array, Body body);

  double checked_seconds_ = 0;
  std::optional<Problem> problem_;
  HostArrays ordinary_;
  /// The outputs of this problem that were right, by digest, sigma and opt-in variant. Many
  /// variants give the same bits, and the reference takes ten times as long as a digest.
  std::map<std::tuple<std::uint64_t, double, std::string>, Verdict> accepted_;
  Compute* compute_ = nullptr;  ///< the owner of what follows
  std::optional<DeviceArrays> device_;
  std::optional<HostArrays> pinned_;
  std::shared_ptr<void> staging_;
};

}  // namespace triptych::bench
