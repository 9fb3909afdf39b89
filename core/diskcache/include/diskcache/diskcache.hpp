// The cache on disk that the host and the shipped plugins share. An entry appears atomically and
// carries a checksum, so several processes may use one folder at once, and damage is only a miss.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace decodebench {

class DiskCache {
 public:
  /// A capacity for caches whose entries are a few kilobytes each.
  static constexpr std::uintmax_t small_capacity = 64U << 20U;

  /// When the folder's entries exceed `capacity` bytes, the least recently used are removed. Files
  /// that the cache did not write are never removed.
  explicit DiskCache(std::filesystem::path folder, std::uintmax_t capacity = small_capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  /// Returns the value stored under `key`, or nullopt if it is absent, damaged, or was stored more
  /// than `max_age` ago. A key may be any text.
  [[nodiscard]] std::optional<std::string> find(
      std::string_view key, std::optional<std::chrono::seconds> max_age = std::nullopt) const;

  /// Stores a value, whole or as pieces to be joined. A full or read-only disk is not an error,
  /// since it only costs a miss.
  void store(std::string_view key, std::string_view value) { store(key, std::span(&value, 1)); }
  void store(std::string_view key, std::span<const std::string_view> pieces);

  /// Returns the path of a plain file of this name, for data that is opened by path. Calls `write`
  /// to make it if it is absent or damaged. Throws std::runtime_error if it cannot be written.
  std::filesystem::path file(const std::string& name,
                             const std::function<void(std::ostream&)>& write);

 private:
  void make_room_for(const std::filesystem::path& added);

  std::filesystem::path folder_;
  std::uintmax_t capacity_;
  std::uintmax_t free_bytes_ = 0;  // known to be free, so the folder need not be listed
};

}  // namespace decodebench
