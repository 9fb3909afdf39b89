// Tells whether files have been written to or replaced, without reading them.
#pragma once

#include <chrono>
#include <optional>

#include "core/base/value.hpp"

namespace decodebench {

using Paths = std::set<std::string>;
/// Maps each path to a stamp of its size, inode and times. A folder's stamp covers all its files.
using Stamps = Texts;

Stamps stamps_of(const Paths& paths);
/// Returns the current stamps of the same paths.
Stamps refreshed_stamps(const Stamps& stamps);
std::optional<std::string> first_changed_file(const Stamps& stamps);
/// Returns whether the file may have changed since `moment`, allowing for one kernel clock tick.
bool changed_since(const std::string& path, std::chrono::system_clock::time_point moment);

}  // namespace decodebench
