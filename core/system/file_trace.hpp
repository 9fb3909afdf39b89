// Records which files some programs use, whatever their language.
#pragma once

#include "core/base/stamps.hpp"
#include "core/system/launch.hpp"

namespace decodebench::system {

/// The files that traced programs used. The paths are canonical, and name regular files that exist.
struct FileUse {
  Paths read;     ///< opened to be read, or executed
  Paths touched;  ///< those that were read, and those only examined, as by stat
  /// Whether a program needed ptrace or setuid, as debuggers and sudo do. Both fail when traced.
  bool conflicts_with_tracer = false;

  /// Whether a touched file's contents affected the program. A Python source counts even if it was
  /// not read, because Python only examines it when the cached bytecode is up to date.
  [[nodiscard]] bool has_used(const std::string& path) const {
    return read.contains(path) || path.ends_with(".py");
  }
};

class FileTrace {
 public:
  /// Whether this machine allows tracing at all.
  static bool is_available();

  /// Returns the same launch, with its files recorded here.
  [[nodiscard]] Launch traced(Launch launch) const;
  [[nodiscard]] FileUse use() const;

 private:
  Descriptor log_ = memory_file();
};

}  // namespace decodebench::system
