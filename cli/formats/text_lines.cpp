#include <iconv.h>

#include <cstdint>
#include <utility>

#include "cli/formats/sheet.hpp"

namespace triptych::cli {
namespace {

using namespace std::string_view_literals;

/// What word processors and spreadsheets put in and around numbers.
constexpr std::pair<std::string_view, std::string_view> look_alikes[] = {
    {"\uFEFF", ""},  {"\u200B", ""},  {"\x1a", ""},    {"\u00A0", " "},  {"\xa0", " "},
    {"\u2007", " "}, {"\u2009", " "}, {"\u202F", " "}, {"\u3000", " "},  {"\u2212", "-"},
    {"\u2013", "-"}, {"\u2014", "-"}, {"\u2019", "'"}, {"\u221E", "inf"}};

bool is_unusual(char c) { return (c & 0x80) != 0 || c == '\x1a'; }

std::string simplified(std::string_view rest) {
  std::string text;
  while (!rest.empty()) {
    const auto* found =
        std::ranges::find_if(look_alikes, [&](auto pair) { return rest.starts_with(pair.first); });
    if (found != std::end(look_alikes)) {
      rest.remove_prefix(found->first.size());
      const bool thousands =
          found->second == " " && !text.empty() && is_digit(text.back()) && count_digits(rest) == 3;
      text += thousands ? "'" : found->second;
    } else if (rest.size() >= 3 && rest >= "\uFF01" && rest < "\uFF5F") {  // '!' to '~', full width
      text += static_cast<char>(' ' + (rest[1] & 1) * 64 + (rest[2] & 63));
      rest.remove_prefix(3);
    } else {
      text += rest[0];
      rest.remove_prefix(1);
    }
  }
  return text;
}

/// Whether a cell may start after this place, or end before it.
bool is_edge(std::string_view text, std::size_t place) {
  return place >= text.size() || "\r\n\t;|, "sv.find(text[place]) != npos;
}

}  // namespace

InputFile decoded(const InputFile& file, std::string encoding) {
  const std::string mark = encoding.empty() ? file.text(0, 4) : "";  // of the byte order
  if (mark.starts_with("\xff\xfe") || mark.starts_with("\xfe\xff")) encoding = "UTF-16";
  if (mark == "\xff\xfe\0\0"sv || mark == "\0\0\xfe\xff"sv) encoding = "UTF-32";
  if (encoding.empty()) return file;
  std::string bytes = file.text(0, file.size()), text(3 * bytes.size(), '\0');
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    reject("the encoding '{}' is unknown; `iconv --list` has the names for --encoding", encoding);
  }
  char *from = bytes.data(), *to = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) {
    reject("{} is not {} from byte {} on; save it again, or name another --encoding", file.name(),
           encoding, bytes.size() - unread);
  }
  text.resize(text.size() - room);
  return {file.name(), std::move(text)};
}

std::string_view LineReader::look_ahead(std::size_t count) {
  constexpr std::size_t block_bytes = 1 << 16;
  while (buffer_.size() - start_ < count && bytes_read_ < file_.size()) {
    const std::string block = file_.text(bytes_read_, block_bytes);
    if (block.find('\0') != npos) {
      reject(
          "{} holds zero bytes, so it is neither .npy, PNG nor whole text; save it as one of "
          "those. If it is UTF-16, pass --encoding UTF-16LE or UTF-16BE",
          file_.name());
    }
    buffer_.erase(0, std::exchange(start_, 0)).append(block);
    bytes_read_ += block.size();
  }
  return std::string_view(buffer_).substr(start_);
}

bool LineReader::read(Line& line, bool heed_quotes) {
  constexpr std::size_t longest_cell = 4096;  // so that a stray quote costs no search to the end
  line.number = ++lines_read_;
  std::string_view rest = std::string_view(buffer_).substr(start_);
  std::size_t length = 0;
  bool plain = true;
  while (true) {
    // Digits, letters and the like need no second look.
    while (length < rest.size() && static_cast<signed char>(rest[length]) > '"') ++length;
    if (rest.size() < length + longest_cell) rest = look_ahead(length + longest_cell);
    if (length == rest.size() || rest[length] == '\r' || rest[length] == '\n') break;
    plain &= rest[length] != '"' && !is_unusual(rest[length]);
    if (rest[length] == '"' && heed_quotes && rest[0] != '#' && is_edge(rest, length - 1)) {
      const std::size_t inside = closing_quote(rest.substr(length, longest_cell));
      if (is_edge(rest, length + inside + 1)) {
        lines_read_ += std::ranges::count(rest.substr(length, inside), '\n');
        length += inside;
      }
    }
    ++length;
  }
  line.text = rest.substr(0, length);
  start_ += std::min(length + (rest.substr(length).starts_with("\r\n") ? 2 : 1), rest.size());
  if (!plain && std::ranges::any_of(line.text, is_unusual))
    line.text = simplified_ = simplified(line.text);
  return !rest.empty();
}

std::size_t closing_quote(std::string_view cell) {
  const std::size_t opening = cell.find_first_not_of(' ');
  if (opening == npos || cell[opening] != '"') return 0;
  std::size_t quote = cell.find('"', opening + 1);
  while (quote != npos && cell.substr(quote).starts_with("\"\"")) quote = cell.find('"', quote + 2);
  return quote == npos ? 0 : quote;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 32;
  std::string shown(text.substr(0, longest));
  std::ranges::replace(shown, '\t', ' ');
  std::ranges::replace_if(
      shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > longest ? shown + "..." : shown;
}

}  // namespace triptych::cli
