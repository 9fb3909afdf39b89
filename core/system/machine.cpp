#include "core/system/machine.hpp"

#include <re2/re2.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <fstream>

#include "core/base/environment.hpp"
#include "core/base/text.hpp"
#include "core/campaign/secrets.hpp"

namespace decodebench::system {
namespace {

/// Returns what follows `separator` on the first line that starts with `key`.
std::string field_of(const char* file, std::string_view key, char separator) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    std::erase(line, '"');
    return std::string(trim(std::string_view(line).substr(line.find(separator) + 1)));
  }
  return "";
}

}  // namespace

Machine this_machine() {
  utsname names{};
  ::uname(&names);
  cpu_set_t allowed{};
  const bool known = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const std::string cpu = field_of("/proc/cpuinfo", "model name", ':');
  return {.host = names.nodename,
          .cpu = cpu.empty() ? names.machine : cpu,
          .cores = known ? CPU_COUNT(&allowed) : ::sysconf(_SC_NPROCESSORS_ONLN),
          .memory_bytes = ::sysconf(_SC_PHYS_PAGES) * ::getpagesize(),
          .system = field_of("/etc/os-release", "PRETTY_NAME", '=') + ", " + names.sysname + " " +
                    names.release};
}

Texts inherited_settings(const Texts& own) {
  // Paths, credentials and the devices that a scheduler assigns do not affect speed.
  static const RE2 irrelevant(
      "_VISIBLE_DEVICES|(_HOME|_PATH|_DIR|_ROOT|_VERSION)$|KEY|TOKEN|SECRET|PASSWORD");
  Texts settings = environment();
  std::erase_if(settings, [&](const auto& entry) {
    return own.contains(entry.first) || !campaign::is_library_setting(entry.first) ||
           RE2::PartialMatch(entry.first, irrelevant);
  });
  return campaign::hide_variables(settings);
}

std::string new_uuid() { return to_string(boost::uuids::random_generator()()); }

}  // namespace decodebench::system
