#include "core/system/signals.hpp"

#include <array>
#include <csignal>

namespace decodebench::system {

std::string signal_name(int number) {
  // glibc has sigabbrev_np only from version 2.32.
  static constexpr std::array names{
      "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1", "SEGV",
      "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN", "TTOU",
      "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "POLL", "PWR",  "SYS"};
  static_assert(SIGHUP == 1 && SIGBUS == 7 && SIGSYS == names.size());
  return std::string("SIG") + (number >= 1 && number <= SIGSYS ? names.at(number - 1) : "RT");
}

}  // namespace decodebench::system
