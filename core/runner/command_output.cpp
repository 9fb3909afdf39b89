#include "core/runner/command_output.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/protocol/messages.hpp"

namespace decodebench::runner {
namespace {

constexpr std::size_t output_block = 1U << 20U;
constexpr timespec unwritten{.tv_sec = 400'000'000, .tv_nsec = 0};

bool set_date(const std::filesystem::path& path, timespec date) {
  const std::array<timespec, 2> times{{{.tv_sec = 0, .tv_nsec = UTIME_OMIT}, date}};
  return ::utimensat(AT_FDCWD, path.c_str(), times.data(), 0) == 0;
}

/// A few letters of the line, around this place.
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

void CommandOutput::replace(const std::string& text, const std::string& with) {
  start_ = replaced(std::move(start_), text, with);
}

std::optional<std::string> CommandOutput::difference_from(const CommandOutput& other,
                                                          const std::string& whose) const {
  if (start_ == other.start_) {
    if (digest_ == other.digest_ && rest_ == other.rest_) return std::nullopt;
    return fmt::format("{} differs from {}'s after the first MiB, and has {} bytes against {}",
                       name_, whose, size_, other.size_);
  }
  const auto same = std::ranges::mismatch(start_, other.start_).in1;
  const auto place = static_cast<std::size_t>(same - start_.begin());
  if (start_.find('\0') != std::string::npos || other.start_.find('\0') != std::string::npos) {
    return fmt::format("{} differs from {}'s at byte {}, and has {} bytes against {}", name_, whose,
                       place + 1, size_, other.size_);
  }
  return fmt::format("line {} of {} has {}, where {} gave {}",
                     std::count(start_.begin(), same, '\n') + 1, name_, excerpt_at(start_, place),
                     whose, excerpt_at(other.start_, place));
}

AwaitedFile::AwaitedFile(const std::filesystem::path& folder, std::string name)
    : path_(folder / name), name_(std::move(name)) {
  struct stat status{};
  if (::stat(path_.c_str(), &status) != 0) return;
  if (!S_ISREG(status.st_mode))
    throw Failure(Status::error, name_ + " is no plain file, so it cannot be compared");
  if (!set_date(path_, unwritten))
    throw Failure(Status::error, "cannot change the date of " + name_ + ": " + system_message());
  date_ = status.st_mtim;
}

AwaitedFile::~AwaitedFile() {
  if (date_ && is_untouched()) set_date(path_, *date_);
}

bool AwaitedFile::is_untouched() const {
  struct stat status{};
  return ::stat(path_.c_str(), &status) == 0 && status.st_mtim.tv_sec == unwritten.tv_sec;
}

CommandOutput AwaitedFile::read() const {
  std::ifstream file(path_, std::ios::binary);
  if (!file || !std::filesystem::is_regular_file(path_) || is_untouched())
    throw Failure(Status::wrong, "it did not write the file " + name_);
  CommandOutput output(name_);
  std::string piece(output_block, '\0');
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
    output.add({piece.data(), static_cast<std::size_t>(file.gcount())});
  return output;
}

}  // namespace decodebench::runner
