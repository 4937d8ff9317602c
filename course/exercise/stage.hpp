// Where a worker runs a submission: a device or a checker, and one case's arrays on it.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bench/cases/workload.hpp"
#include "course/exercise/guarded_array.hpp"
#include "course/exercise/outcome.hpp"
#include "course/exercise/program.hpp"
#include "simulator/checkers/checker.hpp"

namespace triptych::course {

/// Stands for a device's id, to ask for the checker of the file's API.
inline constexpr std::string_view checker_device = "simulator";

/// Whether to time one more call, when `calls` have taken `elapsed` with all that surrounds them.
/// It is one rule for the student's kernel and the library's.
bool wants_another_call(std::size_t calls, std::chrono::steady_clock::duration elapsed);

/// Each step throws `Failure` or `Error`.
class Stage {
 public:
  /// A checker takes a block for endless after `time_limit`.
  Stage(const std::filesystem::path& file, const std::string& device,
        std::chrono::milliseconds time_limit);

  Compute& compute() { return checker_ ? checker_->compute() : *device_; }

  /// Returns the compiler's warnings.
  std::string compile(const Instance& instance);

  /// `data` has the arrays that start with some. Returns `Program::launch_note`.
  std::string load(const Instance& instance, std::vector<bench::Array> data, bool timed);
  /// Returns the seconds that all of the device's work took; 0 on a checker.
  double run();

  struct Results {
    std::vector<bench::Array> arrays{};  ///< those that are compared
    /// From a checker; see `Outcome`.
    std::string profile = "null", advice{}, warnings{};
  };
  /// Also looks for writes that the kernel had no right to make.
  Results fetch();

  /// Checks and times one of the library's kernels.
  Measurement time_library(const bench::Problem& problem, const std::string& variant);

 private:
  struct Placed {
    Operand operand;
    GuardedArray array;
    bench::Array original;             ///< of an input
    std::vector<std::byte> glimpse{};  ///< of a result, at the moment that the kernel returned
  };

  void open_device(const std::string& id);
  void place(const Operand& operand, bench::Array contents);
  void wake_device();
  /// Turns the errors of `work` into the kernel's own failure.
  void blaming_the_kernel(const std::function<void()>& work);
  static void check_writes(const Placed& placed);

  Submission submission_;
  std::unique_ptr<Compute> device_;
  std::unique_ptr<simulator::Checker> checker_;
  std::optional<Program> program_;
  std::vector<Placed> placed_;
  std::vector<Value> values_;
  std::set<simulator::SourceLine> warned_of_;  ///< in earlier cases
  bool timed_ = false;
  Buffer<float> wake_up_array_;
};

}  // namespace triptych::course
