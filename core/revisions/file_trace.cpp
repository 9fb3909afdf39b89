#include "core/revisions/file_trace.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "core/base/error.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/tracer/record.h"

namespace decodebench::revisions {

runner::Launch FileTrace::watching(runner::Launch launch) const {
  launch.words.insert(launch.words.begin(),
                      {tracer_program(), fmt::format("/proc/{}/fd/{}", ::getpid(), log_.get())});
  launch.env["LSAN_OPTIONS"] = "detect_leaks=0";  // its search uses ptrace
  return launch;
}

FileUse FileTrace::use() const {
  FileUse use;
  for (const std::string& record : split(runner::contents_of(log_), '\0')) {
    const char kind = record.front();
    if (kind == trace_refused) {
      throw InputError(
          "--revisions watches which files each revision uses, and ptrace is not allowed here. If "
          "you are "
          "sure that each uses only its own, add --no-watch");
    }
    use.was_hindered = use.was_hindered || kind == trace_traced;
    const std::string named = record.substr(1);
    struct stat status{};
    // The kernel's own files mean something else to us than to the program.
    if (named.starts_with("/proc/") || named.starts_with("/sys/") ||
        (named.starts_with("/dev/") && !named.starts_with("/dev/shm/")) ||
        ::stat(named.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
      continue;
    if (kind == trace_executed && (status.st_mode & S_ISUID) != 0) use.was_hindered = true;
    std::error_code error;
    const std::string path = std::filesystem::canonical(named, error);
    if (error) continue;
    use.touched.insert(path);
    if (kind != trace_examined) use.read.insert(path);
  }
  return use;
}

}  // namespace decodebench::revisions
