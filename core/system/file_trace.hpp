// Records which files some programs use, whatever their language.
#pragma once

#include "core/base/stamps.hpp"
#include "core/system/launch.hpp"

namespace decodebench::system {

/// Paths are canonical, and name plain files that exist.
struct FileUse {
  Paths read;     ///< opened to be read, or executed
  Paths touched;  ///< those, and the ones that were only looked at
  /// Whether a program needed what a tracer takes away, as sudo and debuggers do.
  bool conflicts_with_tracer = false;

  /// Whether a touched file's contents counted. Python only looks at a source if its cached
  /// bytecode is good.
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
