#include "core/commands/untimed_answers.hpp"

namespace decodebench::commands {

void UntimedAnswers::add(const CommandAnswer& answer) {
  // A whole answer takes up to two MiB and is needed only for a message, so few are kept.
  constexpr std::size_t most_kept_whole = 4;
  if (!answer.is_checked()) return;
  std::optional<CommandAnswer>& held = answers_[answer.hash()];
  if (!held && answers_.size() <= most_kept_whole) held = answer;
}

std::optional<std::string> UntimedAnswers::find_mismatch(const CommandAnswer& usual,
                                                         const UntimedAnswers& rival,
                                                         const std::string& other_name) const {
  for (const auto& [hash, answer] : answers_) {
    if (hash == usual.hash() || rival.answers_.contains(hash)) continue;
    if (!answer) return "its output differs from " + other_name + "'s; --no-compare allows that";
    if (auto difference = answer->difference_from(usual, other_name)) return difference;
  }
  return std::nullopt;
}

}  // namespace decodebench::commands
