// The standard input of one run of a command. Every run reads the same data from its start.
#pragma once

#include <string>

#include "core/base/descriptor.hpp"

namespace decodebench::commands {

/// The data comes from a named file, or else from this process's standard input.
///
/// A pipe on this process's standard input may belong to the calling script, or may never close. So
/// it is left alone until some command tries to read. Until then, each run gets a probe: a pipe
/// that holds one byte.
class StandardInput {
 public:
  /// An empty `file` means this process's standard input. Throws a Failure if it cannot be opened.
  explicit StandardInput(const std::string& file);

  /// Returns -1 if there is no data.
  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  /// Call this after the run. If the command read the probe, this copies the piped data and
  /// returns true, and the run must be repeated.
  [[nodiscard]] bool must_repeat() const;

 private:
  Descriptor descriptor_;
  bool is_probe_ = false;
};

}  // namespace decodebench::commands
