#include "core/base/descriptor.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include <array>
#include <cstdlib>

namespace decodebench {

void close_descriptors_from(int first) {
  const Descriptor folder(::open("/proc/self/fd", O_RDONLY | O_DIRECTORY));
  alignas(dirent64) std::array<char, 4096> entries;
  while (true) {
    const long size = ::syscall(SYS_getdents64, folder.get(), entries.data(), entries.size());
    if (size <= 0) return;
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + offset);
      const auto number = static_cast<int>(std::strtol(entry->d_name, nullptr, 10));
      if (entry->d_name[0] != '.' && number >= first && number != folder.get()) ::close(number);
      offset += entry->d_reclen;
    }
  }
}

}  // namespace decodebench
