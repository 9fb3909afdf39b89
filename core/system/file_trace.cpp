#include "core/system/file_trace.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/tracer/record.h"

namespace decodebench::system {

bool FileTrace::is_available() {
  static const bool works = run_and_capture(FileTrace().traced({{"true"}}).argv).exited_with(0);
  return works;
}

Launch FileTrace::traced(Launch launch) const {
  launch.argv.insert(launch.argv.begin(),
                     {tracer_program(), fmt::format("/proc/{}/fd/{}", ::getpid(), log_.get())});
  launch.env["LSAN_OPTIONS"] = "detect_leaks=0";  // LeakSanitizer needs ptrace
  return launch;
}

FileUse FileTrace::use() const {
  FileUse use;
  for (const std::string& record : split(read_memory_file(log_), '\0')) {
    const char kind = record.front();
    use.conflicts_with_tracer = use.conflicts_with_tracer || kind == trace_called_ptrace;
    const std::string named = record.substr(1);
    struct stat status{};
    // Paths under /proc, /sys and /dev may name other files in this process than in the traced one.
    if (named.starts_with("/proc/") || named.starts_with("/sys/") ||
        (named.starts_with("/dev/") && !named.starts_with("/dev/shm/")) ||
        ::stat(named.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
      continue;
    if (kind == trace_executed && (status.st_mode & S_ISUID) != 0) use.conflicts_with_tracer = true;
    std::error_code error;
    const std::string path = std::filesystem::canonical(named, error);
    if (error) continue;
    use.touched.insert(path);
    if (kind != trace_examined) use.read.insert(path);
  }
  return use;
}

}  // namespace decodebench::system
