#include "cli/formats/sheet.hpp"

namespace triptych::cli {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t'; }

/// Whether a line that starts with '#' is shaped like a row, as "#NV;5" and "#B,5,12" are.
bool is_marked_row(const Line& line, char separator, std::size_t width_above) {
  if (trim(line.text).starts_with("# ")) return false;
  const std::size_t numbers = line.count(is_number);
  const std::size_t gaps = line.count(is_empty) + (numbers > 0 && line[0] == "#" ? 1 : 0);
  if (numbers + gaps + line.count(is_marked_value) == line.width()) return true;
  return numbers > 0 && (separator == ' ' ? line.width() == width_above : width_above > 0);
}

/// Gives `line` its cells and its kind. `width_above` is that of the last row, at first 0.
void cut(Line& line, char separator, std::size_t& width_above) {
  split(line.text, separator, line.cells);
  const std::string_view text = trim(line.text);
  if (line.width() == 0 ||
      (!is_digit(line.text[0]) && text.find_first_not_of("\t;|, \"") == npos)) {
    line.kind = text == "\"\"" ? LineKind::row : LineKind::blank;  // a lone "" is a missing value
  } else if (text.starts_with('#') && !is_marked_row(line, separator, width_above)) {
    line.kind = LineKind::comment;
    split(text.substr(1), separator, line.cells);
  } else {
    line.kind = LineKind::row;
    width_above = line.width();
  }
}

/// The number of the first of the last `count` lines that are not blank.
std::size_t find_footer(const Sheet& sheet, std::size_t count) {
  std::deque<std::size_t> footer;
  for (Scan scan(sheet); const Line* line = scan.next_line();) {
    if (line->kind != LineKind::blank) footer.push_back(line->number);
    if (footer.size() > count) footer.pop_front();
  }
  return footer.empty() ? npos : footer.front();
}

void read_top(Sheet& sheet) {
  // Enough to get past any titles and comments, however long or short the lines are.
  constexpr std::size_t fewest_rows = 8, most_rows = 1000, most_bytes = 1 << 20,
                        most_lines = 100'000;
  std::size_t rows = 0, bytes = 0;
  for (Scan scan(sheet); const Line* line = scan.next_line();) {
    if (line->kind == LineKind::blank) continue;
    sheet.top.push_back({line->number, sheet.top_texts.emplace_back(line->text), line->kind, {}});
    if (line->kind == LineKind::row && std::ranges::any_of(line->text, is_digit)) ++rows;
    bytes += line->text.size();
    if (rows >= (bytes > most_bytes ? fewest_rows : most_rows) || sheet.top.size() == most_lines)
      break;
  }
}

/// The one that makes numbers of the most lines.
char find_separator(std::span<Line> top, std::optional<DecimalMark> mark) {
  // Only a program that writes decimal commas marks thousands as in "1'234,5".
  const bool decimal_comma =
      mark == DecimalMark::comma || std::ranges::any_of(top, [](const Line& line) {
        return line.text.find('\'') < line.text.rfind(',') && is_number(trim(line.text));
      });
  // In this order: a tab or a semicolon is never part of a number.
  constexpr std::string_view candidates = "\t;|, ";
  // "1,5" or "1 500" alone on a line is two numbers, unless quotes or another separator say not.
  const std::string_view cutting = decimal_comma ? "\t;| " : candidates;
  return std::ranges::max(candidates, {}, [&](char separator) {
    std::size_t sound = 0, labelled = 0, width_above = 0;
    for (Line& line : top) {
      cut(line, separator, width_above);
      const bool uncut = line.text.find_first_of(std::string{separator, '"'}) == npos &&
                         trim(line.text).find_first_of(cutting) != npos;
      const std::size_t numbers = line.count(is_number);
      if (line.kind != LineKind::row || uncut || numbers == 0) continue;
      if (holds_only_numbers(line)) ++sound;
      labelled += numbers + 1 == line.width() && !is_number(line[0]) ? 2 : 1;
    }
    // A number in a title must not break a tie. With no number at all, take commas.
    return std::tuple(sound, sound > 0 ? 0 : labelled, labelled == 0 && separator == ',');
  });
}

}  // namespace

Sheet::Sheet(InputFile decoded_file, TextOptions given)
    : file(std::move(decoded_file)), options(std::move(given)) {
  first_line += options.skip_rows.value_or(0);
  Line first;
  if (LineReader reader(file); reader.read(first)) {
    const std::string_view bare = first.text.substr(first.text.starts_with('"') ? 1 : 0);
    if (bare.size() > 4 && bare.starts_with("sep=")) {
      options.separator = options.separator.value_or(bare[4]);
      first_line = std::max<std::size_t>(first_line, 2);
    }
  }
  if (options.skip_footer > 0U) end_line = find_footer(*this, *options.skip_footer);
  read_top(*this);
  separator = options.separator ? *options.separator : find_separator(top, options.decimal);
  std::size_t width_above = 0;
  for (Line& line : top) cut(line, separator, width_above);
}

Scan::Scan(const Sheet& sheet, std::size_t first_line)
    : sheet_(sheet), first_line_(first_line), reader_(sheet.file) {
  while (line_.number + 1 < sheet.first_line && reader_.read(line_, false)) {
  }
}

const Line* Scan::next_line() {
  while (reader_.read(line_) && line_.number < sheet_.end_line) {
    cut(line_, sheet_.separator, width_above_);
    if (line_.number >= first_line_) return &line_;
  }
  return nullptr;
}

const Line* Scan::next_row() {
  const Line* line = next_line();
  while (line != nullptr && line->kind != LineKind::row) line = next_line();
  return line;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

void split(std::string_view text, char separator, Cells& cells) {
  const char other_separator = separator == ' ' ? '\t' : separator;
  cells.clear();
  while (!text.empty()) {
    if (separator == ' ') text = trim(text);
    std::size_t end = text.starts_with('"') || text.starts_with(' ') ? closing_quote(text) : 0;
    while (end < text.size() && text[end] != separator && text[end] != other_separator) ++end;
    const std::string_view cell = trim(text.substr(0, end));
    const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
    const std::string_view bare = quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
    cells.emplace_back(bare.data(), bare.size());
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

bool is_marked_value(std::string_view cell) {
  if (!cell.starts_with('#')) return false;
  cell.remove_prefix(1);
  if (is_number(cell)) return true;
  const auto is_prose = [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); };
  if (cell.size() < 2 || std::ranges::any_of(cell, is_prose)) return false;
  return (cell[0] >= 'A' && cell[0] <= 'Z') || cell.starts_with("##") ||
         cell.find_first_of("/!?") != npos;
}

bool is_name(std::string_view cell) {
  if (is_marked_value(cell) || is_number(cell.substr(0, cell.find(' ')))) return false;
  if (std::ranges::any_of(cell, is_digit)) return std::ranges::any_of(cell, is_letter);
  return cell.find_first_not_of("*?.-") != npos || cell.starts_with("---");
}

bool count_up(std::span<const std::string_view> cells, std::size_t first) {
  return std::ranges::all_of(cells, [&](auto cell) { return cell == std::to_string(first++); });
}

}  // namespace triptych::cli
