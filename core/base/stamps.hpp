// Tells whether files have been written to or replaced, without reading them.
#pragma once

#include <chrono>
#include <optional>

#include "core/base/value.hpp"

namespace decodebench {

using Paths = std::set<std::string>;
/// By path: the file's size, inode and times; for a folder, those of its files.
using Stamps = Texts;

Stamps stamps_of(const Paths& paths);
/// The same files, as they are now.
Stamps refreshed_stamps(const Stamps& stamps);
std::optional<std::string> first_changed_file(const Stamps& stamps);
bool changed_since(const std::string& path, std::chrono::system_clock::time_point moment);

}  // namespace decodebench
