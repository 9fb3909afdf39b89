// Turns the raw backtrace of a crashed worker into function names and line numbers.
#pragma once

#include <string>

namespace decodebench::workers {

/// Returns one indented line for each frame, innermost first. Each starts with a line break.
/// Without addr2line, or without symbols, a frame is shown as a library and an offset.
std::string readable_backtrace(const std::string& raw);

}  // namespace decodebench::workers
