// A table is read twice and never held: once to count and check its cells, once to convert them.
#include "cli/formats/text.hpp"

#include "cli/formats/table.hpp"

namespace triptych::cli {
namespace {

bool store(double value, const HostOutput& piece, std::size_t index) {
  const Exact exact = value;
  if (piece.dtype() != DType::f64) return encode({&exact, 1}, piece, index, Rounding::allowed) == 1;
  static_cast<double*>(piece.data())[index] = value;
  return true;
}

class TextArray final : public InputArray {
 public:
  TextArray(std::shared_ptr<const Table> table, std::vector<std::size_t> columns)
      : InputArray({.name = table->file.name(),
                    .format = Format::text,
                    .type = {},
                    .shape = {table->row_count, columns.size()},
                    .blank_rows = table->blank_rows,
                    .remarks = table->remarks}),
        table_(std::move(table)),
        columns_(std::move(columns)) {}

  /// Decimals are rounded whatever `rounding` says.
  void read(std::size_t first, HostOutput piece, Rounding rounding) override {
    if (piece.size() == 0) return;
    if (!scan_ || first < position_) {
      scan_.emplace(*table_, table_->rows[0].number);
      position_ = 0;
    }
    for (const std::size_t end = first + piece.size(); position_ < end; ++position_) {
      const std::size_t column = columns_[position_ % columns_.size()];
      if (column == columns_[0]) row_ = scan_->next_row();
      if (row_ == nullptr || row_->width() <= column) {
        reject("{} changed while it was read; wait until it is complete", header().name);
      }
      if (position_ < first) continue;
      const std::string_view cell = (*row_)[column];
      const auto value = value_of(cell, table_->mark, piece.dtype());
      if (!value || !store(*value, piece, position_ - first)) {
        table_->fail({*row_, column},
                     fmt::format("does not fit {}; correct it, or choose another --dtype",
                                 name_of(piece.dtype())));
      }
      if (rounding == Rounding::forbidden && is_rounded_integer(cell, table_->mark, *value)) {
        table_->fail({*row_, column},
                     "is an integer that f64 cannot hold exactly; pass --dtype f64 to round it");
      }
    }
  }

 private:
  std::shared_ptr<const Table> table_;
  std::vector<std::size_t> columns_;
  std::optional<Scan> scan_;  ///< stays where the last piece ended
  const Line* row_ = nullptr;
  std::size_t position_ = 0;
};

}  // namespace

Table::Table(const InputFile& decoded_file, const TextOptions& given, bool points)
    : Sheet(decoded_file, given), points_(points) {
  lay_out();
  if (!rows.empty()) survey();
  if (!columns.empty()) return;
  if (top.size() != 1 || fmt::format("{}\n", top[0].text) != empty_table) {
    reject("{} holds no numbers; give a .npy file or a table of numbers", file.name());
  }
  columns.resize(points ? 2 : 1);
}

std::unique_ptr<InputArray> open_text(const InputFile& file, const TextOptions& options) {
  const auto table = std::make_shared<const Table>(file, options, /*points=*/false);
  return std::make_unique<TextArray>(table, table->columns);
}

InputArrays open_text_points(const InputFile& file, const TextOptions& options) {
  const auto table = std::make_shared<const Table>(file, options, /*points=*/true);
  InputArrays columns;
  for (const std::size_t column : table->columns) {
    columns.push_back(std::make_unique<TextArray>(table, std::vector{column}));
    columns.back()->reshape(table->row_count);
  }
  return columns;
}

void check_blank_rows_agree(const ArrayHeader& a, const ArrayHeader& b) {
  // With none, a file has no empty cell, so its equal length shows the other's to be mere spacing.
  if (a.blank_rows.empty() || b.blank_rows.empty()) return;
  const auto [in_a, in_b] = std::ranges::mismatch(a.blank_rows, b.blank_rows, {},
                                                  &BlankRow::rows_above, &BlankRow::rows_above);
  const bool a_first = in_b == b.blank_rows.end() ||
                       (in_a != a.blank_rows.end() && in_a->rows_above < in_b->rows_above);
  const auto [own, other, blank] = a_first ? std::tie(a, b, in_a) : std::tie(b, a, in_b);
  if (blank == own.blank_rows.end() || blank->rows_above >= own.shape[0]) return;
  reject(
      "{}, line {}, column 1: this row is blank, and {} has its blank rows elsewhere, so cells may "
      "be missing; fill them in, with nan if they are unknown, or delete the blank lines",
      own.name, blank->line, other.name);
}

}  // namespace triptych::cli
