// Where the numbers are in a sheet. docs/files.md states the grammar for users:
//
//   table = title* [heading | size] row+      with comments and blank lines anywhere
//
// The rows start at the first line of numbers, or at the lines directly above it that are not text.
// A column is left out if it holds labels, or nothing.
#pragma once

#include "cli/formats/sheet.hpp"

namespace triptych::cli {

using Rows = std::span<const Line>;

/// The first of a kind of lines, or of cells, and how many there are.
struct Sighting {
  std::size_t count = 0;
  Place first;

  void add(const Line& line, std::optional<std::size_t> column = {}) {
    if (count++ == 0) first = {line, column};
  }
  explicit operator bool() const { return count > 0; }
};

class Table : public Sheet {
 public:
  /// Reads the file once. Throws `Error` unless every cell of the wanted columns is a number. For
  /// `points`, they are those headed x and y, or else the only two.
  Table(const InputFile& decoded_file, const TextOptions& given, bool points);

  Rows rows;                         ///< those in the sheet's top
  std::vector<std::size_t> columns;  ///< those that are read
  std::size_t row_count = 0;
  DecimalMark mark = DecimalMark::point;
  std::vector<BlankRow> blank_rows;
  std::string remarks;  ///< what was passed over or could be read otherwise, in one line

 private:
  /// What something could be, and the flag that says so.
  struct Reading {
    std::string name, flag;
  };

  void lay_out();
  void find_heading(Rows comments);
  bool omits_labels();
  void choose_columns(std::size_t first);
  void choose_x_and_y();

  void survey();
  void check(const Line& row);
  bool weigh(const Line& row, std::size_t column);
  [[noreturn]] void fail_at(const Line& row, std::size_t column);
  void report_passed_over();

  void remark(const std::string& text);
  void doubt(bool stop, const Place& place, const Reading& other, const Reading& ours);
  void doubt_labels(const Line& row, std::size_t column);
  void doubt_separator();
  void choose_mark();
  void doubt_first_row();
  void doubt_last_rows();

  bool points_;
  Line heading_;                      ///< may be a comment; blank if there is none
  bool named_ = false;                ///< the heading's cells are known to be the columns' names
  const Line* model_ = nullptr;       ///< no row is wider than this line
  std::vector<std::size_t> margins_;  ///< columns that stay empty
  Sighting titles_, size_, comments_, blanks_, labels_;  ///< passed over, but might be data
  Sighting point_, comma_;                ///< cells that are numbers with only that decimal mark
  Sighting either_point_, either_comma_;  ///< such as "1.234" and "1,234"
  bool thousands_ = false;                ///< they are marked beyond doubt somewhere
};

/// Whether `line` gives the size of so many rows and columns: "2 3", or a count of rows or cells.
bool is_size(const Line& line, std::size_t rows, std::size_t columns);
/// What `first` could be, besides the first row of a table of `shape`; null if nothing.
const char* other_reading(const Line& first, const Shape& shape);

}  // namespace triptych::cli
