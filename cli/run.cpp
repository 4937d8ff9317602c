#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "bench/cases/workload.hpp"
#include "cli/command.hpp"
#include "cli/formats/operands.hpp"
#include "cli/formats/output_array.hpp"
#include "cli/table_flags.hpp"
#include "common/operation_traits.hpp"
#include "common/reject.hpp"

namespace triptych::cli {
namespace {

using bench::Array;

struct RunArguments {
  std::string op;
  std::vector<std::string> inputs;
  std::string output;
  std::string device = "best";
  std::string variant = "tuned";
  std::string dtype;
  /// The parameters of all operations, by name; one that was not given is empty or false.
  std::map<std::string_view, std::string> values;
  std::map<std::string_view, bool> flags;
  TableFlags table;
  bool check = false;
};

Options parse_options(Op op, const RunArguments& arguments) {
  Options options{.variant = arguments.variant};
  const auto set = [&](std::string_view name, std::string_view text) {
    const std::vector<Parameter>& parameters = describe(op).parameters;
    const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
    if (parameter == parameters.end()) reject("{0} has no {1}; leave out --{1}", name_of(op), name);
    parameter->set(options, text);
  };
  for (const auto& [name, text] : arguments.values) {
    if (!text.empty()) set(name, text);
  }
  for (const auto& [name, given] : arguments.flags) {
    if (given) set(name, "true");
  }
  return options;
}

void add_parameter_flags(Command& command, RunArguments& arguments) {
  for (const OpInfo& info : operations()) {
    for (const Parameter& each : info.parameters) {
      if (arguments.values.contains(each.name) || arguments.flags.contains(each.name)) continue;
      const std::string flag = fmt::format("--{}", each.name);
      const std::string help =
          fmt::format("For {}: {} (default {})", info.name, each.meaning, each.get({}));
      if (each.is_flag) {
        command.arguments.push_back({flag, &arguments.flags[each.name], help});
      } else {
        command.arguments.push_back({flag, &arguments.values[each.name], help});
      }
    }
  }
}

/// One line on a terminal, erased at the end so that a message can follow.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }

  void show(std::size_t done, std::size_t total) {
    if (isatty(STDERR_FILENO) == 0) return;
    const std::size_t percent = 100 * done / total;
    std::fprintf(stderr, "\r[%-50s] %3zu%%", std::string(percent / 2, '#').c_str(), percent);
    shown_ = true;
  }

 private:
  bool shown_ = false;
};

/// An operation on its way from files to a file.
struct Job {
  Op op;
  Options options;
  bench::Verdict* checked;  ///< of all pieces so far; null without --check
  DType dtype;
  Rounding rounding;
  const InputArrays& inputs;
  Compute& compute;
  OutputArray& output;

  /// `part` names these arrays within the whole, for the message if they are wrong.
  void apply(std::span<const HostInput> operands, HostOutput result, std::string_view part) const {
    compute.run_host(op, operands, result, options);
    if (checked == nullptr) return;
    const auto verdict = bench::workload_of(op).verify({operands, result, options, false});
    if (verdict.ok()) return checked->merge(verdict);
    throw Error(
        ErrorCode::device_failure,
        fmt::format("wrong result{}: {}; nothing was written. Try another variant or device", part,
                    verdict.problem()),
        {.operation = std::string(name_of(op)), .device = compute.device().id});
  }

  Array load(InputArray& input) const {
    Array array({dtype, input.header().shape});
    input.read(0, array.view(), rounding);
    return array;
  }
};

/// Writes whole numbers of any type as `i64`.
void write_as_i64(HostInput values, OutputArray& output) {
  constexpr std::size_t capacity = 1 << 16;
  std::vector<std::int64_t> piece;
  bench::with_number(values.dtype(), [&]<class T>(T) {
    const auto all = bench::elements<T>(values);
    for (std::size_t first = 0; first < all.size(); first += capacity) {
      const auto part = all.subspan(first, std::min(capacity, all.size() - first));
      piece.assign(part.begin(), part.end());
      output.write(piece);
    }
  });
}

void run_whole(const Job& job, const Layout& layout, DType written_type) {
  std::vector<Array> operands;
  for (const auto& input : job.inputs) operands.push_back(job.load(*input));
  Array result(layout);
  job.apply(bench::views_of(operands), result.view(), "");
  if (written_type == layout.dtype) return job.output.write(result.view());
  write_as_i64(result.view(), job.output);
}

/// Blurs each channel of an image on its own.
void run_on_channels(const Job& job, const Layout& plane) {
  Array image = job.load(*job.inputs[0]), before(plane), after(plane);
  const std::size_t pixels = plane.shape.size(), channels = image.view().size() / pixels;
  bench::with_float(job.dtype, [&]<class T>(T) {
    const auto samples = bench::elements<T>(image.view());
    const auto in = bench::elements<T>(before.view()), out = bench::elements<T>(after.view());
    for (std::size_t channel = 0; channel < channels; ++channel) {
      for (std::size_t i = 0; i < pixels; ++i) in[i] = samples[i * channels + channel];
      job.apply(std::array<HostInput, 1>{before.view()}, after.view(),
                fmt::format(" in channel {}", channel));
      for (std::size_t i = 0; i < pixels; ++i) samples[i * channels + channel] = out[i];
    }
  });
  job.output.write(image.view());
}

/// Applies the operation to one piece of the inputs after another, and hands on each result.
void stream(const Job& job, DType result_type, const std::function<void(HostInput)>& take) {
  constexpr std::size_t piece_bytes = 32 << 20;
  const bool reduces = describe(job.op).access == Access::reduction;
  const std::size_t total = job.inputs[0]->header().shape.size();
  const std::size_t capacity = std::min(total, piece_bytes / size_of(job.dtype));
  std::vector<Array> buffers(job.inputs.size());
  for (Array& buffer : buffers) buffer = Array({job.dtype, capacity});
  Array results({result_type, reduces ? 1 : capacity});
  ProgressBar progress;
  for (std::size_t first = 0; first < total; first += capacity) {
    if (capacity < total) progress.show(first, total);
    const std::size_t count = std::min(capacity, total - first);
    std::vector<HostInput> operands;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const HostOutput piece(buffers[i].view().data(), job.dtype, count);
      job.inputs[i]->read(first, piece, job.rounding);
      operands.emplace_back(piece);
    }
    const HostOutput result(results.view().data(), result_type, reduces ? 1 : count);
    job.apply(operands, result,
              capacity < total ? fmt::format(" in the piece from element {}", first) : "");
    take(result);
  }
}

/// Adds up the pieces' totals in wider precision, and returns the sum as text.
std::string run_sum(const Job& job, const Layout& layout) {
  Exact total = 0;
  stream(job, layout.dtype, [&](HostInput piece_total) {
    Exact value = 0;
    decode(static_cast<const char*>(piece_total.data()), stored_type_of(layout.dtype), {&value, 1});
    total += value;
    // Integers wrap within a piece, so they must between pieces too.
    if (layout.dtype == DType::i64 && total > INT64_MAX) total -= 0x1p64L;
    if (layout.dtype == DType::i64 && total < INT64_MIN) total += 0x1p64L;
  });
  Array result(layout);
  if (encode({&total, 1}, result.view(), 0, Rounding::allowed) == 0) {
    reject("the sum{} is {}, which {} cannot hold; scale the input down, or pass --dtype f64",
           job.inputs.size() > 1 ? " of the products" : "", total, name_of(layout.dtype));
  }
  job.output.write(result.view());
  return TableWriter(layout.shape, ' ').format(result.view());
}

void report_remarks(const InputArrays& inputs) {
  std::string_view last;  // both operands may come from one file
  for (const auto& input : inputs) {
    const std::string& remarks = input->header().remarks;
    if (!remarks.empty() && remarks != last) note(remarks);
    last = remarks;
  }
}

ExitStatus run_on_files(const RunArguments& arguments) {
  const Op op = parse_op(arguments.op);
  const Options options = parse_options(op, arguments);
  const InputArrays inputs =
      open_operands(op, arguments.inputs, arguments.table.parse(arguments.inputs.size()));
  report_remarks(inputs);
  const ArrayHeader& first = inputs[0]->header();
  const bool image = first.is_image();
  const bool type_is_given = !arguments.dtype.empty();
  const DType dtype =
      type_is_given ? parse_dtype(arguments.dtype) : lossless_type(op, inputs, options);

  std::vector<Layout> layouts;
  for (const auto& input : inputs) layouts.push_back({dtype, input->header().shape});
  const Layout result = output_layout(op, layouts, options);
  if (image) layouts[0].shape = {first.shape[0], first.shape[1]};
  const auto compute = open_device(arguments.device);
  compute->check_host_call(op, layouts, options);

  const OpInfo& info = describe(op);
  const Access access = info.access;
  const bool scalar = access == Access::reduction ||
                      (first.scalar && inputs.back()->header().scalar && !flattens(info));
  const bool widens = accumulates(info) && !type_is_given && !first.type.is_float() &&
                      first.type != stored_type_of(DType::i32);
  const Layout written{widens ? DType::i64 : result.dtype, result.shape};
  OutputArray output(arguments.output, written, scalar, *inputs[0]);
  const Rounding rounding = type_is_given ? Rounding::allowed : Rounding::forbidden;
  bench::Verdict checked;
  const Job job{op,       options, arguments.check ? &checked : nullptr, dtype, rounding, inputs,
                *compute, output};
  std::string printed;
  if (image) {
    run_on_channels(job, layouts[0]);
  } else if (access == Access::whole) {
    run_whole(job, result, written.dtype);
  } else if (access == Access::reduction) {
    printed = run_sum(job, result);
  } else {
    stream(job, result.dtype, [&](HostInput piece) { output.write(piece); });
  }
  output.commit();

  if (bench::descriptor_named(arguments.output) != STDOUT_FILENO) fmt::print("{}", printed);
  note(fmt::format("{} ({}) of {} {} ran on {}{}; wrote {}", name_of(op), options.variant,
                   to_string(first.shape), name_of(dtype), describe_device(compute->device()),
                   arguments.check ? " and " + checked.agreement() : "", arguments.output));
  return exit_done;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  Command command{
      "run",
      "Apply an operation to .npy files, tables or an image",
      {{"OP", &arguments->op, "An operation of `triptych list`", true},
       {"INPUT", &arguments->inputs, "Files: .npy, CSV or other text, or PNG, PGM or PPM for blur",
        true},
       {"-o,--output", &arguments->output,
        "A name ending in .npy, .csv, .tsv, .txt, .png, .pgm or .ppm", true},
       {"--device", &arguments->device, "cuda:N, opencl:N, openmp or best"},
       {"--variant", &arguments->variant, "A variant of `triptych list`"},
       {"--dtype", &arguments->dtype,
        "Compute in f32, f64, i32, f16 or bf16, rounding the inputs (default: a type that loses "
        "nothing)"},
       {"--check", &arguments->check,
        "Compare with the reference, and write nothing if it differs"}},
      [arguments] { return run_on_files(*arguments); }};
  add_parameter_flags(command, *arguments);
  arguments->table.add_to(command);
  return command;
}

}  // namespace triptych::cli
