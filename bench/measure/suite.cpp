#include "bench/measure/suite.hpp"

#include <fmt/format.h>

#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "bench/measure/cpu_threads.hpp"
#include "bench/measure/google_benchmark.hpp"
#include "bench/results/format.hpp"
#include "triptych/error.hpp"
#include "triptych/version.hpp"

namespace triptych::bench {
namespace {

/// Google Benchmark writes a text into its JSON as it is, even bytes that JSON forbids.
std::string fit_for_json(const std::string& text) {
  using nlohmann::json;
  std::string valid = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::ranges::replace_if(
      valid, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  return valid;
}

void add_context(const std::string& key, std::string_view value) {
  benchmark::AddCustomContext(key, fit_for_json(std::string(value)));
}

void describe_device(const DeviceInfo& device, std::size_t cache_bytes) {
  const auto add = [&](const char* key, std::string_view value) {
    add_context("device." + device.id + "." + key, value);
  };
  add("name", device.name);
  add("kind", name_of(device.kind));
  add("driver", device.driver);
  add("architecture", device.architecture);
  add("compute_units", std::to_string(device.compute_units));
  add("memory_bytes", std::to_string(device.memory_bytes));
  add("cache_bytes", std::to_string(cache_bytes));
}

void describe_stored_configurations(const Machine::Device& device) {
  std::map<std::string, std::string> stored;  // a variant may have winners at several shapes
  for (const Variant& variant : device.variants) {
    for (const Configuration& each : variant.configurations) {
      if (!each.stored) continue;
      std::string& names = stored[fmt::format("configuration.{}/{}/{}/{}", name_of(variant.op),
                                              name_of(each.dtype), device.info().id, variant.name)];
      names += (names.empty() ? "" : ", ") + each.name;
    }
  }
  for (const auto& [key, names] : stored) add_context(key, names);
}

void describe_yardsticks(const Machine& machine) {
  auto libraries = nlohmann::json::object();
  for (const Machine::Device& device : machine.devices()) {
    for (const Variant& variant : device.variants) {
      if (!variant.library.empty())
        libraries[device.info().id + "/" + variant.name] = fit_for_json(variant.library);
    }
  }
  add_context("triptych_yardsticks", libraries.dump());
}

/// Returns the error, or throws if the result is wrong.
double error_if_right(const Verdict& verdict, const std::string& when) {
  if (!verdict.ok()) throw Suite::WrongResult{when + verdict.problem()};
  return verdict.error();
}

}  // namespace

Suite::Suite(const Machine& machine, const std::string& command)
    : machine_(machine), repetitions_(std::stoi(benchmark_flag("repetitions"))) {
  const BuildInfo build = build_info();
  add_context("triptych_format", std::to_string(results::current_format));
  add_context("triptych_version", build.version);
  add_context("triptych_commit", build.commit);
  add_context("triptych_compilers", build.compilers);
  add_context("triptych_command", command);
  for (const Machine::Device& device : machine.devices()) {
    describe_device(device.info(), machine.cache_bytes(device.info()));
    describe_stored_configurations(device);
  }
  describe_yardsticks(machine);
  for (const UnavailableBackend& missing : machine.unavailable()) {
    add_context("unavailable." + missing.backend, missing.reason + "; " + missing.fix);
  }
}

void Suite::skip(const std::string& name, const std::string& reason) {
  add_context("skipped." + name, reason);
}

void Suite::set_rank(int rank) { add_context("triptych_rank", std::to_string(rank)); }

void Suite::add(const Plan& plan) {
  for (const auto& [name, reason] : plan.skipped) skip(name, reason);
  for (const Case& one : plan.cases) add(benchmark_of(one));
}

Suite::Benchmark Suite::benchmark_of(const Case& one) {
  const Problem& problem = one.problem;
  const bool is_cached = problem.bytes() <= machine_.cache_bytes(one.compute->device());
  const auto counters = std::make_shared<std::map<std::string, double>>();
  *counters = {{"bytes", problem.bytes()},
               {"flops", workload_of(problem.op).operations(problem.size)},
               {"elements", problem.input_layouts()[0].shape.size()},
               {"cached", is_cached}};
  if (one.nvidia_only) (*counters)["nvidia_only"] = 1;

  const auto time = [this, one](std::size_t calls) { return workbench_.time(one, calls); };
  const auto begin = [this, one, is_cached, time, counters] {
    // Before the check, which lets the card rest: long work lowers its clock, and no case may
    // be timed on a warmer card than its rivals.
    if (one.meters_energy && !is_cached) {
      if (const auto joules = energy_.joules_per_call(one.compute->device(), time))
        (*counters)["joules"] = *joules;
    }
    (*counters)["error"] = error_if_right(workbench_.check(one), "");
    workbench_.warm_up(one);
  };
  const auto sample = [time, counters](std::size_t calls) {
    return Sample{time(calls), *counters};
  };
  const auto end = [this, one] { error_if_right(workbench_.check(one), "after it was timed, "); };
  return {one.name(), begin, sample, end, std::string(name_of(one.kind)), problem.bytes()};
}

void Suite::add(const Benchmark& one) {
  const auto body = [this, one](benchmark::State& state) { run_guarded(one, state); };
  auto* registered = benchmark::RegisterBenchmark(one.name.c_str(), body);
  registered->UseManualTime()->Unit(chosen_time_unit());
  if (one.is_one_call) registered->Iterations(1);
  ++size_;
}

void Suite::run_guarded(const Benchmark& one, benchmark::State& state) {
  if (stopped_ && one.name != current_)
    return state.SkipWithError(std::string(interrupted_message).c_str());
  try {
    if (!has_failed(one.name)) return run_repetition(one, state);
  } catch (const WrongResult& wrong) {
    failures_[one.name] = "wrong: " + wrong.problem;
  } catch (const std::exception& error) {
    failures_[one.name] = std::string("failed: ") + error.what();
  }
  // Google Benchmark's debug builds abort unless all repetitions have as many iterations.
  if (state.iterations() == 0) state.KeepRunningBatch(state.max_iterations);
  state.SkipWithError(fit_for_json(failures_[one.name]).c_str());
}

void Suite::run_repetition(const Benchmark& one, benchmark::State& state) {
  if (std::exchange(current_, one.name) != one.name) {
    repeater_ = {};
    // Threads that start while others spin find no idle core, and may all be put on the same few.
    end_openmp_threads();
    wait_until_quiet();
    one.begin();
  }
  // All iterations in one timed region, so that the gap before a launch is paid only once.
  const auto calls = static_cast<std::size_t>(state.max_iterations);
  const auto sampler = [&] {
    state.ResumeTiming();
    Sample sample = one.sample(calls);
    state.PauseTiming();
    return sample;
  };
  while (state.KeepRunningBatch(state.max_iterations)) {
    state.PauseTiming();  // watching the threads is no part of `cpu_time`
    const Sample sample = one.is_in_process ? repeater_.take(sampler, calls) : watched(sampler);
    state.ResumeTiming();
    state.SetIterationTime(sample.seconds);
    for (const auto& [counter, value] : sample.counters) state.counters[counter] = value;
  }
  if (!one.label.empty()) state.SetLabel(one.label);
  if (one.bytes > 0) state.SetBytesProcessed(static_cast<std::int64_t>(one.bytes * calls));

  Progress& progress = progress_[one.name];
  if (progress.calls != calls) progress = {calls};
  if (++progress.repetitions >= repetitions_) one.end();
}

}  // namespace triptych::bench
