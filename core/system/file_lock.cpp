#include "core/system/file_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/locations.hpp"

namespace decodebench::system {
namespace {

[[noreturn]] void refuse(const std::filesystem::path& path) {
  const std::string reason = errno_message();
  throw MachineError(fmt::format("cannot lock {}: {}; set DECODEBENCH_LOCKS to another folder",
                                 path.c_str(), reason));
}

Descriptor open_for_everyone(const std::filesystem::path& path) {
  constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
  // Use O_EXCL, since in a folder like /tmp the kernel refuses O_CREAT on another user's file.
  Descriptor file(::open(path.c_str(), flags | O_CREAT | O_EXCL, 0666));
  if (file) {
    ::fchmod(file.get(), 0666);
  } else if (errno == EEXIST) {
    file = Descriptor(::open(path.c_str(), flags));
  }
  if (!file) refuse(path);
  return file;
}

}  // namespace

Descriptor take_lock(std::string name, const std::function<void(int holder)>& on_wait) {
  std::ranges::replace(name, '/', '_');
  const std::filesystem::path path = lock_folder() / fmt::format("decodebench-{}.lock", name);
  Descriptor file = open_for_everyone(path);
  // Unlike flock, a record lock is not inherited by children, and can say who holds it.
  const struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  for (bool told = false; ::fcntl(file.get(), F_SETLK, &whole) != 0;) {
    if (errno != EAGAIN && errno != EACCES) refuse(path);
    struct flock holder = whole;
    if (!told && ::fcntl(file.get(), F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK) {
      on_wait(std::max(holder.l_pid, 0));
      told = true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    check_interrupt();
  }
  return file;
}

}  // namespace decodebench::system
