// One pass that counts a table's rows and checks their cells.
#include <fmt/ranges.h>

#include "cli/formats/table.hpp"

namespace triptych::cli {

/// Returns whether the cell is a number, and notes what it shows of the decimal mark.
bool Table::weigh(const Line& row, std::size_t column) {
  using enum Spelling;
  if (options.decimal) return is_number_with(row[column], *options.decimal);
  const Spelling with_point = spelling_of(row[column], DecimalMark::point);
  if (point_ && with_point == plain) return true;
  const Spelling with_comma = spelling_of(row[column], DecimalMark::comma);
  if (with_point == with_comma) return with_point != none;
  if (with_point == none || with_comma == none) {
    (with_comma == none ? point_ : comma_).add(row, column);
    thousands_ |= with_point == grouped || with_comma == grouped;
  } else {
    (with_point == plain ? either_point_ : either_comma_).add(row, column);
  }
  return true;
}

void Table::fail_at(const Line& row, std::size_t column) {
  std::string problem = "is not a number; correct it, with nan if it is unknown";
  if (row[column].empty()) {
    problem = "is missing; fill it in, with nan if it is unknown";
  } else if (column >= model_->width()) {
    problem = fmt::format("is extra: line {} has only {} cell(s); give every row as many",
                          model_->number, column);
  } else if (is_number(row[column])) {
    problem += ", or choose the other --decimal";
  } else if (column == 0 && is_number(row[1])) {
    problem += ", or pass --skip-columns 1 for labels";
  }
  Scan below(*this, row.number + 1);
  const Line* next = below.next_row();
  const bool below_size =
      row_count == 1 && !named_ && rows[0].width() <= 2 && row.width() != rows[0].width();
  const bool may_be_title = row_count == 0 || row.count(is_name) == row.width();
  const bool above_data =
      may_be_title && !row[column].empty() && next && is_number((*next)[column]);
  if (below_size || above_data) {
    const bool heading_is_short = row_count == 0 && column >= model_->width();
    std::size_t title = heading_is_short ? model_->number : row.number;
    if (below_size) title = rows[0].number;
    problem += fmt::format(". If line {0} is a title or a size, pass --skip-rows {0}", title);
  }
  if (!next && row_count > 0) problem += ". If this line is a footer, pass --skip-footer 1";
  // A doubt about the separator may be why the cells do not fit.
  fail({row, column}, remarks.empty() ? problem : problem + ". Also, in " + remarks);
}

void Table::check(const Line& row) {
  const std::size_t width = model_->width();
  if (row.width() > width) fail_at(row, width);
  for (const std::size_t column : margins_) {
    if (!row[column].empty()) fail_at(rows[0], column);
  }
  for (const std::size_t column : columns) {
    if (!weigh(row, column)) fail_at(row, column);
  }
  // Between spaces an empty cell leaves no trace, so a short row may have any column shifted.
  if (separator == ' ' && row.width() < width) fail_at(row, row.width());

  // A '#' before a label may be part of it, or may take the row out. It is part of it if every row
  // has one, or in "#12" among labels that are not bare numbers.
  const auto is_marked = [](const Line& line) {
    return line[0].starts_with('#') && trim(line.text)[0] == '#';
  };
  if (columns[0] == 0 || is_marked(row) == is_marked(rows[0])) return;
  const auto [with, without] = is_marked(row) ? std::tie(row, rows[0]) : std::tie(rows[0], row);
  if (is_integer(with[0].substr(1)) && !is_number(without[0])) return;
  fail(with,
       "could be a point or a comment; quote its first cell if it is data, or put a space after "
       "the # if not");
}

void Table::report_passed_over() {
  // Only distinct words are surely a heading: "missing" or "ERR,ERR" may be a damaged row.
  const bool sure =
      heading_.count(is_number) == 0 && (heading_.kind != LineKind::row || columns[0] > 0 ||
                                         (heading_.width() > 1 && heading_[0] != heading_[1]));
  const std::string below = sure || !titles_ ? "" : ", below '" + excerpt(heading_.text) + "'";
  if (!sure && !titles_) titles_.add(heading_);

  std::vector<std::string> parts;
  const auto list = [&](const Sighting& seen, const char* place, const char* kind) {
    const auto& [line, column, text] = seen.first;
    const std::string more = seen.count > 1 ? fmt::format(" and {} more", seen.count - 1) : "";
    if (seen)
      parts.push_back(fmt::format(fmt::runtime(place), line, text, column) + more + " as " + kind);
  };
  list(titles_, "line {} ('{}')", "text");
  list(size_, "line {} ('{}')", "the size");
  list(comments_, "line {} ('{}')", "text");
  list(blanks_, "line {}", "blank");
  list(labels_, "column {2}", "row labels");
  if (parts.empty()) return;
  remark(fmt::format("passed over {}; the data start at line {}{}", fmt::join(parts, ", "),
                     rows[0].number, below));
}

void Table::survey() {
  doubt_separator();
  const Line& first = rows[0];
  const std::size_t heading_line =
      named_ || heading_.width() == first.width() ? heading_.number : 0;
  std::size_t blanks_above_a_row = 0;
  for (Scan scan(*this); const Line* line = scan.next_line();) {
    if (line->kind == LineKind::blank) {  // reported if it could be a row of empty cells
      if (first.width() > 1 && (separator == ' ' || line->text.find(separator) == npos)) continue;
      blanks_.add(*line);
      constexpr std::size_t most_kept = 10'000;
      if (blanks_.count <= most_kept) blank_rows.push_back({line->number, row_count});
    } else if (line->number < first.number) {
      if (line->number != heading_line && line->number != size_.first.line) titles_.add(*line);
      blanks_ = {};
      blank_rows.clear();
    } else if (line->kind == LineKind::comment) {  // reported if it could be a row, taken out
      const bool words = trim(line->text).starts_with("# ") && line->count(is_number) == 0;
      if (line->width() == first.width() && !words) comments_.add(*line);
    } else {
      check(*line);
      blanks_above_a_row = blanks_.count;
      ++row_count;
    }
  }
  blanks_.count = blanks_above_a_row;
  report_passed_over();
  choose_mark();
  mark = options.decimal.value_or(mark);
  doubt_first_row();
  doubt_last_rows();
}

}  // namespace triptych::cli
