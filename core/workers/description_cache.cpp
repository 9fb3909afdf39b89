#include "core/workers/description_cache.hpp"

#include <cstdlib>

#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "diskcache/diskcache.hpp"

namespace decodebench::workers {
namespace {

namespace fs = std::filesystem;

std::string hash_of_stamps(const Paths& files) {
  std::vector<std::string> parts;
  for (const auto& [path, stamp] : stamps_of(files)) parts.insert(parts.end(), {path, stamp});
  return hash_parts(parts);
}

/// Returns a hash of the library's stamp, and of all that decides which other libraries it loads.
std::string loader_state(const std::string& library) {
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

}  // namespace

LibraryInfo cached_description(const std::string& library,
                               const std::function<LibraryInfo()>& ask) {
  std::error_code ignored;
  if (is_python_file(library) ||
      !fs::equivalent(fs::path(library).parent_path(), bundled_plugin_folder(), ignored)) {
    return ask();
  }
  // A value is the worker's reply, followed by a hash of the state of the libraries that it loads.
  DiskCache cache(cache_folder() / "descriptions");
  const std::string key = loader_state(library);
  if (std::optional<std::string> value = cache.find(key)) {
    LibraryInfo info = std::get<LibraryInfo>(protocol::take_reply(*value).value());
    if (*value == hash_of_stamps(info.companions)) return info;
  }
  LibraryInfo info = ask();
  cache.store(key, protocol::encode(protocol::Reply(info)) + hash_of_stamps(info.companions));
  return info;
}

}  // namespace decodebench::workers
