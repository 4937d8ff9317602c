// Numbers as people write them. Nothing here depends on the locale.
//
//   number = [sign] (digits [mark digits] [exponent] | "nan" | "inf" | "infinity") | unknown
//
// The first digits may be grouped in threes by spaces, apostrophes or the other mark. An unknown
// value is NA, N/A or n/a, and is read as nan.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "triptych/host_array.hpp"

namespace triptych::cli {

enum class DecimalMark : char { point = '.', comma = ',' };

/// A number is `grouped` if its thousands are marked.
enum class Spelling { none, plain, grouped };

/// "1,234" is a number with either decimal mark, but grouped with only one.
Spelling spelling_of(std::string_view cell, DecimalMark mark);
inline bool is_number_with(std::string_view cell, DecimalMark mark) {
  return spelling_of(cell, mark) != Spelling::none;
}

/// With either mark.
bool is_number(std::string_view cell);
bool has_thousands(std::string_view cell);
/// Digits alone, perhaps after a minus sign.
bool is_integer(std::string_view cell);

/// Rounds `number` once, to the precision of `dtype` if that is f32, and else to f64's. Nothing if
/// it overflows.
std::optional<double> value_of(std::string_view number, DecimalMark mark, DType dtype);

/// Whether `number` is written as an integer that `value`, its nearest f64, differs from.
bool is_rounded_integer(std::string_view number, DecimalMark mark, double value);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Those at the start of `text`.
constexpr std::size_t count_digits(std::string_view text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  return count;
}

/// Every byte outside ASCII counts as one.
constexpr bool is_letter(char c) { return (c & 0x80) != 0 || ((c | 32) >= 'a' && (c | 32) <= 'z'); }

std::string lower_case(std::string_view text);

}  // namespace triptych::cli
