#include "course/exercise/stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "bench/measure/cpu_threads.hpp"
#include "bench/measure/workbench.hpp"
#include "course/exercise/outcome.hpp"
#include "course/exercise/random_data.hpp"
#include "triptych/error.hpp"

namespace triptych::course {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Enough for the rows that a block with no bounds check adds to a matrix.
constexpr std::size_t margin_bytes = 1 << 20;

/// NaN round an input, as a float or a double, spoils any result that reads it. Each margin has a
/// word of its own, so that a copy from one to another shows as a write.
std::uint32_t margin_word(Role role, std::size_t position) {
  const std::uint32_t word =
      role == Role::input ? 0x7ffc0a00 : std::bit_cast<std::uint32_t>(-1234.5F);
  return word + static_cast<std::uint32_t>(position);
}

/// Some bytes from all over an array in the host's memory, the last first.
std::vector<std::byte> glimpse_of(const void* data, std::size_t bytes) {
  constexpr std::size_t samples = 61;
  std::vector<std::byte> glimpse(samples);
  for (std::size_t i = 0; i < samples; ++i)
    glimpse[i] = static_cast<const std::byte*>(data)[bytes - 1 - i * bytes / samples];
  return glimpse;
}

/// A warning may name the cause: threads that store one element leave another unwritten.
Failure failure_of(const simulator::Report& report) {
  std::string message = report.message();
  for (const simulator::Finding& warning : report.warnings) {
    const bool fault_says_more =
        std::ranges::count(report.faults, warning.place, &simulator::Finding::place) > 0;
    if (fault_says_more) continue;
    message += "\n" + to_text(warning, true);
    message.pop_back();  // a message has no line break at its end
  }
  return {status_named(name_of(report.status())), message, report.line()};
}

/// With no GPU, a student can still learn whether a card's compiler would take the code.
Failure lacking_device(const Submission& submission, const Error& error) {
  Failure failure{Status::no_device, error.what()};
  if (submission.language() != Language::cuda) return failure;
  try {
    failure.warnings = check_cuda_source(submission.source(), submission.options_for({}));
    failure.warnings.erase(failure.warnings.find_last_not_of(" \n") + 1);
    failure.message.insert(0, "It compiles, but was not run: ");
  } catch (const Error& other) {
    if (other.code() == ErrorCode::invalid_argument) return {Status::compile_error, other.cause()};
    if (other.code() != ErrorCode::unsupported) throw;
  }
  return failure;
}

}  // namespace

bool wants_another_call(std::size_t calls, Clock::duration elapsed) {
  return calls < 3 || (calls < 5 && elapsed < 4s) || (calls < 25 && elapsed < 300ms);
}

Stage::Stage(const std::filesystem::path& file, const std::string& device,
             std::chrono::milliseconds time_limit)
    : submission_(file) {
  if (device != checker_device) {
    open_device(device);
    return;
  }
  try {
    checker_ = simulator::open_checker(submission_.language(), {.time_limit = time_limit});
  } catch (const Error& error) {
    throw Failure{Status::not_judged, error.cause()};
  }
}

void Stage::open_device(const std::string& id) {
  if (submission_.language() == Language::opencl) bench::equalise_cpu_threads();
  try {
    device_ = open(id);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::no_such_device) throw lacking_device(submission_, error);
    if (error.code() != ErrorCode::invalid_argument) throw;
    throw Failure{Status::bad_device_name, error.what()};
  }
  device_->time([] {});  // the timer's own start-up is not to count against the time limit
}

std::string Stage::compile(const Instance& instance) {
  try {
    return program_.emplace(compute(), submission_, instance).warnings();
  } catch (const Error& error) {
    if (checker_ && error.code() == ErrorCode::unsupported)
      throw Failure{Status::unsupported, error.cause()};
    if (error.code() != ErrorCode::invalid_argument) throw;
    throw Failure{Status::compile_error, error.cause()};  // the file is no text
  }
}

void Stage::place(const Operand& operand, bench::Array contents) {
  // A checker knows where each array ends.
  GuardedArray array(compute(), contents.view(), checker_ ? 0 : margin_bytes,
                     margin_word(operand.role, placed_.size()));
  values_.emplace_back(array.inside());
  if (checker_) {
    checker_->name(array.inside(), operand.name);
    if (operand.role == Role::input) checker_->mark_read_only(array.inside());
    if (operand.role == Role::output || operand.role == Role::scratch)
      checker_->mark_unwritten(array.inside());
  }
  placed_.push_back({operand, std::move(array),
                     operand.role == Role::input ? std::move(contents) : bench::Array()});
}

std::string Stage::load(const Instance& instance, std::vector<bench::Array> data, bool timed) {
  values_.clear();
  placed_.clear();
  if (checker_) checker_->reset();
  blaming_the_kernel([&] { program_->plan(instance); });
  auto next = data.begin();
  for (const Operand& operand : instance.operands) {
    if (!operand.is_array()) {
      values_.push_back(value_of(operand));
    } else if (starts_with_data(operand.role)) {
      place(operand, std::move(*next++));
    } else {
      bench::Array start(operand.layout);
      fill_bytes(start.view(),
                 operand.role == Role::zeroed ? 0 : unwritten_byte(operand.layout.dtype));
      place(operand, std::move(start));
    }
  }
  if (checker_) checker_->reset();
  // The first waking may compile a kernel, which is not to count against the time limit.
  timed_ = timed;
  if (timed_) wake_device();
  return program_->launch_note();
}

/// While the judge makes new inputs, a CPU's threads fall asleep and a GPU slows its clock.
void Stage::wake_device() {
  if (wake_up_array_.size() == 0) {
    wake_up_array_ = device_->allocate<float>(1 << 18);
    device_->zero(wake_up_array_);
  }
  for (const auto enough = Clock::now() + 2ms; Clock::now() < enough;) {
    device_->add(wake_up_array_, wake_up_array_, wake_up_array_, {"textbook"});
    device_->synchronize();
  }
}

void Stage::blaming_the_kernel(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (const auto report = checker_ ? checker_->report() : simulator::Report{};
        !report.faults.empty())
      throw failure_of(report);
    if (checker_ && error.code() == ErrorCode::unsupported)
      throw Failure{Status::unsupported, error.cause()};
    if (error.code() == ErrorCode::invalid_argument)
      throw Failure{Status::crashed, fmt::format("the kernel cannot launch: {}.", error.cause())};
    if (error.code() == ErrorCode::compile_error) throw;  // of a template that host code names
    throw Failure{Status::crashed, fmt::format("the kernel failed: {}.", error.what())};
  }
}

double Stage::run() {
  if (checker_) {
    blaming_the_kernel([&] { program_->enqueue(values_); });
    return 0;
  }
  if (timed_) wake_device();
  double seconds = 0;
  blaming_the_kernel([&] { seconds = device_->time([&] { program_->enqueue(values_); }); });
  // A device with a queue has been waited for. On the host, a thread may have been left running.
  for (Placed& placed : placed_) {
    const AnyView& view = placed.array.inside();
    if (device_->device().on_host && is_result(placed.operand.role))
      placed.glimpse = glimpse_of(device_->native_handle(view), view.size_bytes());
  }
  return seconds;
}

void Stage::check_writes(const Placed& placed) {
  const std::string& name = placed.operand.name;
  if (const auto index = placed.array.first_stray_write()) {
    throw Failure{Status::out_of_bounds,
                  fmt::format("the kernel wrote {0}[{1}], which is out of bounds: {0} ends at "
                              "{0}[{2}]. Check each index against the size before you use it.",
                              name, *index, placed.array.inside().size() - 1)};
  }
  if (placed.operand.role != Role::input) return;
  const HostInput before = placed.original.view();
  if (std::memcmp(placed.array.download().view().data(), before.data(), before.size_bytes()) != 0)
    throw Failure{Status::out_of_bounds, fmt::format("the kernel changed its input {}.", name)};
}

Stage::Results Stage::fetch() {
  Results results;
  for (const Placed& placed : placed_) {
    check_writes(placed);
    if (!is_result(placed.operand.role)) continue;
    const HostInput now = results.arrays.emplace_back(placed.array.download()).view();
    if (!placed.glimpse.empty() && placed.glimpse != glimpse_of(now.data(), now.size_bytes())) {
      throw Failure{Status::wrong,
                    fmt::format("{} was still being written after the kernel returned. Wait for "
                                "every thread that it starts.",
                                placed.operand.name)};
    }
  }
  if (!checker_) return results;
  const simulator::Report report = checker_->report();
  if (!report.profile.lines.empty()) {
    results.profile =
        json_of(report.profile).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    results.advice = to_text(report.profile);
  }
  for (const simulator::Finding& warning : report.warnings) {
    if (warned_of_.insert(warning.place).second) results.warnings += to_text(warning, true);
  }
  return results;
}

Measurement Stage::time_library(const bench::Problem& problem, const std::string& variant) {
  const bench::Case one{problem, device_.get(), {variant}};
  bench::Workbench workbench;
  const bench::Verdict verdict = workbench.check(one);
  if (!verdict.ok()) {
    throw Failure{Status::not_judged, fmt::format("the library's {} kernel is wrong here: {}",
                                                  variant, verdict.problem())};
  }
  wake_device();
  std::vector<double> seconds;
  for (const auto start = Clock::now(); wants_another_call(seconds.size(), Clock::now() - start);) {
    wake_device();
    seconds.push_back(workbench.time(one, 1));
  }
  return {.name = variant,
          .shape = to_string(problem.size),
          .seconds = seconds,
          .error = verdict.error()};
}

}  // namespace triptych::course
