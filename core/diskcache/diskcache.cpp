// A value is stored in a file that is named by the hash of its key, and ends in the hash of the
// value. A plain file has its hash beside it instead, in a file with the extension ".hash".
#include "diskcache/diskcache.hpp"

#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#define XXH_STATIC_LINKING_ONLY  // for a hash state on the stack
#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <vector>

namespace decodebench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t checksum_size = 32;

class Checksum {
 public:
  Checksum() { XXH3_128bits_reset(&state_); }
  Checksum& add(std::string_view bytes) {
    XXH3_128bits_update(&state_, bytes.data(), bytes.size());
    return *this;
  }
  [[nodiscard]] std::string digits() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(&state_);
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  }

 private:
  XXH3_state_t state_{};
};

std::string checksum_of_file(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  std::vector<char> chunk(1U << 20U);
  Checksum sum;
  while (in.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
    sum.add({chunk.data(), static_cast<std::size_t>(in.gcount())});
  return sum.digits();
}

bool is_checksum(const std::string& text) {
  return text.size() == checksum_size &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// Returns the last bytes of a file, where its checksum would be.
std::string trailer_of(const fs::path& path) {
  std::string end(checksum_size, '\0');
  std::ifstream(path, std::ios::binary)
      .seekg(-std::ssize(end), std::ios::end)
      .read(end.data(), std::ssize(end));
  return end;
}

fs::path hash_file_of(fs::path path) { return path.replace_extension(".hash"); }

/// Returns the file that holds an entry's checksum, and whose date is that of the entry's last use.
/// Returns nullopt for a file that the cache did not write.
std::optional<fs::path> checksum_holder(const fs::path& entry) {
  fs::path holder = is_checksum(entry.filename()) ? entry : hash_file_of(entry);
  if (entry.extension() == ".hash" || !is_checksum(trailer_of(holder))) return std::nullopt;
  return holder;
}

void mark_used(const fs::path& holder) {
  std::error_code ignored;
  fs::last_write_time(holder, fs::file_time_type::clock::now(), ignored);
}

/// Writes a temporary file beside `path`, for the caller to rename.
fs::path write_partial(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  fs::path partial = fmt::format("{}.{}.partial", path.c_str(), ::syscall(SYS_gettid));
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream out(partial, std::ios::binary);
  if (out) write(out);
  if (!out.flush()) {
    const std::string reason = std::generic_category().message(errno);
    fs::remove(partial, ignored);
    throw std::runtime_error(fmt::format(
        "cannot write {}: {}; set DECODEBENCH_CACHE to another folder", path.c_str(), reason));
  }
  return partial;
}

}  // namespace

std::optional<std::string> DiskCache::find(std::string_view key,
                                           std::optional<std::chrono::seconds> max_age) const {
  const fs::path path = folder_ / Checksum().add(key).digits();
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size < checksum_size ||
      (max_age && fs::last_write_time(path, error) < fs::file_time_type::clock::now() - *max_age))
    return std::nullopt;
  std::string value(size, '\0');
  std::ifstream(path, std::ios::binary).read(value.data(), std::ssize(value));
  const std::string checksum = value.substr(size - checksum_size);
  value.resize(size - checksum_size);
  if (Checksum().add(value).digits() != checksum) return std::nullopt;
  if (!max_age) mark_used(path);
  return value;
}

void DiskCache::store(std::string_view key, std::span<const std::string_view> pieces) try {
  const fs::path path = folder_ / Checksum().add(key).digits();
  const auto write = [&](std::ostream& out) {
    Checksum sum;
    for (const std::string_view piece : pieces) {
      out << piece;
      sum.add(piece);
    }
    out << sum.digits();
  };
  fs::rename(write_partial(path, write), path);
  make_room_for(path);
} catch (const std::runtime_error&) {
  return;
}

fs::path DiskCache::file(const std::string& name, const std::function<void(std::ostream&)>& write) {
  fs::path path = folder_ / name;
  const fs::path holder = hash_file_of(path);
  const std::string present = checksum_of_file(path);
  if (present == trailer_of(holder)) {
    mark_used(holder);
    return path;
  }
  const fs::path partial = write_partial(path, write);
  const std::string checksum = checksum_of_file(partial);
  // A sound file is not replaced, since another process may have just made it and be using it.
  if (checksum == checksum_of_file(path)) {
    fs::remove(partial);
  } else {
    fs::rename(partial, path);
  }
  fs::rename(write_partial(holder, [&](std::ostream& out) { out << checksum; }), holder);
  make_room_for(path);
  return path;
}

void DiskCache::make_room_for(const fs::path& added) {
  std::error_code gone;  // another process may remove any entry at any moment
  const auto size_on_disk = [&](const fs::path& path) -> std::uintmax_t {
    constexpr std::uintmax_t block = 4096;
    const std::uintmax_t size = fs::file_size(path, gone);
    return gone ? 0 : std::max(size, block);
  };
  std::uintmax_t total = size_on_disk(added);
  if (total <= free_bytes_) {
    free_bytes_ -= total;
    return;
  }
  std::multimap<fs::file_time_type, std::pair<fs::path, fs::path>, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, gone)) {
    if (entry.path() == added || !entry.is_regular_file(gone)) continue;
    if (const std::optional<fs::path> holder = checksum_holder(entry))
      newest_first.emplace(fs::last_write_time(*holder, gone), std::pair(entry.path(), *holder));
  }
  // Evicting to well under the capacity means that the folder is seldom listed.
  const std::uintmax_t goal = capacity_ - capacity_ / 8;
  for (const auto& [used, files] : newest_first) {
    total += size_on_disk(files.first);
    if (total <= goal) continue;
    fs::remove(files.first, gone);
    fs::remove(files.second, gone);
  }
  free_bytes_ = capacity_ - std::min(total, goal);
}

}  // namespace decodebench
