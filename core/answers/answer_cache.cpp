#include "core/answers/answer_cache.hpp"

#include <fstream>
#include <map>

#include "core/base/files.hpp"
#include "core/base/hash.hpp"

namespace decodebench::answers {

namespace {

namespace fs = std::filesystem;

std::string text_of(const Stamps& sources) {
  std::string text;
  for (const auto& [path, stamp] : sources) text.append(path + '\0').append(stamp + '\0');
  return text;
}

std::string hash_of(const Answer& answer, const std::string& listing) {
  return hash_parts({hash_parts(answer), listing});
}

bool is_hash(const std::string& text) {
  return text.size() == hash_digits &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool ends_in_hash(const fs::path& path) {
  std::string end(hash_digits, '\0');
  std::ifstream(path, std::ios::binary)
      .seekg(-std::ssize(end), std::ios::end)
      .read(end.data(), std::ssize(end));
  return is_hash(end);
}

}  // namespace

// A file is the outputs' bytes, then its sources' paths and stamps, each with a zero byte after it,
// and then the hash of all that.

std::optional<Answer> AnswerCache::find(const std::string& key,
                                        std::span<const TensorSpec> outputs) const try {
  std::ifstream file(folder_ / key, std::ios::binary);
  if (!file) return std::nullopt;
  Answer answer;
  for (const TensorSpec& output : outputs) {
    std::string& bytes = answer.emplace_back(output.bytes(), '\0');
    file.read(bytes.data(), std::ssize(bytes));
  }
  Stamps sources;
  std::string word;
  while (std::getline(file, word, '\0') && !file.eof()) std::getline(file, sources[word], '\0');
  if (word != hash_of(answer, text_of(sources)) || first_changed_file(sources)) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(folder_ / key, fs::file_time_type::clock::now(), ignored);
  return answer;
} catch (const std::exception&) {
  return std::nullopt;
}

void AnswerCache::keep(const std::string& key, const Answer& answer, const Stamps& sources) try {
  const std::string listing = text_of(sources);
  const std::string hash = hash_of(answer, listing);
  AnswerView pieces = view_of(answer);
  pieces.insert(pieces.end(), {listing, hash});
  fs::create_directories(folder_);
  write_pieces(folder_ / key, pieces);
  const std::uintmax_t size = fs::file_size(folder_ / key);
  if (room_ && size <= *room_) {
    *room_ -= size;
  } else {
    prune();
  }
} catch (const std::runtime_error&) {
  return;  // a full or read-only disk: the answer is computed again next time
}

void AnswerCache::prune() {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    // The folder may hold the user's files too. Ours are named by a hash, and end in another.
    if (!is_hash(entry.path().filename()) || !entry.is_regular_file() || !ends_in_hash(entry))
      continue;
    newest_first.emplace(entry.last_write_time(), entry);
  }
  // To well under the capacity, so that the folder is seldom listed.
  const std::uintmax_t goal = capacity_ - capacity_ / 8;
  std::uintmax_t total = 0;
  for (const auto& [time, entry] : newest_first) {
    total += entry.file_size();
    if (total > goal) fs::remove(entry.path());
  }
  room_ = capacity_ - std::min(total, goal);
}

}  // namespace decodebench::answers
