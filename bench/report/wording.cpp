#include "bench/report/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/report/apis.hpp"
#include "bench/support/terminal_text.hpp"
#include "common/quantities.hpp"

namespace triptych::bench::report {

std::string join_words(const std::vector<std::string>& words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i)
    text += (i == 0 ? "" : i + 1 < words.size() ? ", " : " and ") + words[i];
  return text;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string device_phrase(const Machine& machine, const std::string& device) {
  const DeviceInfo& info = machine.device(device);
  const auto alike = std::ranges::count_if(machine.devices, [&](const DeviceInfo& other) {
    return other.backend == info.backend && other.kind == info.kind;
  });
  const Api api = api_of(info.backend);
  std::string phrase(api.label);
  if (api.any_hardware) phrase.append(" on the ").append(label_of(info.kind));
  return alike > 1 ? fmt::format("{} ({})", phrase, device) : phrase;
}

std::string device_tag(const Machine& machine, const std::string& device) {
  return fmt::format("{} {}", device, label_of(machine.device(device).kind));
}

std::string operation_phrase(const Name& name) {
  return name.dtype == "f32" ? name.op : name.op + ' ' + name.dtype;
}

std::string variant_remarks(const Case& measured) {
  std::string remarks;
  // A reader would take it for CUB's faster radix sort.
  if (measured.name.matches({.op = "sort", .variant = "cub"})) remarks += " (merge sort)";
  // The other variants of its device use every core.
  if (measured.name.variant == "vqsort") remarks += " (one core)";
  if (measured.kind == VariantKind::opt_in) remarks += " (opt-in)";
  if (measured.counter("nvidia_only") != 0) remarks += " (NVIDIA-only)";
  return remarks;
}

std::string variant_phrase(const Case& measured) {
  return measured.name.variant + variant_remarks(measured);
}

std::string size_text(const Case& measured) {
  return format_size(measured.size) + (measured.cached() ? ", cached" : "");
}

std::string size_text(const Ratio& ratio) {
  const Case &of = ratio.of(), &against = ratio.against();
  const Case& cached = of.cached() ? of : against;
  if (of.cached() == against.cached()) return size_text(cached);
  if (of.on_gpu == against.on_gpu) return size_text(cached) + " on one side only";
  return size_text(cached) + (cached.on_gpu ? " on the GPU" : " on the CPU");
}

std::string sizes_phrase(const Machine& machine) {
  return machine.ran_with("--size") ? "Over all sizes" : "At one size per operation";
}

std::string with_marks(const std::string& figure, const Case& measured,
                       std::vector<std::string> notes) {
  if (measured.cached()) notes.emplace_back("cached");
  if (!measured.sound()) notes.emplace_back(to_string(measured.timing));
  return notes.empty() ? figure : fmt::format("{} ({})", figure, fmt::join(notes, ", "));
}

std::string seconds_text(const Case* measured) {
  return measured == nullptr ? no_figure : format_seconds(measured->seconds());
}

std::string rate_unit(const Case& measured) {
  const Rate rate = measured.rate_kind();
  return rate == Rate::bytes ? "B/s" : rate == Rate::flops ? "FLOP/s" : "elem/s";
}

std::string rate_text(const Case& measured) {
  return measured.work() == 0 ? no_figure : format_rate(measured.rate(), rate_unit(measured));
}

std::string spread_text(const Case& measured) {
  if (measured.times.size() < 2) return no_figure;
  const double percent = 50 * (measured.times.back() - measured.times.front()) / measured.seconds();
  return fmt::format("±{:.{}f}%", percent, percent < 9.95 ? 1 : 0);
}

std::string error_text(const Case& measured) {
  if (!measured.counters.contains("error")) return no_figure;
  const double error = measured.counter("error");
  return error == 0 ? "0" : fmt::format("{:.1e}", error);
}

std::string percent_text(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0095 ? 2 : 0);
}

std::string factor_text(double factor) {
  if (factor < 0.095) return fmt::format("{:.1g}×", factor);
  return factor < 1 ? fmt::format("{:.2f}×", factor) : format_number(factor) + "×";
}

std::string ratio_text(const std::optional<Ratio>& ratio) {
  return ratio ? factor_text(ratio->value()) : no_figure;
}

std::string speed_up_text(const Machine& machine, const Case& measured) {
  // The serial loop is not compared with other algorithms, so it may not know the best code.
  if (measured.name.variant == "serial" && rival(machine, measured, "", "tuned") == nullptr)
    return no_figure;
  const auto gain = over_best_cpu_code(machine, &measured);
  if (!gain || &gain->against() != &measured) return ratio_text(gain);
  const auto like_it = std::ranges::count_if(
      machine.of_run(measured.run), [&](const Case* each) { return alike(*each, measured); });
  return like_it > 1 ? "best CPU" : no_figure;
}

std::string yardstick_text(const Machine& machine, const Case& measured) {
  const auto ratio = against_yardstick(machine, &measured);
  return ratio ? ratio_text(ratio) + ' ' + variant_phrase(ratio->against()) : no_figure;
}

}  // namespace triptych::bench::report
