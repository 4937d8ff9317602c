// Tables with two readings.
#include <fmt/ranges.h>

#include <cmath>

#include "cli/formats/table.hpp"

namespace triptych::cli {
namespace {

/// Whether a heading surely names several columns: "x y", "V1,V2", quoted, or with wide gaps.
bool is_list(const Line& heading, char separator) {
  const std::string_view text = trim(heading.text), first = heading[0], second = heading[1];
  if (first.empty() || text[0] == '"') return true;
  if (first.size() == second.size() && second.back() == first.back() + 1) return true;
  return separator == ' ' && (text.find("  ") != npos || text.find('\t') != npos);
}

/// "Net weight", "weight, kg" and "Temp,°C" are written as one name, and "time,value" is not.
bool is_phrase(const Line& heading, char separator) {
  const auto is_capitalised = [](auto word) { return word >= "A" && word < "["; };
  const bool unit = heading[0].size() > 3 && is_capitalised(heading[0]) && heading[1].size() <= 3 &&
                    !is_capitalised(heading[1]);
  return separator == ' ' || unit || heading.text.find(", ") != npos;
}

/// Whether the cells of a row that is also one number would be odd ones: "2,05" or "1,234.5".
bool is_oddly_cut(const Line& row, bool heed_thousands) {
  if (row[1].starts_with('0') && count_digits(row[1]) > 1) return true;
  // "100,200" is as likely a row of a small matrix as "1,2" is.
  const auto has_three_digits = [](auto cell) { return cell.size() == 3 && is_integer(cell); };
  return heed_thousands && row.text.find(',') != npos && has_thousands(trim(row.text)) &&
         row.count(has_three_digits) < row.width();
}

bool is_near(double exact, double value, double tolerance) {
  return std::fabs(exact - value) < tolerance * std::fabs(exact);
}

/// Of a column's numbers. A spreadsheet leaves out the unknown ones.
struct Totals {
  double sum = 0, count = 0;

  bool are_shown_as(double value) const {
    constexpr double rounding = 0.005;
    return is_near(sum, value, rounding) || is_near(sum / count, value, rounding);
  }
};

}  // namespace

void Table::remark(const std::string& text) {
  remarks += (remarks.empty() ? file.name() + ": " : "; ") + text;
}

/// Either throws `Error`, or remarks that the place is read as `ours`. Both name the flags.
void Table::doubt(bool stop, const Place& place, const Reading& other, const Reading& ours) {
  const std::string cure =
      fmt::format("pass {} for {}, or {} for {}", other.flag, other.name, ours.flag, ours.name);
  if (stop) fail(place, fmt::format("could be {} or {}; {}", other.name, ours.name, cure));
  remark(fmt::format("line {} ('{}') is read as {}: {}", place.line, place.text, ours.name, cure));
}

void Table::doubt_labels(const Line& row, std::size_t column) {
  doubt(true, {row, column}, {"a row's label", fmt::format("--skip-columns {}", column + 1)},
        {"data", fmt::format("--skip-columns {}", column)});
}

/// Every row, such as "1,5" or "1 500", is also one number.
void Table::doubt_separator() {
  if (options.separator || (separator != ',' && separator != ' ') || (points_ && named_)) return;
  const bool fits = heading_.width() > 1 && heading_.width() == rows[0].width();
  if (fits && is_list(heading_, separator)) return;
  const bool one_name = heading_.kind == LineKind::row && (!fits || is_phrase(heading_, separator));
  bool with_point = options.decimal != DecimalMark::comma;
  bool with_comma = options.decimal != DecimalMark::point;
  Sighting any, odd;
  for (Scan scan(*this, rows[0].number); const Line* row = scan.next_row();) {
    with_point &= is_number_with(trim(row->text), DecimalMark::point);
    with_comma &= is_number_with(trim(row->text), DecimalMark::comma);
    if (!with_point && !with_comma) return;
    if (row->width() < 2) continue;
    any.add(*row);
    if (one_name || is_oddly_cut(*row, !points_ && !named_)) odd.add(*row);
  }
  if (!odd && (!any || points_)) return;
  doubt(odd.count > 0, (odd ? odd : any).first,
        {"one number", with_point ? "--separator none" : "--separator none --decimal comma"},
        {"several", separator == ',' ? "--separator comma" : "--separator space"});
}

void Table::choose_mark() {
  if (point_ && comma_) {
    fail(comma_.first,
         fmt::format("has a decimal comma, but line {} has a decimal point; use one throughout",
                     point_.first.line));
  }
  // Spreadsheets separate with semicolons where the comma marks decimals, and with tabs anywhere.
  const bool commas = comma_ || (!point_ && separator == ';');
  mark = commas ? DecimalMark::comma : DecimalMark::point;
  const std::string ours = commas ? "--decimal comma" : "--decimal point";
  const std::string other = commas ? "--decimal point" : "--decimal comma";
  const Sighting& grouped = commas ? either_point_ : either_comma_;
  if (grouped && !thousands_ && !(point_ && separator == ',')) {
    doubt(true, grouped.first, {"decimals", other}, {"thousands", ours});
  }
  if (either_point_ && !point_ && !commas && separator == '\t' && model_->width() > 1) {
    doubt(false, either_point_.first, {"thousands", other}, {"decimals", ours});
  }
}

bool is_size(const Line& line, std::size_t rows, std::size_t columns) {
  if (line.text.find('"') != npos) return false;
  const std::string text = fmt::to_string(fmt::join(line.cells, " "));
  return text == fmt::format("{} {}", rows, columns) || text == std::to_string(rows) ||
         text == std::to_string(rows * columns);
}

const char* other_reading(const Line& first, const Shape& shape) {
  if (shape[0] > 2 && is_size(first, shape[0] - 1, shape[1])) return "the table's size";
  return shape[1] > 1 && count_up(first.cells, 0) ? "pandas' default heading" : nullptr;
}

/// A first row of integers could be the size of the others, or a heading.
void Table::doubt_first_row() {
  if (options.skip_rows || size_ || named_ || row_count < 2) return;
  const Line& first = rows[0];
  const Rows below = rows.subspan(1);
  const auto integers_in = [&](const Line& row) {
    return std::ranges::count_if(columns, [&](auto i) { return is_integer(row[i]); });
  };
  if (integers_in(first) < std::ssize(columns)) return;
  const char* reading = other_reading(first, {row_count, first.width()});
  const bool headed = heading_.kind == LineKind::row && heading_.width() == first.width();
  if (!reading && !headed && labels_) reading = "a heading";
  const bool stands_out = !headed && std::ranges::none_of(below, integers_in);
  const bool quoted_alone =
      !headed && ends_quoted(first) && std::ranges::none_of(below, ends_quoted);
  if (reading || quoted_alone || (stands_out && (first.width() > 1 || first[0] == "0"))) {
    doubt(reading && stands_out, first,
          {reading ? reading : "a heading", fmt::format("--skip-rows {}", first.number)},
          {"data", "--skip-rows 0"});
  }
}

/// One of the last rows of a labelled table holds, in each column, the sum or the mean above it.
void Table::doubt_last_rows() {
  if (options.skip_footer || row_count < 2 || columns.size() == model_->width()) return;
  constexpr std::size_t longest_footer = 3;
  std::vector<Totals> above(columns.size());
  Place footer;
  std::size_t footer_rows = 0;
  bool is_certain = false;
  Scan scan(*this, rows[0].number);
  for (std::size_t left = row_count; const Line* row = scan.next_row(); --left) {
    const std::size_t done = row_count - left;
    const bool may_be_footer = left == 1 || (left <= longest_footer && done > 2);
    bool is_summary = may_be_footer && row->count(is_name) + row->count(is_empty) > 0;
    bool is_exact_sum = left == 1 && done > 2;  // of two rows, a third may be the sum by chance
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const double value = value_of((*row)[columns[i]], mark, DType::f64).value_or(NAN);
      is_summary = is_summary && above[i].are_shown_as(value);
      is_exact_sum = is_exact_sum && is_near(above[i].sum, value, 1e-9);
      if (!std::isnan(value)) above[i] = {above[i].sum + value, above[i].count + 1};
    }
    // An exact total below it shows that an earlier likeness was chance.
    if (!is_summary || (footer_rows > 0 && !is_exact_sum)) continue;
    footer = *row;
    footer_rows = left;
    is_certain = is_exact_sum;
  }
  if (footer_rows == 0) return;
  doubt(is_certain, footer, {"a summary", fmt::format("--skip-footer {}", footer_rows)},
        {"data", "--skip-footer 0"});
}

}  // namespace triptych::cli
