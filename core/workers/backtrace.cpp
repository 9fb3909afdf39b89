#include "core/workers/backtrace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/text.hpp"
#include "core/system/process.hpp"

namespace decodebench::workers {
namespace {

/// Returns the frames at one address. There are several if functions were inlined.
std::vector<std::string> native_frames(const std::string& offset, const std::string& library,
                                       bool is_first) {
  const std::string raw = std::filesystem::path(library).filename().string() + "+" + offset;
  // For each frame, addr2line prints a function, and then a file and line.
  const std::vector<std::string> lines =
      split(system::run_and_capture({"addr2line", "-Cfi", "-e", library, offset}).out, '\n');
  std::vector<std::string> frames;
  for (std::size_t i = 0; i + 1 < lines.size(); i += 2) {
    // The functions of plugin.hpp only pass a call on.
    const bool is_glue = lines[i + 1].find("/decodebench/plugin.hpp:") != std::string::npos;
    if (is_glue && !(is_first && i == 0)) continue;
    const std::string place = lines[i + 1].substr(0, lines[i + 1].find(" (discriminator"));
    const bool has_line = !place.starts_with("??") && !place.ends_with(":?");
    frames.push_back(lines[i] == "??" ? raw
                                      : fmt::format("{} at {}", shortened(lines[i], 100),
                                                    has_line ? place : raw));
  }
  return lines.empty() ? std::vector{raw} : frames;
}

}  // namespace

std::string readable_backtrace(const std::string& raw) {
  constexpr std::size_t max_frames = 12;
  std::vector<std::string> native;
  std::vector<std::string> python;
  for (const std::string& line : split(raw, '\n')) {
    const std::size_t space = line.find(' ');
    if (line.starts_with("0x") && space != std::string::npos && native.size() < max_frames) {
      std::ranges::move(
          native_frames(line.substr(0, space), line.substr(space + 1), native.empty()),
          std::back_inserter(native));
    } else if (line.starts_with("  File ") && python.size() < max_frames &&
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
