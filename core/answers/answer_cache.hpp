// Reference answers on disk. Losing one costs only time, so nothing here fails.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "core/answers/accuracy.hpp"

namespace decodebench::answers {

class AnswerCache {
 public:
  /// Past `capacity` bytes, those used longest ago are removed.
  AnswerCache(std::filesystem::path folder, std::uintmax_t capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  /// None if it is absent or damaged, or if a file that it came from has changed.
  [[nodiscard]] std::optional<Answer> find(const std::string& key,
                                           std::span<const TensorSpec> outputs) const;
  void keep(const std::string& key, const Answer& answer, const Stamps& sources);

 private:
  void prune();

  std::filesystem::path folder_;
  std::uintmax_t capacity_;
  std::optional<std::uintmax_t> room_;  // left at the last pruning, less what was written since
};

}  // namespace decodebench::answers
