// Turns what a crashed worker left into functions and lines.
#pragma once

#include <string>

namespace decodebench::workers {

/// A line for each frame, innermost first, each starting with a line break and a space. Without
/// addr2line, or without symbols, a frame is a library and an offset.
std::string readable_backtrace(const std::string& left);

}  // namespace decodebench::workers
