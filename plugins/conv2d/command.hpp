// The command lines of Composable Kernel's profiler and of MIOpen's driver, as conv2d's parameters.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace conv2d {

struct Command {
  std::map<std::string, std::int64_t> numbers;
  std::map<std::string, std::string> texts;
};

/// Whatever comes before the operation is ignored, such as a path or a log's prefix. Throws
/// plugin::Invalid, or plugin::Unsupported for a sound command that is no 2-D forward convolution
/// in one of our types.
Command parse_command(const std::string& line);

}  // namespace conv2d
