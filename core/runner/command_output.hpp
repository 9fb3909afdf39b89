// What a command printed or wrote, in a form that can be compared whatever its size.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <string>

namespace decodebench::runner {

class CommandOutput {
 public:
  /// `name` is for messages, as in "its output".
  explicit CommandOutput(std::string name) : name_(std::move(name)) {}

  void add(std::string_view piece);
  /// After the last piece. It reaches only the first MiB.
  void replace(const std::string& text, const std::string& with);
  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// A phrase that says where; none if the two are equal. `whose` is the other's owner.
  [[nodiscard]] std::optional<std::string> difference_from(const CommandOutput& other,
                                                           const std::string& whose) const;

 private:
  std::string name_;
  std::int64_t size_ = 0;
  std::string start_;   // the first block
  std::string digest_;  // of the whole blocks after it
  std::string rest_;
};

/// A file that a command is about to write. What an earlier run left there must not pass for its
/// work, so meanwhile the file bears a date that no write would give it.
class AwaitedFile {
 public:
  AwaitedFile(const std::filesystem::path& folder, std::string name);
  AwaitedFile(const AwaitedFile&) = delete;
  AwaitedFile& operator=(const AwaitedFile&) = delete;
  ~AwaitedFile();

  /// Throws a Failure if it has not been written.
  [[nodiscard]] CommandOutput read() const;

 private:
  [[nodiscard]] bool is_untouched() const;

  std::filesystem::path path_;
  std::string name_;
  std::optional<timespec> date_;
};

}  // namespace decodebench::runner
