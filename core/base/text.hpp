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
/// The parts between separators, without the empty ones.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// With every `part`, which is not empty, replaced.
std::string replaced(std::string text, std::string_view part, std::string_view with);

/// Whether the whole name fits the shell pattern, or is it. Case is ignored.
bool matches_glob(const std::string& name, const std::string& pattern);
/// The same, or the name holds the pattern as text.
bool matches_loosely(const std::string& name, const std::string& pattern);

/// "1 case", "3 cases".
std::string count_of(std::size_t count, std::string_view noun);

/// "1-3, 7", from numbers in order.
std::string as_ranges(std::span<const std::int64_t> numbers);

/// The remedy for an unknown name: "did you mean 'tile_size'?", or else a list of the choices.
std::string suggest(std::string_view unknown, std::span<const std::string> choices);

/// With a question mark for each byte that is no part of a character.
std::string valid_utf8(std::string text);
/// Escapes control characters, changes of direction and bad UTF-8, so that a terminal or a page
/// shows the text and obeys none of it.
std::string printable(std::string_view text);
/// The same, but line breaks stay.
std::string printable_lines(std::string_view text);
/// The columns that printable text takes in a terminal.
std::size_t display_width(std::string_view text);

/// Printable, and at most `width` columns wide: the middle gives way to an ellipsis.
std::string shortened(std::string_view text, std::size_t width);

/// Printable lines of at most 100 columns where the words allow, each ending in a line break.
std::string wrap(std::string_view text, std::size_t indent = 0);

/// One word for a POSIX shell, quoted only where it must be.
std::string shell_quote(std::string_view text);

/// The words of a line, with their quotes and backslashes undone as by a POSIX shell, and nothing
/// expanded. None if a quote is not closed.
std::optional<std::vector<std::string>> shell_split(std::string_view line);

/// The `name` of each item.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

/// The first item with this `name`, or null.
template <class Items>
auto* find_named(Items& items, std::string_view name) {
  for (auto& item : items) {
    if (item.name == name) return &item;
  }
  return static_cast<decltype(std::data(items))>(nullptr);
}

}  // namespace decodebench
