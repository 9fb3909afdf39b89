// A file with a path, that never touches a disk.
#pragma once

#include <sys/mman.h>

#include <fstream>
#include <string>

#include "core/base/descriptor.hpp"

namespace decodebench::fuzz {

class MemoryFile {
 public:
  explicit MemoryFile(const std::string& contents) { std::ofstream(path()) << contents; }
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

 private:
  Descriptor file_{::memfd_create("fuzz", 0)};
};

}  // namespace decodebench::fuzz
