// A text file cut into lines and cells in bounded memory, before any meaning is given to them.
#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <vector>

#include "cli/formats/text.hpp"
#include "common/reject.hpp"

namespace triptych::cli {

constexpr std::size_t npos = std::string_view::npos;

/// Where the quote closes that `cell` opens after its padding; 0 if there is none.
std::size_t closing_quote(std::string_view cell);

/// The start of `text`, safe to print in a message.
std::string excerpt(std::string_view text);

using Cells = std::vector<std::string_view>;

enum class LineKind { blank, comment, row };

struct Line {
  std::size_t number = 0;  ///< from 1, as an editor counts
  /// Look-alikes of ASCII, such as the minus sign U+2212, have become ASCII, and a no-break space
  /// between thousands an apostrophe.
  std::string_view text;
  LineKind kind = LineKind::blank;
  /// Without their quotes and padding, a comment's '#', and the empty cells at the end.
  Cells cells;

  std::size_t width() const { return cells.size(); }
  std::string_view operator[](std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
  std::size_t count(auto test) const { return std::ranges::count_if(cells, test); }
};

class LineReader {
 public:
  explicit LineReader(InputFile file) : file_(std::move(file)) {}

  /// Gives `line` the next number and text, valid until the next call; false at the end. A line
  /// ends in LF, CRLF or CR, but not within a quoted cell if `heed_quotes`.
  bool read(Line& line, bool heed_quotes = true);

 private:
  /// At least `count` bytes from the start of this line, unless the file ends first.
  std::string_view look_ahead(std::size_t count);

  InputFile file_;
  std::string buffer_, simplified_;
  std::size_t bytes_read_ = 0, start_ = 0, lines_read_ = 0;
};

/// A line, or one of its cells, as a message names it.
struct Place {
  std::size_t line = 0, column = 0;
  std::string text;

  Place() = default;
  Place(const Line& where, std::optional<std::size_t> cell = {})
      : line(where.number),
        column(cell.value_or(0) + 1),
        text(excerpt(cell ? where[*cell] : where.text)) {}
};

/// Holds the file's first lines, from which the layout is worked out. `Scan` reads the rest.
struct Sheet {
  Sheet(InputFile decoded_file, TextOptions given);
  Sheet(const Sheet&) = delete;

  /// Throws an `Error` that names the place and shows its text, which `problem` goes on from.
  [[noreturn]] void fail(const Place& place, std::string_view problem) const {
    const std::string subject = place.text.empty() ? "a cell" : "'" + place.text + "'";
    reject("{}, line {}, column {}: {} {}", file.name(), place.line, place.column, subject,
           problem);
  }

  InputFile file;
  TextOptions options;  ///< a first line "sep=;" counts as one
  char separator = no_separator;
  std::size_t first_line = 1, end_line = npos;  ///< those outside are skipped
  std::vector<Line> top;                        ///< the first lines that are not blank
  std::deque<std::string> top_texts;
};

/// One pass over a sheet. A line is valid until the next is asked for.
class Scan {
 public:
  explicit Scan(const Sheet& sheet, std::size_t first_line = 1);

  /// Null at the end.
  const Line* next_line();
  const Line* next_row();

 private:
  const Sheet& sheet_;
  std::size_t first_line_, width_above_ = 0;
  LineReader reader_;
  Line line_;
};

std::string_view trim(std::string_view text);
void split(std::string_view text, char separator, Cells& cells);

inline bool is_empty(std::string_view cell) { return cell.empty(); }
/// Empty cells aside.
inline bool holds_only_numbers(const Line& line) {
  return line.width() > 0 && line.count(is_number) + line.count(is_empty) == line.width();
}
inline bool ends_quoted(const Line& line) { return trim(line.text).ends_with('"'); }
/// "#12", or what a spreadsheet shows in place of a value: "#N/A", "#DIV/0!", "#NV", "####".
bool is_marked_value(std::string_view cell);
/// Words, signs or a rule, as headings and titles have them. Not "1 kg", "$3", "-" or "*****".
bool is_name(std::string_view cell);
/// Whether `cells` are the integers from `first` up.
bool count_up(std::span<const std::string_view> cells, std::size_t first);

}  // namespace triptych::cli
