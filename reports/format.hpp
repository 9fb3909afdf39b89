// The output formats that --format can name.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace decodebench::reports {

/// The order matters: a command offers every format up to the last one that it supports.
enum class Format : std::uint8_t { text, json, markdown, csv, html, svg, png, ninodes_json, trace };
inline constexpr std::array<std::string_view, 9> format_names{
    "text", "json", "markdown", "csv", "html", "svg", "png", "ninodes-json", "trace"};
inline std::string_view name_of(Format format) {
  return format_names.at(static_cast<std::size_t>(format));
}

}  // namespace decodebench::reports
