#include "core/commands/command_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"

namespace decodebench::commands {
namespace {

constexpr std::size_t output_block = 1U << 20U;

/// Quotes a few characters of the line, around this offset.
std::string excerpt_at(const std::string& text, std::size_t place) {
  constexpr std::size_t reach = 20;
  if (place == text.size() && (place == 0 || text.back() == '\n')) return "nothing";
  const std::size_t line = place == 0 ? 0 : text.rfind('\n', place - 1) + 1;
  const std::size_t first = std::max(line, place - std::min(place, reach));
  const std::size_t end = std::min(text.find('\n', place), place + reach);
  return fmt::format("'{}{}'{}", first > line ? "..." : "", text.substr(first, end - first),
                     place == text.size() ? " and no line break" : "");
}

}  // namespace

void CommandOutput::add(std::string_view piece) {
  if (own_path_.empty()) return append(piece);
  pending_ = replaced(pending_.append(piece), own_path_, ".");
  const std::size_t settled = pending_.size() - std::min(pending_.size(), own_path_.size() - 1);
  append(std::string_view(pending_).substr(0, settled));
  pending_.erase(0, settled);
}

void CommandOutput::finish() { append(std::exchange(pending_, {})); }

void CommandOutput::append(std::string_view piece) {
  size_ += std::ssize(piece);
  while (!piece.empty()) {
    std::string& block = start_.size() < output_block ? start_ : rest_;
    const std::size_t taken = std::min(piece.size(), output_block - block.size());
    block += piece.substr(0, taken);
    piece.remove_prefix(taken);
    if (rest_.size() < output_block) continue;
    digest_ = hash_parts({digest_, hash_bytes(std::as_bytes(std::span(rest_)))});
    rest_.clear();
  }
}

std::string CommandOutput::hash() const { return hash_parts({start_, digest_, rest_}); }

std::optional<std::string> CommandOutput::difference_from(const CommandOutput& other,
                                                          const std::string& other_name) const {
  if (start_ == other.start_) {
    if (digest_ == other.digest_ && rest_ == other.rest_) return std::nullopt;
    return fmt::format("{} differs from {}'s after the first MiB, and has {} bytes against {}",
                       name_, other_name, size_, other.size_);
  }
  const auto same = std::ranges::mismatch(start_, other.start_).in1;
  const auto place = static_cast<std::size_t>(same - start_.begin());
  if (start_.find('\0') != std::string::npos || other.start_.find('\0') != std::string::npos) {
    return fmt::format("{} differs from {}'s at byte {}, and has {} bytes against {}", name_,
                       other_name, place + 1, size_, other.size_);
  }
  return fmt::format("line {} of {} has {}, where {} gave {}",
                     std::count(start_.begin(), same, '\n') + 1, name_, excerpt_at(start_, place),
                     other_name, excerpt_at(other.start_, place));
}

std::string CommandAnswer::hash() const {
  std::vector<std::string> parts{std::to_string(exit_code.value_or(0))};
  for (const CommandOutput& output : outputs) parts.push_back(output.hash());
  return hash_parts(parts);
}

std::optional<std::string> CommandAnswer::difference_from(const CommandAnswer& other,
                                                          const std::string& other_name) const {
  if (exit_code && other.exit_code && exit_code != other.exit_code) {
    return fmt::format(
        "it exited with {}, and {} with {}; --no-compare with --ignore-failure={} allows that",
        *exit_code, other_name, *other.exit_code,
        *exit_code == 0 || *other.exit_code == 0
            ? std::to_string(*exit_code + *other.exit_code)
            : fmt::format("{},{}", *other.exit_code, *exit_code));
  }
  if (outputs.empty() || other.outputs.empty()) return std::nullopt;
  if (outputs.size() != other.outputs.size())
    return fmt::format("it names {}, and {} names {}", count_of(outputs.size(), "output"),
                       other_name, other.outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (auto difference = outputs[i].difference_from(other.outputs[i], other_name))
      return *difference + "; --no-compare allows that";
  }
  return std::nullopt;
}

}  // namespace decodebench::commands
