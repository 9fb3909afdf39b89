#include "core/runner/answer_cache.hpp"

#include <map>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"

namespace decodebench::runner {

namespace fs = std::filesystem;

// A file is the outputs' bytes, one after another, and then their hash.

std::optional<Answer> AnswerCache::find(const std::string& key,
                                        std::span<const TensorSpec> outputs) const try {
  const std::string contents = read_file(folder_ / key);
  Answer answer;
  std::size_t offset = 0;
  for (const TensorSpec& output : outputs) {
    answer.push_back(contents.substr(offset, output.bytes()));
    offset += output.bytes();
  }
  if (contents.substr(offset) != hash_parts(answer)) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(folder_ / key, fs::file_time_type::clock::now(), ignored);
  return answer;
} catch (const std::exception&) {
  return std::nullopt;
}

void AnswerCache::keep(const std::string& key, const Answer& answer) const try {
  std::string contents;
  for (const std::string& output : answer) contents += output;
  fs::create_directories(folder_);
  write_file(folder_ / key, contents + hash_parts(answer));
  prune();
} catch (const std::runtime_error&) {
  return;  // a full or read-only disk: the answer is computed again next time
}

void AnswerCache::prune() const {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    newest_first.emplace(entry.last_write_time(), entry);
  }
  std::uintmax_t total = 0;
  for (const auto& [time, entry] : newest_first) {
    total += entry.file_size();
    if (total > capacity_) fs::remove(entry.path());
  }
}

}  // namespace decodebench::runner
