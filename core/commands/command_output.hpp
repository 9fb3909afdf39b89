// What a command printed or wrote, in a form that can be compared whatever its size.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace decodebench::commands {

/// One stream or file. It keeps the first MiB, and a hash of the rest.
class CommandOutput {
 public:
  /// `name` is for messages, as in "its output". `own_path`, unless it is empty, is replaced by "."
  /// wherever it appears, so that two work trees' outputs can be equal.
  CommandOutput(std::string name, std::string own_path)
      : name_(std::move(name)), own_path_(std::move(own_path)) {}

  void add(std::string_view piece);
  /// Call this after the last piece.
  void finish();

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::string hash() const;
  /// Returns a phrase that says where the two differ, or nullopt. `other_name` names the other
  /// output's source.
  [[nodiscard]] std::optional<std::string> difference_from(const CommandOutput& other,
                                                           const std::string& other_name) const;

 private:
  void append(std::string_view piece);

  std::string name_;
  std::string own_path_;
  std::string pending_;  // an end that could be the start of `own_path_`
  std::int64_t size_ = 0;
  std::string start_;   // the first MiB
  std::string digest_;  // the hash of each whole MiB after the first
  std::string rest_;    // the bytes after those
};

/// The parts of a run's result that are checked.
struct CommandAnswer {
  std::optional<int> exit_code;  ///< nullopt if it may differ
  std::vector<CommandOutput> outputs;

  [[nodiscard]] bool is_checked() const { return exit_code || !outputs.empty(); }
  [[nodiscard]] std::string hash() const;
  /// Returns a phrase that says how the two differ and what would allow that, or nullopt.
  [[nodiscard]] std::optional<std::string> difference_from(const CommandAnswer& other,
                                                           const std::string& other_name) const;
};

}  // namespace decodebench::commands
