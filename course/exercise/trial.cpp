#include "course/exercise/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/device_ids.hpp"
#include "common/host_machine.hpp"
#include "common/reject.hpp"
#include "course/exercise/scorecard.hpp"
#include "course/exercise/speed.hpp"
#include "course/exercise/stage.hpp"

namespace triptych::course {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Whether a checker's failure is sure to be the kernel's fault, and not a limit of its own.
bool is_fault(const std::optional<Failure>& failure) {
  if (!failure) return false;
  const Status status = failure->status;
  return status == Status::out_of_bounds || status == Status::race || status == Status::barrier ||
         status == Status::uninitialised || (status == Status::crashed && failure->line);
}

bool is_time_out(const std::optional<Failure>& failure) {
  return failure && failure->status == Status::timed_out;
}

struct Attempt {
  std::optional<Failure> failure;
  bool checked = false;
};

class Trial {
 public:
  Trial(const Exercise& exercise, Reference& reference, const fs::path& file,
        const TrialOptions& options)
      : exercise_(exercise),
        reference_(reference),
        options_(options),
        // A sandbox need not start in this folder.
        file_(options.sandbox ? fs::absolute(file) : file),
        plan_(plan_cases(exercise, options)),
        score_(file, options.seed, plan_,
               options.only ? std::vector<SpeedGoal>{} : exercise.speed) {}

  Outcome run() {
    try {
      start();
      for (const PlannedCase& planned : plan_) run_case(planned);
      checker_.reset();
      if (device_ && !score_.has_failed()) time();
    } catch (...) {
      score_.stop(current_failure());
    }
    return score_.finish();
  }

 private:
  Runner::Setup setup_for(std::string_view device) const {
    return {file_,
            std::string(device),
            exercise_.instance(exercise_.cases.front(), 0),
            {folder_->path(),
             options_.sandbox ? options_.sandbox(folder_->path()) : std::vector<std::string>{},
             options_.memory_limit > 0 ? options_.memory_limit : host_memory_bytes() / 4 * 3}};
  }

  /// Opens the device and the checker, and compiles for both. One of them may be missing.
  void start() {
    try {
      language_ = Submission(file_).language();
    } catch (const Error& error) {
      throw Failure{Status::compile_error, error.cause()};
    }
    folder_.emplace();
    const bool is_named = !options_.device.empty();
    try {
      device_.emplace(setup_for(is_named ? options_.device : first_device_for(language_)),
                      options_.time_limit);
    } catch (const Failure& failure) {
      if (failure.status != Status::no_device || is_named) throw;
      start_simulator(failure);
      return;
    }
    score_.set_device(device_->device());
    score_.add_warnings(device_->compile());
    start_checker();
  }

  void start_checker() {
    if (!options_.checked) return score_.set_not_checked("checking was turned off");
    if (std::ranges::none_of(plan_, &PlannedCase::checked))
      return score_.set_not_checked("no case is small enough; give a --check-size");
    try {
      checker_.emplace(setup_for(checker_device), options_.time_limit).compile();
    } catch (const Failure& failure) {
      give_up_checking(failure);
    }
  }

  void give_up_checking(const Failure& reason) {
    checker_.reset();
    score_.set_not_checked(reason.message);
  }

  /// The checker alone, in place of a device.
  void start_simulator(const Failure& no_device) {
    score_.add_warnings(no_device.warnings);
    try {
      checker_.emplace(setup_for(checker_device), options_.time_limit);
    } catch (const Failure& failure) {
      throw Failure{Status::no_device, fmt::format("{}. Nor can it be simulated: {}",
                                                   no_device.message, failure.message)};
    }
    score_.set_device(checker_->device());
    score_.add_warnings(checker_->compile());
  }

  std::optional<Failure> failure_in(const Runner& runner, const Sizes& sizes,
                                    const std::function<void()>& work) const {
    try {
      work();
      return std::nullopt;
    } catch (const Failure& failure) {
      return explained(failure, sizes, language_, runner.launch_note());
    }
  }

  std::optional<Failure> run_on_device(const Question& question) {
    std::optional<Failure> failure = failure_in(*device_, question.instance.sizes, [&] {
      reference_.mark(question, device_->run(question, false).results);
    });
    score_.add_output(device_->take_output());
    return failure;
  }

  std::optional<Failure> run_on_checker(const Question& question, const PlannedCase& planned) {
    std::optional<Failure> failure = failure_in(*checker_, question.instance.sizes, [&] {
      const Runner::Run run = checker_->run(question, false);
      if (!run.warnings.empty()) {
        score_.add_warnings(
            fmt::format("Checked at size {}:\n{}", to_string(planned.what.sizes), run.warnings));
      }
      if (planned.checked) score_.set_profile(planned.what.sizes, run.profile, run.advice);
      if (!device_) reference_.mark(question, run.results);
    });
    // Otherwise the device is about to print the same.
    const std::string output = checker_->take_output();
    if (!device_ || is_fault(failure)) score_.add_output(output);
    return failure;
  }

  Attempt check_and_run(const Question& question, const PlannedCase& planned) {
    if (is_time_out(last_failure_)) {
      // One wait for an endless loop is enough.
      if (auto failure = run_on_device(question); is_time_out(failure)) return {failure};
    }
    const std::optional<Failure> suspicion = run_on_checker(question, planned);
    if (is_fault(suspicion)) return {suspicion, true};
    const std::optional<Failure> failure = run_on_device(question);
    if (!suspicion) return {failure, true};
    // Any other failure may be the checker's own: it is slow, and does not model everything.
    if (failure && failure->status == suspicion->status)
      return {suspicion->line ? suspicion : failure};
    if (planned.checked) give_up_checking(*suspicion);
    return {failure};
  }

  Attempt attempt(const PlannedCase& planned) {
    const Question question = reference_.question(planned.what, planned.seed);
    if (!device_) return {run_on_checker(question, planned), true};
    // A checker stops at the first fault, so it soon finds the last case's again in a large one.
    const bool is_suspect = planned.fits_simulator && is_fault(last_failure_);
    if (checker_ && (planned.checked || is_suspect)) return check_and_run(question, planned);
    return {run_on_device(question)};
  }

  void run_case(const PlannedCase& planned) {
    if (!device_ && !planned.fits_simulator) return score_.leave_out(planned.what);
    const auto [failure, checked] = attempt(planned);
    // The simulator names the line of an endless loop. Without one, it was only too slow.
    if (!device_ && !planned.checked && is_time_out(failure) && !failure->line)
      return score_.leave_out(planned.what);
    score_.add_case(planned.what, failure, checked);
    last_failure_ = failure;

    // An endless loop is not to cost the whole time limit again in every case.
    const std::chrono::milliseconds whole = options_.time_limit;
    const auto tenth = std::min(whole, std::max<std::chrono::milliseconds>(whole / 10, 1s));
    (device_ ? device_ : checker_)->set_time_limit(is_time_out(failure) ? tenth : whole);
  }

  void time() {
    const DeviceInfo device = device_->device();
    const std::vector<Sizes> sweep = sizes_to_time(exercise_, options_, device.kind);
    if (sweep.empty()) return;

    std::vector<std::vector<Measurement>> by_size;
    for (const Sizes& sizes : sweep) {
      // Counting down from the top, because the cases count up.
      const std::uint64_t seed = derived_seed(options_.seed, ~by_size.size());
      const std::optional<Failure> failure = failure_in(*device_, sizes, [&] {
        by_size.push_back(time_submission(exercise_, reference_, *device_, sizes, seed));
      });
      score_.add_output(device_->take_output());
      if (failure) return score_.stop(*failure, to_string(sizes));
    }

    device_.reset();
    if (exercise_.library) {
      Runner library({file_, device.id, {}, {folder_->path()}}, options_.time_limit);
      for (std::size_t i = 0; i < sweep.size(); ++i) {
        const std::vector<Measurement> rivals = time_library(exercise_, library, sweep[i]);
        by_size[i].insert(by_size[i].end(), rivals.begin(), rivals.end());
      }
    }
    // At another size than the exercise's, a goal for speed means something else.
    score_.add_times(sweep.back(), by_size, !options_.size);
  }

  const Exercise& exercise_;
  Reference& reference_;
  const TrialOptions& options_;
  fs::path file_;
  std::vector<PlannedCase> plan_;
  Scorecard score_;
  Language language_ = Language::cpp;
  std::optional<TemporaryFolder> folder_;
  std::optional<Runner> device_, checker_;
  std::optional<Failure> last_failure_;  ///< of the case before this one
};

}  // namespace

Judge::Judge(const Exercise& exercise) : exercise_(exercise), reference_(exercise) {
  read_source(exercise.folder / "reference.cpp");
  try {
    reference_.start();
  } catch (...) {
    // What this machine lacks, such as a compiler, is reported for each file.
    const Failure failure = current_failure();
    if (failure.status == Status::compile_error) reject("{}", failure.message);
  }
}

Outcome Judge::judge(const fs::path& file, const TrialOptions& options) {
  return Trial(exercise_, reference_, file, options).run();
}

}  // namespace triptych::course
