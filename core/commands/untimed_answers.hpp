// Collects the answers of a command's untimed runs, which must be right too.
#pragma once

#include <map>

#include "core/commands/command_output.hpp"

namespace decodebench::commands {

/// The distinct answers that a command gave outside the rounds, by hash.
class UntimedAnswers {
 public:
  void add(const CommandAnswer& answer);
  /// Adds an answer that is known only by its hash.
  void add(const std::string& hash) { answers_.try_emplace(hash); }

  /// Describes the first answer that is neither `usual` nor among the rival's untimed ones. So a
  /// first run may differ from later ones, as when it fills a cache, but only if the rival's
  /// differs in the same way. `other_name` names the source of `usual`.
  [[nodiscard]] std::optional<std::string> find_mismatch(const CommandAnswer& usual,
                                                         const UntimedAnswers& rival,
                                                         const std::string& other_name) const;

 private:
  std::map<std::string, std::optional<CommandAnswer>> answers_;
};

}  // namespace decodebench::commands
