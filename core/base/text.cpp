#include "core/base/text.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/utf.hpp>
#include <cctype>
#include <numeric>
#include <optional>
#include <ranges>

namespace decodebench {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// Returns the first character's length and code point. An invalid byte has length 1, and no code.
std::pair<std::size_t, std::optional<char32_t>> first_character(std::string_view text) {
  namespace utf = boost::locale::utf;
  const auto* end = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(end, text.end());
  if (code == utf::illegal || code == utf::incomplete) return {1, std::nullopt};
  return {end - text.begin(), code};
}

/// Returns false for control characters, line separators, bidi controls and what XML forbids.
bool is_printable(char32_t code) {
  const auto within = [&](char32_t low, char32_t high) { return code >= low && code <= high; };
  return code >= 0x20 && !within(0x7f, 0x9f) && !within(0x2028, 0x202e) &&
         !within(0x2066, 0x2069) && !within(0xfffe, 0xffff);
}

std::string escape(std::string_view text, bool keep_line_breaks) {
  std::string shown;
  while (!text.empty()) {
    const auto [length, code] = first_character(text);
    const bool plain = code && (is_printable(*code) || (keep_line_breaks && *code == '\n'));
    for (const char byte : text.substr(0, length))
      shown +=
          plain ? std::string(1, byte) : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    text.remove_prefix(length);
  }
  return shown;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, separator)) {
    if (!part.empty()) parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string replaced(std::string text, std::string_view part, std::string_view with) {
  boost::replace_all(text, part, with);
  return text;
}

bool matches_glob(const std::string& name, const std::string& pattern) {
  return lower_case(name) == lower_case(pattern) ||
         ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

bool matches_loosely(const std::string& name, const std::string& pattern) {
  return lower_case(name).find(lower_case(pattern)) != std::string::npos ||
         matches_glob(name, pattern);
}

std::string as_ranges(std::span<const std::int64_t> numbers) {
  std::vector<std::string> parts;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    parts.push_back(std::to_string(numbers[first]) +
                    (last > first ? "-" + std::to_string(numbers[last]) : ""));
  }
  return join(parts, ", ");
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string suggest(std::string_view unknown, std::span<const std::string> choices) {
  if (choices.empty()) return "there are none to choose from";
  const std::string lower = lower_case(unknown);
  const auto distance = [&](const std::string& choice) {
    return edit_distance(lower, lower_case(choice));
  };
  const std::string& nearest = *std::ranges::min_element(choices, {}, distance);
  if (distance(nearest) <= (unknown.size() + 2) / 4 + (unknown.size() >= 5 ? 1 : 0)) {
    return fmt::format("did you mean '{}'?", nearest);
  }
  return "choose from " + join(choices, ", ");
}

// Boost's own converters would also swallow the byte after a bad one, such as a closing quote.
std::string valid_utf8(std::string text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto [length, code] = first_character(std::string_view(text).substr(at));
    if (!code) text[at] = '?';
    at += length;
  }
  return text;
}

std::string printable(std::string_view text) { return escape(text, false); }

std::string printable_lines(std::string_view text) { return escape(text, true); }

std::size_t display_width(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text.size();
  // fmt pads by display width, so the padding that it adds reveals the width.
  const std::size_t field = 2 * text.size() + 1;
  return field - (fmt::formatted_size("{:<{}}", text, field) - text.size());
}

std::string shortened(std::string_view text, std::size_t width) {
  std::string whole = printable(text);
  if (display_width(whole) <= width) return whole;
  const auto inside_character = [&](std::size_t at) { return (whole[at] & 0xc0) == 0x80; };
  std::size_t head = std::min(whole.size() / 2, 2 * width);
  std::size_t tail = whole.size() - head;
  while (true) {
    while (inside_character(head)) --head;
    while (tail < whole.size() && inside_character(tail)) ++tail;
    std::string cut = whole.substr(0, head) + "…" + whole.substr(tail);
    if (display_width(cut) <= width || head == 0) return cut;
    if (head > whole.size() - tail) {
      --head;
    } else {
      ++tail;
    }
  }
}

std::string wrap(std::string_view text, std::size_t indent) {
  constexpr std::size_t width = 100;
  std::string lines;
  std::string line;
  std::size_t margin = indent;
  for (const std::string& word : split(printable(text), ' ')) {
    if (!line.empty() && margin + display_width(line) + 1 + display_width(word) > width) {
      lines += std::string(margin, ' ') + line + "\n";
      line.clear();
      margin = indent + 2;
    }
    line += (line.empty() ? "" : " ") + word;
  }
  return lines + std::string(line.empty() ? 0 : margin, ' ') + line + "\n";
}

std::optional<std::vector<std::string>> shell_split(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    const bool separates = quote == 0 && trim(line.substr(i, 1)).empty();
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (separates) continue;
    const bool escapes =
        letter == '\\' && i + 1 < line.size() &&
        (quote == 0 || (quote == '"' && line.find_first_of("\"\\$`", i + 1) == i + 1));
    if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += escapes ? line[++i] : letter;
    }
  }
  return quote == 0 ? std::optional(words) : std::nullopt;
}

std::string shell_quote(std::string_view text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=:,./@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  return "'" + replaced(std::string(text), "'", R"('\'')") + "'";
}

}  // namespace decodebench
