// The standard input of one run of a command. Every run reads the same data from its start.
#pragma once

#include <string>

#include "core/base/descriptor.hpp"

namespace decodebench::commands {

/// The data is that of a named file, or else that of our own standard input.
///
/// A pipe on our standard input may belong to a script around us, or may never close. So it is left
/// alone until some command tries to read. Until then, each run gets a decoy that holds one byte.
class StandardInput {
 public:
  /// `file` is empty for our own standard input. Throws a Failure if it cannot be opened.
  explicit StandardInput(const std::string& file);

  /// It is -1 if there is no data.
  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  /// Call this after the run. If the command read the decoy, this takes in the piped data and
  /// returns true, and the run must be repeated.
  [[nodiscard]] bool must_repeat() const;

 private:
  Descriptor descriptor_;
  bool is_probe_ = false;
};

}  // namespace decodebench::commands
