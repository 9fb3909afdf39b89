// A file that a command writes its result to. What an earlier run left there must not pass for the
// command's own work.
#pragma once

#include <filesystem>

#include "core/base/stamps.hpp"
#include "core/commands/command_output.hpp"

namespace decodebench::commands {

/// Watches the file over one run. It changes nothing, so a user's file keeps its contents and its
/// date until a command writes to it.
class OutputFile {
 public:
  /// Construct this just before the run. Throws a Failure if the path names anything but a file.
  OutputFile(std::filesystem::path path, std::string name);

  /// Reads the file after the run. Throws a Failure if the run did not write it. `own_path` is as
  /// for CommandOutput.
  [[nodiscard]] CommandOutput read(const std::string& own_path) const;

 private:
  std::filesystem::path path_;
  std::string name_;
  Stamps before_;
};

/// Empties a file that an earlier run wrote, and backdates it so that tools like make rewrite it.
void clear_output(const std::filesystem::path& path);

/// Hides a file under another name in its folder, until the destructor runs or this process dies.
class MovedAside {
 public:
  explicit MovedAside(const std::filesystem::path& path);
  MovedAside(const MovedAside&) = delete;
  MovedAside& operator=(const MovedAside&) = delete;
  ~MovedAside();

 private:
  std::filesystem::path path_;
  std::filesystem::path aside_;
};

}  // namespace decodebench::commands
