#include "core/commands/early_answers.hpp"

namespace decodebench::commands {

void EarlyAnswers::add(const CommandAnswer& answer) {
  // Each holds up to two MiB for a message, and one message is enough.
  constexpr std::size_t most_kept_whole = 4;
  if (!answer.is_checked()) return;
  std::optional<CommandAnswer>& held = answers_[answer.hash()];
  if (!held && answers_.size() <= most_kept_whole) held = answer;
}

std::optional<std::string> EarlyAnswers::first_odd_one(const CommandAnswer& usual,
                                                       const EarlyAnswers& rival,
                                                       const std::string& whose) const {
  for (const auto& [hash, answer] : answers_) {
    if (hash == usual.hash() || rival.answers_.contains(hash)) continue;
    if (!answer) return "its output differs from " + whose + "'s; --no-compare allows that";
    if (auto difference = answer->difference_from(usual, whose)) return difference;
  }
  return std::nullopt;
}

}  // namespace decodebench::commands
