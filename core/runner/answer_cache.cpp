#include "core/runner/answer_cache.hpp"

#include <fstream>
#include <map>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"

namespace decodebench::runner {

namespace fs = std::filesystem;

// A file is the outputs' bytes, one after another, and then their hash.

std::optional<Answer> AnswerCache::find(const std::string& key,
                                        std::span<const TensorSpec> outputs) const try {
  std::ifstream file(folder_ / key, std::ios::binary);
  if (!file) return std::nullopt;
  Answer answer;
  for (const TensorSpec& output : outputs) {
    std::string& bytes = answer.emplace_back(output.bytes(), '\0');
    file.read(bytes.data(), std::ssize(bytes));
  }
  std::string hash;
  if (!std::getline(file, hash) || hash != hash_parts(answer)) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(folder_ / key, fs::file_time_type::clock::now(), ignored);
  return answer;
} catch (const std::exception&) {
  return std::nullopt;
}

void AnswerCache::keep(const std::string& key, const Answer& answer) const try {
  const std::string hash = hash_parts(answer);
  AnswerView pieces = view_of(answer);
  pieces.emplace_back(hash);
  fs::create_directories(folder_);
  write_pieces(folder_ / key, pieces);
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
