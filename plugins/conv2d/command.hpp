// Parses the command lines of Composable Kernel's profiler and of MIOpen's driver for conv2d.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace conv2d {

/// The conv2d parameters that a command line sets, by name.
struct Command {
  std::map<std::string, std::int64_t> numbers;
  std::map<std::string, std::string> texts;
};

/// Ignores whatever precedes the operation, such as a path or a log's prefix. Throws
/// plugin::Invalid for a malformed command, and plugin::Unsupported for a valid one that is not a
/// 2-D forward convolution in a supported type.
Command parse_command(const std::string& line);

}  // namespace conv2d
