// How near the kernels come to what the hardware can do.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/report/sections.hpp"
#include "common/quantities.hpp"

namespace triptych::bench::report {
namespace {

/// The kernel of `op` with the highest rate on the hardware, at the type's own precision, or null.
/// Memory does not limit data that is cached.
const Case* ceiling(const Machine& machine, const std::string& hardware, const char* op) {
  const Case* best = nullptr;
  for (const Case* each : machine.select({.op = op, .dtype = "f32", .scope = "kernel"})) {
    const bool counts = each->sound() && each->kind != VariantKind::opt_in && each->work() > 0 &&
                        (each->rate_kind() == Rate::flops || !each->cached()) &&
                        hardware_of(machine, each->name.device) == hardware;
    if (counts && (best == nullptr || each->rate() > best->rate())) best = each;
  }
  return best;
}

/// The device's leading f32 kernels that do arithmetic, as FLOP/s against FLOP a byte.
Series roofline_points(const Machine& machine, const std::vector<Name>& headlines,
                       const DeviceInfo& device) {
  Series series{device_phrase(machine, device.id), api_of(device.backend).colour, {}, Stroke::none};
  for (const Name& sized : headlines) {
    const Case* leader =
        leading_case(machine, {sized.op, "f32", sized.shape, device.id, "", "kernel"});
    if (leader == nullptr || !leader->sound()) continue;
    const double flops = leader->counter("flops"), bytes = leader->counter("bytes");
    if (flops == 0 || bytes == 0 || (leader->cached() && leader->rate_kind() != Rate::flops))
      continue;
    // add, subtract and hadamard would lie on one spot, and so would sum and dot.
    const auto is_here = [&](const Point& point) {
      return std::fabs(point.x * bytes / flops - 1) < 0.01;
    };
    if (std::ranges::any_of(series.points, is_here)) continue;
    series.points.push_back({flops / bytes, flops / leader->seconds(), flops / leader->times.back(),
                             flops / leader->times.front(), sized.op + ' ' + size_text(*leader)});
  }
  return series;
}

void add_roofline(Figures& figures, const Machine& machine, const std::string& hardware) {
  const Case *copy = ceiling(machine, hardware, "copy"),
             *matmul = ceiling(machine, hardware, "matmul");
  if (copy == nullptr || matmul == nullptr) return;
  LineChart chart{"Roofline of " + hardware + ", f32",
                  {"arithmetic intensity (FLOP a byte)", Scale::log},
                  {"rate (FLOP/s)", Scale::log}};
  const double bandwidth = copy->rate(), peak = matmul->rate(), ridge = peak / bandwidth;
  double least = ridge / 2, most = ridge * 2;
  const std::vector<Name> headlines = headline_operations(machine);
  std::set<std::string> labelled;
  for (const DeviceInfo& device : machine.devices) {
    if (hardware_of(machine, device.id) != hardware) continue;
    Series series = roofline_points(machine, headlines, device);
    series.wide = chart.series.empty();
    for (Point& point : series.points) {
      least = std::min(least, point.x / 1.5);
      most = std::max(most, point.x * 1.2);
      if (!labelled.insert(point.label).second) point.label.clear();
    }
    if (!series.points.empty()) chart.series.push_back(std::move(series));
  }
  chart.series.push_back(
      {fmt::format("copy {}: {}; matmul {}: {}", format_size(copy->size), rate_text(*copy),
                   format_size(matmul->size), rate_text(*matmul)),
       neutral_colour,
       {{least, least * bandwidth}, {ridge, peak}, {most, peak}},
       Stroke::solid,
       false});
  figures.push_back({"roofline " + hardware, draw(chart)});
}

}  // namespace

void add_rooflines(Document& document, const Machine& machine) {
  Figures figures;
  for (const std::string& hardware : hardware_names(machine))
    add_roofline(figures, machine, hardware);
  if (figures.empty()) return;
  document.heading("Roofline");
  document.aside(
      "Under the slope, memory limits a kernel; under the flat part, arithmetic does. The ceilings "
      "are the best copy that did not fit in cache, and the best matmul. An add or a sum can beat "
      "a copy a little, as reading costs less than writing.");
  document.add(figures);
}

}  // namespace triptych::bench::report
