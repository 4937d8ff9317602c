// Finds the heading, the rows and the columns in the top of a sheet.
#include "cli/formats/table.hpp"

namespace triptych::cli {
namespace {

/// One number with something around it: "1 kg", "$3", "(5)". Not "P1", and not a date.
bool is_quantity(std::string_view cell) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t first = cell.find_first_of(digits), last = cell.find_last_of(digits);
  const auto is_ascii_letter = [](char c) { return (c & 0x80) == 0 && is_letter(c); };
  return first != npos && std::ranges::none_of(cell.substr(0, first), is_ascii_letter) &&
         is_number(cell.substr(first, last + 1 - first));
}

bool is_label(std::string_view cell) {
  return !is_number(cell) && !is_quantity(cell) && !is_marked_value(cell) &&
         std::ranges::any_of(cell, [](char c) { return is_letter(c) || is_digit(c); });
}

/// "about 1.5" and "O.5", but not "O3".
bool ends_in_number(std::string_view cell) {
  const std::size_t start = cell.find_last_not_of("0123456789.,") + 1;
  return start > 0 && is_number(cell.substr(start)) &&
         (cell[start - 1] == ' ' || !is_digit(cell[start]));
}

Cells column_of(Rows rows, std::size_t column) {
  Cells cells;
  for (const Line& row : rows) cells.push_back(row[column]);
  return cells;
}

/// A sign such as "?" or "NA" may stand in for a label, but a value may not.
bool holds_labels(const Cells& column) {
  return std::ranges::any_of(column, is_label) && std::ranges::none_of(column, is_quantity);
}

bool holds_row_numbers(const Cells& column) { return count_up(column, 0) || count_up(column, 1); }

/// Whether a line above `row` is a title or a heading, rather than a damaged row.
bool is_text(const Line& line, const Line& row) {
  if (line.count(is_number) == 0) return line.count(is_name) > 0;
  return line.width() != row.width() && is_name(line[0]) && !is_label(row[0]);
}

/// As pandas and R print a frame: headings and cells end together, and the labels have no heading.
bool is_printed_frame(char separator, const Line& heading, const Line& row) {
  const auto end_of = [](const Line& line, auto cell) { return cell.end() - line.text.begin(); };
  return separator == ' ' && row.width() > 1 && heading.width() + 1 >= row.width() &&
         heading[0].begin() - heading.text.begin() > end_of(row, row[0]) &&
         end_of(heading, heading.cells.back()) == end_of(row, row.cells.back());
}

/// Whether `line` holds numbers, and yet shows by its empty corner that it heads labelled `rows`.
bool heads_labelled_rows(char separator, const Line& line, Rows rows) {
  if (rows.empty()) return false;
  if (is_printed_frame(separator, line, rows[0])) return count_up(line.cells, 0);
  if (line.width() < 2 || !line[0].empty() || rows[0][0].empty()) return false;
  const Cells labels = column_of(rows, 0);
  return count_up(std::span(line.cells).subspan(1), 0) || line.count(is_name) > 0 ||
         holds_labels(labels) || (rows.size() > 1 && count_up(labels, 0));
}

std::size_t find_first_row(char separator, Rows lines) {
  auto row = std::ranges::find_if(lines, holds_only_numbers);
  // Failing that, the likeliest line: a labelled row, or a damaged one to name in an error.
  const auto values_in = [](const Line& line) { return line.count(is_number); };
  if (row == lines.end()) row = std::ranges::max_element(lines, {}, values_in);
  if (row == lines.end() || values_in(*row) == 0) {
    return std::ranges::find_if(lines, [](auto& line) { return line.count(is_quantity) > 0; }) -
           lines.begin();
  }
  std::size_t first = row - lines.begin();
  while (first > 0 && !is_text(lines[first - 1], *row)) --first;
  // Below the heading of a single column, "about 1.5" is a damaged number, not a second heading.
  if (first > 1 && row->width() == 1 && ends_in_number(lines[first - 1].text)) --first;
  if (first > 0 && lines[first - 1].width() == lines[first].width()) return first;
  return heads_labelled_rows(separator, lines[first], lines.subspan(first + 1)) ? first + 1 : first;
}

/// The columns headed `name`; failing that, those such as "x (mm)" that add a unit.
std::vector<std::size_t> columns_headed(const Line& heading, char name) {
  std::vector<std::size_t> exact, with_unit;
  for (std::size_t column = 0; column < heading.width(); ++column) {
    if (!lower_case(heading[column]).starts_with(name)) continue;
    const std::string_view unit = trim(heading[column].substr(1));
    if (unit.empty()) exact.push_back(column);
    if (unit.find_first_of("([/") == 0) with_unit.push_back(column);
  }
  return exact.empty() ? with_unit : exact;
}

/// The last line before any data that names both x and y. A title may do so too.
Line find_point_heading(Rows lines) {
  Line found;
  for (const Line& line : lines) {
    if (!columns_headed(line, 'x').empty() && !columns_headed(line, 'y').empty()) {
      found = line;
    } else if (line.kind == LineKind::row && line.count(is_number) >= 2 &&
               (found.number > 0 || holds_only_numbers(line))) {
      break;
    }
  }
  return found;
}

}  // namespace

/// Moves whatever stands above the data out of `rows`.
void Table::find_heading(Rows comments) {
  const Rows above = rows.first(find_first_row(separator, rows));
  rows = rows.subspan(above.size());
  if (rows.empty()) return;
  const Line& row = rows[0];
  if (rows.size() > 1 && row.width() != rows[1].width()) {
    std::size_t count = 0;
    for (Scan scan(*this, rows[1].number); scan.next_row() != nullptr;) ++count;
    if (is_size(row, count, rows[1].width())) {
      size_.add(row);
      rows = rows.subspan(1);
      return;
    }
  }
  if (!above.empty()) heading_ = above.back();
  // Below the names may stand a line of units with gaps, or a printed frame's name for its labels.
  if (above.size() > 1) {
    const Line& names = above[above.size() - 2];
    const bool units = names.width() == heading_.width() && names.count(is_number) == 0 &&
                       heading_.count(is_empty) > 0;
    if (heading_.width() == 1 ? is_printed_frame(separator, names, row) : units) heading_ = names;
  }
  if (heading_.width() == row.width()) return;
  const std::size_t last_above = above.empty() ? 0 : above.back().number;
  for (const Line& comment : comments) {  // NumPy writes its heading as one
    if (comment.number > last_above && comment.number < row.number) heading_ = comment;
  }
}

/// Whether the first column holds labels, for which the heading has not even an empty cell.
bool Table::omits_labels() {
  const Line& row = rows[0];
  const std::size_t names = heading_.kind == LineKind::row ? heading_.width() : 0;
  const bool one_short = names > 0 && names + 1 == row.width();
  if (options.skip_columns) return one_short && options.skip_columns > 0U;
  if (names > 0 && is_printed_frame(separator, heading_, row)) return true;
  const Cells labels = column_of(rows, 0);
  // R quotes labels, and never numbers.
  const bool quoted = std::ranges::all_of(rows, [](const Line& line) {
    return line.text.starts_with('"') && line.width() > 1 && !ends_quoted(line);
  });
  if (one_short && (quoted || holds_labels(labels))) return true;
  // Headings that are one too few could as well be the words of a title.
  const bool numbered = labels.size() > 1 && holds_row_numbers(labels);
  const bool indented = heading_.text.starts_with(' ') && !row.text.starts_with(' ');
  const bool like_a_frame = separator == ' ' ? numbered || indented : numbered && names > 1;
  const bool doubtful = one_short ? like_a_frame : quoted && names != row.width();
  if (doubtful && std::ranges::all_of(labels, is_integer)) doubt_labels(row, 0);
  return false;
}

void Table::choose_columns(std::size_t first) {
  const auto skipped = options.skip_columns;
  const std::size_t width = std::max<std::size_t>(model_->width(), 1);
  if (skipped >= width) reject("--skip-columns {} leaves nothing of {}", *skipped, file.name());
  for (std::size_t column = skipped.value_or(first); column < width; ++column) {
    const Cells cells = column_of(rows, column);
    const bool headed =
        named_ && !heading_[column].empty() && !heading_[column].starts_with("Unnamed: ");
    const bool in_front = !headed && columns.empty() && column + 1 < width;
    if (in_front && std::ranges::all_of(cells, is_empty)) {
      margins_.push_back(column);
    } else if (in_front && model_ == &heading_ && !skipped) {
      for (const Line& row : rows) {
        if (is_number(row[column]) && !is_integer(row[column])) doubt_labels(row, column);
      }
      if (!holds_row_numbers(cells)) labels_.add(rows[0], column);
    } else if (holds_labels(cells)) {
      labels_.add(rows[0], column);
    } else {
      columns.push_back(column);
    }
  }
  if (columns.empty()) columns.push_back(width - 1);  // reading will say what is wrong
}

void Table::choose_x_and_y() {
  while (!rows.empty() && rows[0].number <= heading_.number) rows = rows.subspan(1);
  // A comment's heading has moved by its '#', so its place over the columns says nothing.
  const bool labelled = !rows.empty() && heading_.kind == LineKind::row && omits_labels();
  model_ = labelled ? rows.data() : &heading_;
  for (const char name : {'x', 'y'}) {
    const auto headed = columns_headed(heading_, name);
    if (headed.size() > 1) fail({heading_, headed[1]}, "heads a second column; rename one");
    columns.push_back(headed[0] + (labelled ? 1 : 0));
  }
}

void Table::lay_out() {
  if (points_) heading_ = find_point_heading(top);
  named_ = heading_.number > 0;
  const auto is_row = [](const Line& line) { return line.kind == LineKind::row; };
  const Rows comments = std::ranges::stable_partition(top, is_row);
  rows = Rows(top).first(top.size() - comments.size());
  if (named_) return choose_x_and_y();

  find_heading(comments);
  if (rows.empty()) return;
  const bool labelled = omits_labels();
  // Spaces cut a title, or a heading of two words, into any number of cells.
  named_ = labelled || (is_row(heading_) && heading_.width() > 1 && separator != ' ');
  const auto sound = std::ranges::find_if(rows, holds_only_numbers);
  model_ = named_ && !labelled ? &heading_ : sound != rows.end() ? &*sound : rows.data();
  choose_columns(labelled ? 1 : 0);

  const bool named_otherwise = named_ && heading_.count(is_number) == 0;
  if (points_ && (named_otherwise || columns.size() != 2)) {
    fail(named_otherwise ? heading_ : rows[0],
         "shows that no columns are headed x and y; head them so, or give x and y as two files");
  }
}

}  // namespace triptych::cli
