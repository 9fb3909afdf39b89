// Small helpers for the text that people read and write.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace decodebench {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// Splits at each separator, and leaves out empty parts.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// Returns `text` with every occurrence of `part` replaced. `part` must not be empty.
std::string replaced(std::string text, std::string_view part, std::string_view with);

/// Returns whether the whole name matches the shell pattern, or equals it. Case is ignored.
bool matches_glob(const std::string& name, const std::string& pattern);
/// Returns whether matches_glob holds, or the name contains the pattern as plain text.
bool matches_loosely(const std::string& name, const std::string& pattern);

/// Formats a count with its noun, such as "1 case" or "3 cases".
std::string count_of(std::size_t count, std::string_view noun);

/// Formats sorted numbers as ranges, such as "1-3, 7".
std::string as_ranges(std::span<const std::int64_t> numbers);

/// Suggests a fix for an unknown name: "did you mean 'tile_size'?", or else a list of the choices.
std::string suggest(std::string_view unknown, std::span<const std::string> choices);

/// Replaces each byte that is not part of a valid UTF-8 character by a question mark.
std::string valid_utf8(std::string text);
/// Escapes control characters, bidirectional controls and invalid UTF-8, so that a terminal or a
/// page shows the text and does not interpret it.
std::string printable(std::string_view text);
/// Escapes as printable() does, but keeps line breaks.
std::string printable_lines(std::string_view text);
/// Returns how many columns printable text takes in a terminal.
std::size_t display_width(std::string_view text);

/// Makes the text printable, and fits it in `width` columns by replacing its middle by an ellipsis.
std::string shortened(std::string_view text, std::size_t width);

/// Makes the text printable, and wraps it between words at 100 columns. Every line ends in a line
/// break, and lines after the first are indented by two more spaces.
std::string wrap(std::string_view text, std::size_t indent = 0);

/// Quotes the text as one word for a POSIX shell, unless it needs no quotes.
std::string shell_quote(std::string_view text);

/// Splits a line into words, and removes quotes and backslashes as a POSIX shell does, but expands
/// nothing. Returns nullopt if a quote is not closed.
std::optional<std::vector<std::string>> shell_split(std::string_view line);

/// Returns the `name` of each item.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

/// Returns the first item with this `name`, or null.
template <class Items>
auto* find_named(Items& items, std::string_view name) {
  for (auto& item : items) {
    if (item.name == name) return &item;
  }
  return static_cast<decltype(std::data(items))>(nullptr);
}

}  // namespace decodebench
