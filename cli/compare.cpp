#include <fmt/format.h>

#include <filesystem>

#include "bench/costs/costs.hpp"
#include "bench/measure/google_benchmark.hpp"
#include "bench/measure/probe.hpp"
#include "bench/measure/recorder.hpp"
#include "bench/report/publish.hpp"
#include "bench/support/output_file.hpp"
#include "cli/cluster.hpp"
#include "cli/command.hpp"
#include "common/quantities.hpp"

namespace triptych::cli {
namespace {

struct CompareArguments {
  std::vector<std::string> devices, ops, variants, dtypes, sizes, scopes, data;
  bool full = false;
  std::string out = "triptych-results";
};

bench::Selection selection_of(const CompareArguments& arguments) {
  bench::Selection selection{.ops = parse_each(arguments.ops, parse_op),
                             .variants = arguments.variants,
                             .dtypes = parse_each(arguments.dtypes, parse_dtype),
                             .scopes = parse_each(arguments.scopes, bench::parse_scope),
                             .data = parse_each(arguments.data, bench::parse_data),
                             .every_variant = arguments.full,
                             .sweep = arguments.full};
  for (const std::string_view word : arguments.sizes) {
    const std::size_t sign = word.find('=');
    if (sign == std::string_view::npos) {
      selection.sizes.push_back(parse_size(word));
    } else {
      const Op op = parse_op(word.substr(0, sign));
      selection.own_sizes[op].push_back(parse_size(word.substr(sign + 1)));
    }
  }
  return selection;
}

/// What a crash or a kill leaves. It is not results.json, which may hold an earlier, whole run.
std::filesystem::path unfinished_results(const CompareArguments& arguments) {
  return std::filesystem::path(arguments.out) / "results.unfinished.json";
}

/// `ranks` is null outside an MPI job.
Measured measure(CompareArguments arguments, const Ranks* ranks) {
  if (ranks != nullptr && arguments.devices.empty()) arguments.devices = devices_of_rank(*ranks);
  const std::vector<std::string> cost_ops = bench::take_cost_ops(arguments.ops);
  const bench::Selection selection = selection_of(arguments);
  const bench::Machine machine(arguments.devices);
  for (const std::string& text : machine.notes()) note(text);
  const bool only_costs = selection.ops.empty() && !cost_ops.empty();
  const bench::Plan plan =
      only_costs ? bench::Plan() : bench::make_plan(machine, selection, bench::probing_estimator());
  for (const std::string& text : plan.notes) note(text);
  bench::Costs costs(machine, cost_ops, selection);
  if (ranks == nullptr || ranks->in_job().index == 0) bench::create_folder(arguments.out);

  // Google Benchmark would otherwise take these from the environment.
  bench::initialise_google_benchmark(
      {"--benchmark_filter=.", "--benchmark_list_tests=false", "--benchmark_out=",
       "--benchmark_report_aggregates_only=false", "--benchmark_display_aggregates_only=false",
       "--benchmark_enable_random_interleaving=false"});
  bench::Suite suite(machine, command_line());
  if (ranks != nullptr) bench::Suite::set_rank(ranks->in_job().index);
  suite.add(plan);
  costs.add_to(suite);
  for (const auto& device : machine.devices()) note("measuring " + describe_device(device.info()));
  std::string results = bench::record(suite, [&](const std::string& so_far) {
    if (ranks == nullptr) bench::write_file(unfinished_results(arguments), so_far);
  });
  if (suite.stopped()) return {std::move(results), exit_interrupted};
  return {std::move(results), suite.all_right() ? exit_done : exit_failed};
}

ExitStatus compare(const CompareArguments& arguments) {
  const std::filesystem::path folder = arguments.out;
  if (const auto ranks = join_ranks())
    return compare_ranks(
        *ranks, [&] { return measure(arguments, ranks.get()); }, folder);
  const auto [results, status] = measure(arguments, nullptr);
  bench::write_file(folder / "results.json", results);
  std::error_code ignored;
  std::filesystem::remove(unfinished_results(arguments), ignored);
  fmt::print("{}", bench::publish({folder / "results.json"}, folder));
  return status;
}

}  // namespace

Command compare_command() {
  const auto arguments = std::make_shared<CompareArguments>();
  return {"compare",
          "Check and time the backends against each other, and write a report",
          {{"--device", &arguments->devices, "Devices (default: all)"},
           {"--op", &arguments->ops,
            "Operations, or the costs startup, launch, upload, download, steps (default: all)"},
           {"--variant", &arguments->variants,
            "Variants (default: all of a named operation, and else a selection)"},
           {"--dtype", &arguments->dtypes, "f32, f64, i32, f16, bf16 (default: f32)"},
           {"--size", &arguments->sizes,
            "Counts such as 1e6 or 2^20, or shapes such as 512x512x512; OP=SIZE is for one "
            "operation (default: by device)"},
           {"--scope", &arguments->scopes, "kernel, end-to-end, pinned (default: the first two)"},
           {"--data", &arguments->data,
            "For the sorts and histogram: random, sorted, reversed, equal, few (default: random)"},
           {"--full", &arguments->full,
            "Every variant, and a sweep over sizes unless --size is given; takes several minutes"},
           {"--out", &arguments->out, "Folder for the results and the report"}},
          [arguments] { return compare(*arguments); }};
}

}  // namespace triptych::cli
