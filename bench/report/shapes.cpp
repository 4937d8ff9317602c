// One operation at many shapes, beside the library at each: odd shapes show the cliffs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "bench/report/sections.hpp"
#include "common/quantities.hpp"

namespace triptych::bench::report {
namespace {

/// One variant on one device in one type.
struct Column {
  Name name;
  std::map<std::string, const Case*> by_shape{};
  std::set<std::string> yardsticks{};
};

/// The columns that met a library at several sizes in one run. `sizes` gets a case of each size.
std::vector<Column> columns_of(const Machine& machine, const std::vector<const Case*>& run,
                               const std::string& op, std::vector<const Case*>& sizes) {
  // A default run adds a size or two for the slower devices, which says little about shapes.
  const std::size_t fewest_shapes = machine.ran_with("--size") ? 3 : 5;
  std::vector<Column> columns;
  for (const Case* each : run) {
    const bool shown = each->name.variant == "tuned" || each->kind == VariantKind::opt_in;
    if (!shown || !each->name.matches({.op = op, .scope = "kernel"})) continue;
    const Case* yardstick = best_yardstick(machine, *each);
    if (yardstick == nullptr) continue;
    const Name name = each->name.with(&Name::shape, "");
    auto column = std::ranges::find(columns, name, &Column::name);
    if (column == columns.end()) column = columns.insert(column, {name});
    column->by_shape[each->name.shape] = each;
    column->yardsticks.insert(variant_phrase(*yardstick));
    if (std::ranges::count(sizes, each->size, &Case::size) == 0) sizes.push_back(each);
  }
  std::erase_if(columns, [&](const Column& each) { return each.by_shape.size() < fewest_shapes; });
  std::erase_if(sizes, [&](const Case* sized) {
    return std::ranges::none_of(
        columns, [&](const Column& each) { return each.by_shape.contains(sized->name.shape); });
  });
  std::ranges::stable_sort(sizes, {}, [](const Case* each) { return each->size.size(); });
  return columns;
}

/// Adds a cell to each row: one for each size, then the mean, the worst and its shape.
void add_column(Table& table, const Machine& machine, const Column& column,
                const std::vector<const Case*>& sizes) {
  const bool one_yardstick = column.yardsticks.size() == 1;
  const bool nvidia_only = std::ranges::any_of(
      column.by_shape, [](const auto& each) { return each.second->counter("nvidia_only") != 0; });
  table.headings.push_back(fmt::format(
      ">{}, {}, {}, vs {}{}", column.name.dtype, column.name.device, column.name.variant,
      one_yardstick ? *column.yardsticks.begin() : "library", nvidia_only ? ", NVIDIA-only" : ""));
  std::vector<Ratio> gains;
  auto row = table.rows.begin();
  for (const Case* sized : sizes) {
    std::string& cell = (row++)->emplace_back(no_figure);
    const auto found = column.by_shape.find(sized->name.shape);
    if (found == column.by_shape.end()) continue;
    const Case& measured = *found->second;
    if (const auto gain = against_yardstick(machine, &measured)) {
      gains.push_back(*gain);
      cell = (measured.cached() ? "† " : "") +
             (one_yardstick ? ratio_text(gain) : yardstick_text(machine, measured));
    } else {
      cell = to_string(std::max(measured.timing, best_yardstick(machine, measured)->timing));
    }
  }
  std::string mean = no_figure, worst = no_figure, worst_shape = no_figure;
  if (!gains.empty()) {
    double sum = 0;
    for (const Ratio& gain : gains) sum += std::log(gain.value());
    mean = factor_text(std::exp(sum / static_cast<double>(gains.size())));
    if (gains.size() < sizes.size()) mean += fmt::format(" (of {})", gains.size());
    const Ratio least = std::ranges::min(gains, {}, &Ratio::value);
    worst = ratio_text(least);
    worst_shape = format_size(least.of().size);
  }
  row[0].push_back(mean);
  row[1].push_back(worst);
  row[2].push_back(worst_shape);
}

std::string copy_cell(const Machine& machine, const Case* measured) {
  if (measured == nullptr) return no_figure;
  std::vector<const Case*> copies = machine.of_run(measured->run);
  std::erase_if(copies, [&](const Case* each) { return !copies_as_much(*measured, *each); });
  const Case* copy = results::fastest(copies);
  if (copy == nullptr) return no_figure;
  const auto time = time_in_copies(*measured, *copy);
  if (!time) return std::string(to_string(std::max(measured->timing, copy->timing)));
  return (measured->cached() ? "† " : "") + factor_text(*time);
}

}  // namespace

std::vector<Table> shape_tables(const Machine& machine) {
  std::set<std::size_t> runs;
  for (const Case& each : machine.cases) runs.insert(each.run);
  std::vector<Table> tables;
  for (const std::size_t run : runs) {
    for (const Name& operation : machine.distinct({&Name::op})) {
      std::vector<const Case*> sizes;
      const auto columns = columns_of(machine, machine.of_run(run), operation.op, sizes);
      if (columns.empty()) continue;
      Table& table = tables.emplace_back(Table{{operation.op}});
      for (const Case* sized : sizes) table.rows.push_back({format_size(sized->size)});
      table.rows.insert(table.rows.end(), {{"geometric mean"}, {"worst"}, {"worst shape"}});
      for (const Column& column : columns) add_column(table, machine, column, sizes);
    }
  }
  return tables;
}

Table copy_table(const Machine& machine) {
  Table table{{"shape"}};
  if (!machine.ran_with("--size")) return table;
  const Name tuned{.variant = "tuned", .scope = "kernel"};
  const std::vector<Name> shapes = machine.distinct({&Name::shape}, tuned);
  for (const Name& sized : shapes) table.rows.push_back({format_size(machine.find(sized)->size)});
  for (const Name& column : machine.distinct({&Name::op, &Name::dtype, &Name::device}, tuned)) {
    if (column.op != "transpose" && column.op != "blur" && column.op != "scan") continue;
    table.headings.push_back(fmt::format(">{}, {}", operation_phrase(column), column.device));
    for (std::size_t row = 0; row < shapes.size(); ++row) {
      table.rows[row].push_back(
          copy_cell(machine, machine.find(column.with(&Name::shape, shapes[row].shape))));
    }
  }
  std::erase_if(table.rows, [](const auto& row) {
    return std::ranges::count(row, no_figure) == std::ssize(row) - 1;
  });
  if (!table.rows.empty()) table.drop_empty_columns();
  return table;
}

void add_shapes(Document& document, const Machine& machine) {
  if (const Table table = copy_table(machine); !table.rows.empty()) {
    document.heading("Beside a copy");
    document.aside(
        "The time of tuned, divided by that of a copy of the same bytes on the same device; less "
        "is better, and at 1 the operation costs no more than moving its data. †: the data fit in "
        "cache.");
    document.add(table);
  }
  const std::vector<Table> tables = shape_tables(machine);
  if (tables.empty()) return;
  document.heading("Across shapes");
  document.aside(
      "Speed beside the fastest library on the same hardware, at each shape; above 1 is faster. "
      "†: the data fit in cache. A variant other than tuned is opt-in, and computes with other "
      "arithmetic than the library does.");
  for (const Table& table : tables) document.add(table);
}

}  // namespace triptych::bench::report
