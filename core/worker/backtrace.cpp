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

/// The signal handler. It must not allocate, since the heap may be what is broken.
void write_backtrace(int signal) {
  std::array<void*, 48> frames{};
  const int count = ::backtrace(frames.data(), frames.size());
  // frames[1] is the signal trampoline, and the crash is below its last occurrence. There are two
  // when Python's handler has run before this one.
  int first = 0;
  for (int i = 1; i < count; ++i) first = frames[i] == frames[1] ? i + 1 : first;
  const link_map* const worker_binary = library_at(&trace_file);
  for (int i = first; i < count; ++i) {
    const link_map* const library = library_at(frames[i]);
    if (library == worker_binary) break;
    if (library == nullptr || *library->l_name == '\0') continue;
    // A return address belongs to the line after the call.
    const auto offset =
        reinterpret_cast<std::uintptr_t>(frames[i]) - library->l_addr - (i > first ? 1 : 0);
    std::array<char, 1024> line{};
    const char* const end =
        fmt::format_to_n(line.data(), line.size(), "{:#x} {}\n", offset, library->l_name).out;
    if (::write(trace_file, line.data(), end - line.data()) < 0) break;
  }
  std::raise(signal);
}

}  // namespace

void install_crash_handler(int descriptor) {
  trace_file = descriptor;
  std::array<void*, 1> frame{};
  ::backtrace(frame.data(), 1);  // the first call loads a library, which a handler must not do
  // The handler gets its own stack, since the crash may be a stack overflow.
  static std::array<char, 1 << 16> handler_stack;
  const stack_t stack{
      .ss_sp = handler_stack.data(), .ss_flags = 0, .ss_size = handler_stack.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = write_backtrace;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND | SA_NODEFER);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) {
    struct sigaction previous{};
    ::sigaction(signal, nullptr, &previous);
    if (previous.sa_handler == SIG_DFL) ::sigaction(signal, &action, nullptr);
  }
}

}  // namespace decodebench::worker
