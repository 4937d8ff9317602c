#include "cli/formats/text_number.hpp"

#include <fmt/format.h>

#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>

namespace triptych::cli {
namespace {

std::size_t take_digits(std::string_view& rest) {
  const std::size_t count = count_digits(rest);
  rest.remove_prefix(count);
  return count;
}

/// Takes the first character of `rest` if it is one of `choices`.
bool take(std::string_view& rest, std::same_as<char> auto... choices) {
  if (rest.empty() || ((rest[0] != choices) && ...)) return false;
  rest.remove_prefix(1);
  return true;
}

bool separates_thousands(char c, DecimalMark decimal) {
  return c == ' ' || c == '\'' || c == (decimal == DecimalMark::point ? ',' : '.');
}

bool is_unknown(std::string_view cell) { return cell == "NA" || lower_case(cell) == "n/a"; }

/// As C writes it: "-1234.5e3".
std::string spelled_plainly(std::string_view number, DecimalMark mark) {
  if (is_unknown(number)) return "nan";
  std::string plain;
  for (const char c : lower_case(number)) {
    if (c == '+' || separates_thousands(c, mark)) continue;
    plain += c == static_cast<char>(mark) ? '.' : c == 'd' ? 'e' : c;
  }
  return plain;
}

template <class T>
bool read_if_plain(std::string_view number, double& value) {
  T rounded = 0;
  const auto [end, problem] = std::from_chars(number.begin(), number.end(), rounded);
  value = rounded;
  return problem == std::errc() && end == number.end();
}

}  // namespace

Spelling spelling_of(std::string_view cell, DecimalMark mark) {
  using enum Spelling;
  std::string_view rest = cell;
  take(rest, '-', '+');
  const bool leading_zero = rest.starts_with('0');
  const std::size_t digits = take_digits(rest);
  if (digits == 0 && !rest.starts_with(static_cast<char>(mark))) {
    const std::string word = lower_case(rest);
    return word == "nan" || word == "inf" || word == "infinity" || is_unknown(cell) ? plain : none;
  }
  Spelling spelling = plain;
  if (digits >= 1 && digits <= 3 && !leading_zero && !rest.empty() &&
      separates_thousands(rest[0], mark)) {
    for (const char gap = rest[0]; take(rest, gap); spelling = grouped) {
      if (take_digits(rest) != 3) return none;
    }
  }
  // "1." is a number, but "1," ends a cell.
  if (take(rest, static_cast<char>(mark)) && take_digits(rest) == 0 &&
      (digits == 0 || mark == DecimalMark::comma))
    return none;
  if (take(rest, 'e', 'E', 'd', 'D')) {  // Fortran writes a double's exponent with D
    take(rest, '-', '+');
    if (take_digits(rest) == 0) return none;
  }
  return rest.empty() ? spelling : none;
}

bool is_number(std::string_view cell) {
  return is_number_with(cell, DecimalMark::point) || is_number_with(cell, DecimalMark::comma);
}

bool has_thousands(std::string_view cell) {
  return spelling_of(cell, DecimalMark::point) == Spelling::grouped ||
         spelling_of(cell, DecimalMark::comma) == Spelling::grouped;
}

bool is_integer(std::string_view cell) {
  take(cell, '-');
  return !cell.empty() && count_digits(cell) == cell.size();
}

std::optional<double> value_of(std::string_view number, DecimalMark mark, DType dtype) {
  const auto read = dtype == DType::f32 ? read_if_plain<float> : read_if_plain<double>;
  double value = 0;
  if (mark == DecimalMark::point && read(number, value)) return value;
  const std::string plain = spelled_plainly(number, mark);
  if (read(plain, value)) return value;
  // from_chars reports underflow as it does overflow, and g++ 11's refuses subnormals.
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  char* end = nullptr;
  value = dtype == DType::f32 ? strtof_l(plain.c_str(), &end, c_locale)
                              : strtod_l(plain.c_str(), &end, c_locale);
  if (std::isinf(value) || *end != '\0') return std::nullopt;
  return value;
}

bool is_rounded_integer(std::string_view number, DecimalMark mark, double value) {
  if (!(std::fabs(value) >= 0x1p53)) return false;
  const std::string plain = spelled_plainly(number, mark);
  return is_integer(plain) &&
         plain.substr(plain.find_first_not_of("-0")) != fmt::format("{:.0f}", std::fabs(value));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

}  // namespace triptych::cli
