// Checks the machine for conditions that may spoil timings.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "core/protocol/descriptions.hpp"

namespace decodebench::system {

/// The result of one check.
struct Condition {
  std::string name;
  std::string state;
  std::string advice;  ///< empty if all is well
};

/// The checks read proc/ and sys/ under `root`, which tests set to a folder of their own.
Condition check_governor(const std::filesystem::path& root);
/// Counts the busy cores while `pause` runs.
Condition check_load(const std::filesystem::path& root, const std::function<void()>& pause);
Condition check_quota(const std::filesystem::path& root, std::int64_t cores);

Condition check_builds(std::span<const LibraryInfo> libraries);

}  // namespace decodebench::system
