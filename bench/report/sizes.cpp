// Rate against size.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bench/report/case_charts.hpp"
#include "bench/report/sections.hpp"
#include "bench/report/tally.hpp"
#include "common/quantities.hpp"

namespace triptych::bench::report {
namespace {

struct Curve {
  std::string name, colour;
  Stroke stroke;
  std::vector<const Case*> cases;
};

std::vector<Curve> curves_of(const Machine& machine, const Name& operation) {
  std::vector<Curve> curves;
  for (const Name& line :
       machine.distinct({&Name::device, &Name::variant, &Name::scope}, operation)) {
    const DeviceInfo& device = machine.device(line.device);
    const bool gpu = device.kind == DeviceKind::gpu;
    const bool serial = line.variant == "serial", kernel = line.scope == "kernel";
    const Case* leader = leading_case(machine, line.with(&Name::variant, ""));
    const bool leads = leader != nullptr && leader->name.variant == line.variant;
    const bool has_kernel = machine.find(line.with(&Name::scope, "kernel")) != nullptr;
    if (!(serial || leads) || (!kernel && has_kernel && (!gpu || line.scope == "pinned"))) continue;
    // OpenCL keeps its colour on the CPU, so there its line is dotted.
    const bool dotted = serial || (!gpu && !device.on_host);
    Curve curve{serial ? "serial loop" : device_tag(machine, line.device),
                serial ? neutral_colour : api_of(device.backend).colour,
                !kernel  ? Stroke::dashed
                : dotted ? Stroke::dotted
                         : Stroke::solid,
                sweep(machine, line)};
    std::erase_if(curve.cases, [](const Case* each) { return !each->sound(); });
    if (!serial && line.variant != "tuned") curve.name += ' ' + line.variant;
    if (!kernel) curve.name += ", with copies";
    if (!curve.cases.empty()) curves.push_back(std::move(curve));
  }
  return curves;
}

std::string power_of_two(double value) { return fmt::format("2^{:.0f}", std::log2(value)); }

constexpr std::array host_variants{"serial", "tuned"};

std::string host_phrase(const Machine& machine, const Case& host) {
  return host.name.variant == "serial" ? "the serial loop"
                                       : device_phrase(machine, host.name.device);
}

LineChart size_chart(const Machine& machine, const Name& operation,
                     const std::vector<Curve>& curves) {
  const Case& sample = *curves.front().cases.front();
  const Shape& largest = curves.front().cases.back()->size;
  const Axis size_axis = largest.rank() == 1 || largest[1] != largest[0]
                             ? Axis{"elements", Scale::log2, power_of_two}
                             : Axis{"elements along each side", Scale::log2,
                                    [](double side) { return fmt::format("{:.0f}", side); }};
  LineChart chart{operation_phrase(operation) + ": rate against size", size_axis,
                  rate_axis(sample, Scale::log)};
  for (const Curve& curve : curves) {
    Series series{curve.name, curve.colour, {}, curve.stroke};
    // Two APIs on one GPU often lie on each other.
    series.wide = curve.cases.front()->on_gpu && curve.colour == curves.front().colour;
    for (const Case* each : curve.cases) {
      const Bar rate = rate_bar(machine, "", *each);
      series.points.push_back({static_cast<double>(each->size[0]), rate.value, rate.low, rate.high,
                               "", each->cached()});
    }
    chart.series.push_back(std::move(series));
  }
  for (const char* variant : host_variants) {
    const Case* from = break_even(machine, operation, variant);
    if (from == nullptr) continue;
    chart.markers.push_back({static_cast<double>(from->size[0]),
                             fmt::format("GPU with copies beats {} from {}",
                                         host_phrase(machine, *from), format_size(from->size))});
  }
  return chart;
}

/// "overtakes OpenMP at matmul from 256³, but not at add". Adds the pairs to `tally`.
std::string overtaking_text(const Machine& machine, const char* host_variant, Tally& tally) {
  constexpr std::size_t most_named = 3;
  std::string host;
  std::vector<std::string> won, not_won;
  for (const Name& operation : machine.distinct({&Name::op, &Name::dtype})) {
    const std::vector<results::Pair> pairs = race(machine, operation, host_variant);
    if (pairs.size() < 2) continue;
    tally.add(pairs);
    host = host_phrase(machine, *pairs.front().second);
    if (const Case* from = break_even(machine, operation, host_variant)) {
      won.push_back(operation_phrase(operation) + " from " + format_size(from->size));
    } else if (std::ranges::any_of(pairs, [](const results::Pair& pair) {
                 return ratio(pair.first, pair.second).has_value();
               })) {
      not_won.push_back(operation_phrase(operation));
    }
  }
  const auto listed = [](std::vector<std::string> names) {
    if (names.size() > most_named + 1) {
      names[most_named] = fmt::format("{} more", names.size() - most_named);
      names.resize(most_named + 1);
    }
    return join_words(names);
  };
  if (won.empty() && not_won.empty()) return "";
  if (won.empty()) return fmt::format("does not overtake {} at {}", host, listed(not_won));
  return fmt::format("overtakes {} at {}{}", host, listed(won),
                     not_won.empty() ? "" : ", but not at " + listed(not_won));
}

}  // namespace

std::optional<Finding> break_even_finding(const Machine& machine) {
  if (!machine.ran_with("--size") && !machine.ran_with("--full")) return std::nullopt;
  Tally tally("the GPU", "the host");
  std::string text;
  for (const char* variant : host_variants) {
    const std::string clause = overtaking_text(machine, variant, tally);
    if (!clause.empty()) text += (text.empty() ? "With copies, the GPU " : " It ") + clause + '.';
  }
  if (text.empty()) return std::nullopt;
  return Finding{"The break-even size.", text + tally.marked_text()};
}

void add_sizes(Document& document, const Machine& machine) {
  // A default run has a second size here and there, which makes no curve.
  const std::size_t fewest_points = machine.ran_with("--size") ? 2 : 4;
  Figures figures;
  for (const Name& operation : machine.distinct({&Name::op, &Name::dtype})) {
    const std::vector<Curve> curves = curves_of(machine, operation);
    if (std::ranges::any_of(curves,
                            [&](const Curve& c) { return c.cases.size() >= fewest_points; })) {
      figures.push_back(
          {"rate " + operation_phrase(operation), draw(size_chart(machine, operation, curves))});
    }
  }
  if (figures.empty()) return;
  document.heading("Against size");
  document.aside(
      "At a hollow point the data fit in cache. Disturbed and noisy times are left out.");
  document.add(figures);
}

}  // namespace triptych::bench::report
