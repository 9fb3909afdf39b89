#include "core/worker/backtrace.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace decodebench::worker {
namespace {

int trace_file = -1;

const link_map* library_at(const void* address) {
  Dl_info ignored{};
  void* library = nullptr;
  ::dladdr1(address, &ignored, &library, RTLD_DL_LINKMAP);
  return static_cast<const link_map*>(library);
}

/// It must not allocate, since the heap may be what is broken.
void write_frames(int number) {
  std::array<void*, 48> frames{};
  const int count = ::backtrace(frames.data(), frames.size());
  // The crash lies under the last return from a handler. Python's own runs before this one.
  int first = 0;
  for (int i = 1; i < count; ++i) first = frames[i] == frames[1] ? i + 1 : first;
  const link_map* const ours = library_at(&trace_file);
  for (int i = first; i < count; ++i) {
    const link_map* const library = library_at(frames[i]);
    if (library == ours) break;
    if (library == nullptr || *library->l_name == '\0') continue;
    // A return address belongs to the line after the call.
    const auto offset =
        reinterpret_cast<std::uintptr_t>(frames[i]) - library->l_addr - (i > first ? 1 : 0);
    std::array<char, 1024> line{};
    const char* const end =
        fmt::format_to_n(line.data(), line.size(), "{:#x} {}\n", offset, library->l_name).out;
    if (::write(trace_file, line.data(), end - line.data()) < 0) break;
  }
  std::raise(number);
}

}  // namespace

void install_crash_handler(int descriptor) {
  trace_file = descriptor;
  std::array<void*, 1> frame{};
  ::backtrace(frame.data(), 1);  // its first call loads a library
  // A stack of its own, since the crash may be that the usual one is full.
  static std::array<char, 1 << 16> memory;
  const stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = write_frames;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND | SA_NODEFER);
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) {
    struct sigaction before{};
    ::sigaction(number, nullptr, &before);
    if (before.sa_handler == SIG_DFL) ::sigaction(number, &action, nullptr);
  }
}

}  // namespace decodebench::worker
