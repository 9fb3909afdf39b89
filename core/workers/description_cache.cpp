#include "core/workers/description_cache.hpp"

#include <cstdlib>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"

namespace decodebench::workers {
namespace {

namespace fs = std::filesystem;

std::string hash_of_stamps(const Paths& files) {
  std::vector<std::string> parts;
  for (const auto& [path, stamp] : stamps_of(files)) parts.insert(parts.end(), {path, stamp});
  return hash_parts(parts);
}

std::string state_of_loading(const std::string& library) {
  std::vector<std::string> parts{hash_of_stamps({library, worker_program(), "/etc/ld.so.cache"})};
  for (const char* name : {"LD_PRELOAD", "LD_LIBRARY_PATH"}) {
    const char* value = std::getenv(name);
    for (const std::string& place : split(value != nullptr ? value : "", ':')) {
      std::error_code absent;
      parts.push_back(
          place + std::to_string(fs::last_write_time(place, absent).time_since_epoch().count()));
    }
  }
  return hash_parts(parts);
}

// A file is the worker's reply, and then the state of all that it depends on.

std::optional<LibraryInfo> read_description(const fs::path& file, const std::string& loading) try {
  std::string rest = read_file(file);
  LibraryInfo info = std::get<LibraryInfo>(protocol::take_reply(rest).value());
  if (rest != loading + hash_of_stamps(info.companions)) return std::nullopt;
  return info;
} catch (const std::exception&) {
  return std::nullopt;
}

void keep_description(const fs::path& file, const std::string& loading,
                      const LibraryInfo& info) try {
  fs::create_directories(file.parent_path());
  write_file(file,
             protocol::encode(protocol::Reply(info)) + loading + hash_of_stamps(info.companions));
} catch (const std::runtime_error&) {
  return;  // a full or read-only disk: it is asked again next time
}

}  // namespace

LibraryInfo cached_description(const std::string& library,
                               const std::function<LibraryInfo()>& ask) {
  std::error_code ignored;
  if (is_python_file(library) ||
      !fs::equivalent(fs::path(library).parent_path(), bundled_plugin_folder(), ignored)) {
    return ask();
  }
  const fs::path file = cache_folder() / "descriptions" / hash_parts({library});
  const std::string loading = state_of_loading(library);
  if (std::optional<LibraryInfo> kept = read_description(file, loading)) return *kept;
  LibraryInfo info = ask();
  keep_description(file, loading, info);
  return info;
}

}  // namespace decodebench::workers
