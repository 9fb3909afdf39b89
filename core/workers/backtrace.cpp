#include "core/workers/backtrace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/text.hpp"
#include "core/system/process.hpp"

namespace decodebench::workers {
namespace {

/// Several, where functions were inlined.
std::vector<std::string> native_frames(const std::string& offset, const std::string& library,
                                       bool is_first) {
  const std::string raw = std::filesystem::path(library).filename().string() + "+" + offset;
  // For each frame it prints a function, and then a file and line.
  const std::vector<std::string> reply =
      split(system::run_and_capture({"addr2line", "-Cfi", "-e", library, offset}).out, '\n');
  std::vector<std::string> frames;
  for (std::size_t i = 0; i + 1 < reply.size(); i += 2) {
    // The functions of plugin.hpp only pass a call on.
    const bool is_glue = reply[i + 1].find("/decodebench/plugin.hpp:") != std::string::npos;
    if (is_glue && !(is_first && i == 0)) continue;
    const std::string place = reply[i + 1].substr(0, reply[i + 1].find(" (discriminator"));
    const bool has_line = !place.starts_with("??") && !place.ends_with(":?");
    frames.push_back(reply[i] == "??" ? raw
                                      : fmt::format("{} at {}", shortened(reply[i], 100),
                                                    has_line ? place : raw));
  }
  return reply.empty() ? std::vector{raw} : frames;
}

}  // namespace

std::string readable_backtrace(const std::string& left) {
  constexpr std::size_t most_of_a_kind = 12;
  std::vector<std::string> native;
  std::vector<std::string> python;
  for (const std::string& line : split(left, '\n')) {
    const std::size_t space = line.find(' ');
    if (line.starts_with("0x") && space != std::string::npos && native.size() < most_of_a_kind) {
      std::ranges::move(
          native_frames(line.substr(0, space), line.substr(space + 1), native.empty()),
          std::back_inserter(native));
    } else if (line.starts_with("  File ") && python.size() < most_of_a_kind &&
               line.find("/decodebench/_bridge.py") == std::string::npos &&
               line.find("/python/worker.py") == std::string::npos) {
      python.emplace_back(trim(line));
    }
  }
  std::string text;
  for (std::size_t i = 0; i < native.size(); ++i) text += fmt::format("\n  #{} {}", i, native[i]);
  for (const std::string& frame : python) text += "\n  " + frame;
  return text;
}

}  // namespace decodebench::workers
