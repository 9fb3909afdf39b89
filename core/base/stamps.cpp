#include "core/base/stamps.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>

#include "core/base/hash.hpp"

namespace decodebench {
namespace {

namespace fs = std::filesystem;

std::chrono::nanoseconds since_epoch(timespec time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// The stamp includes the status-change time, because `cp -p` and `touch` cannot set that back.
std::string stamp_of_file(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  return fmt::format("{} {} {} {}", status.st_size, status.st_ino,
                     since_epoch(status.st_mtim).count(), since_epoch(status.st_ctim).count());
}

std::string stamp_of(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return stamp_of_file(path);
  constexpr std::size_t max_files = 10000;
  std::vector<std::string> parts;
  for (fs::recursive_directory_iterator file(path, error);
       !error && file != end(file) && parts.size() < max_files; file.increment(error)) {
    parts.push_back(file->path().string() + stamp_of_file(*file));
  }
  return hash_parts(parts);
}

}  // namespace

Stamps stamps_of(const Paths& paths) {
  Stamps stamps;
  for (const std::string& path : paths) stamps[path] = stamp_of(path);
  return stamps;
}

Stamps refreshed_stamps(const Stamps& stamps) {
  Stamps now = stamps;
  for (auto& [path, stamp] : now) stamp = stamp_of(path);
  return now;
}

std::optional<std::string> first_changed_file(const Stamps& stamps) {
  for (const auto& [path, stamp] : stamps) {
    if (stamp_of(path) != stamp) return path;
  }
  return std::nullopt;
}

bool changed_since(const std::string& path, std::chrono::system_clock::time_point moment) {
  constexpr std::chrono::milliseconds kernel_tick(10);
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 &&
         since_epoch(status.st_ctim) + kernel_tick >= moment.time_since_epoch();
}

}  // namespace decodebench
