#include "core/workers/description_cache.hpp"

#include <cstdlib>

#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/workers/fork_server.hpp"
#include "core/workers/worker.hpp"
#include "diskcache/diskcache.hpp"

namespace decodebench::workers {
namespace {

namespace fs = std::filesystem;

std::string hash_of_stamps(const Paths& files) {
  std::vector<std::string> parts;
  for (const auto& [path, stamp] : stamps_of(files)) parts.insert(parts.end(), {path, stamp});
  return hash_parts(parts);
}

/// Returns a hash that changes when a file is added to one of these folders, or removed.
std::string hash_of_folders(const std::vector<std::string>& folders) {
  std::vector<std::string> parts;
  for (const std::string& folder : folders) {
    std::error_code absent;
    parts.push_back(folder +
                    std::to_string(fs::last_write_time(folder, absent).time_since_epoch().count()));
  }
  return hash_parts(parts);
}

/// Returns a hash of the library's stamp, and of all that decides which other libraries it loads.
std::string loader_state(const std::string& library) {
  std::vector<std::string> parts{hash_of_stamps({library, worker_program(), "/etc/ld.so.cache"})};
  for (const char* name : {"LD_PRELOAD", "LD_LIBRARY_PATH"}) {
    const char* value = std::getenv(name);
    parts.push_back(hash_of_folders(split(value != nullptr ? value : "", ':')));
  }
  return hash_parts(parts);
}

/// Returns a hash of all that decides which packages the interpreter imports. The interpreter
/// itself is asked, since its name may stand for a script that chooses among several.
std::optional<std::string> python_state(const campaign::Interpreter& interpreter) {
  const system::ProcessResult asked =
      system::run_and_capture({worker_command(interpreter.program).front(), "-c",
                               R"(import sys; print(sys.executable, *sys.path, sep="\n"))"},
                              interpreter.env);
  if (!asked.exited_with(0)) return std::nullopt;
  std::vector<std::string> parts{hash_of_folders(split(asked.out, '\n'))};
  for (const auto& [name, value] : interpreter.env) parts.insert(parts.end(), {name, value});
  return hash_parts(parts);
}

LibraryInfo timed(const std::function<LibraryInfo()>& ask) {
  const Seconds began = steady_now();
  LibraryInfo info = ask();
  info.start_up = steady_now() - began;
  return info;
}

}  // namespace

bool is_shipped(const std::string& library) {
  std::error_code ignored;
  return fs::equivalent(fs::path(library).parent_path(), bundled_plugin_folder(), ignored);
}

LibraryInfo DescriptionCache::describe(const std::string& library,
                                       const campaign::Interpreter& interpreter,
                                       const std::function<LibraryInfo()>& ask) {
  if (!is_shipped(library)) return timed(ask);
  std::string key = loader_state(library);
  if (is_python_file(library)) {
    const std::pair python(interpreter.program, interpreter.env);
    if (!python_states_.contains(python)) python_states_[python] = python_state(interpreter);
    const std::optional<std::string>& state = python_states_.at(python);
    if (!state) return timed(ask);
    // A forked worker does not list the files that were imported before the fork.
    key += name_ + *state + (forks_python_workers() ? "forked" : "");
  }
  // A value is the worker's reply, a hash of the state of the files that it loads, and its start-up
  // time in seconds.
  DiskCache cache(cache_folder() / "descriptions");
  if (std::optional<std::string> value = cache.find(key)) {
    LibraryInfo info = std::get<LibraryInfo>(protocol::take_reply(*value).value());
    if (const std::string state = hash_of_stamps(info.companions); value->starts_with(state)) {
      info.start_up = Seconds(parse_real(value->substr(state.size())).value_or(0));
      return info;
    }
  }
  LibraryInfo info = timed(ask);
  cache.store(key, protocol::encode(protocol::Reply(info)) + hash_of_stamps(info.companions) +
                       std::to_string(info.start_up.count()));
  return info;
}

}  // namespace decodebench::workers
