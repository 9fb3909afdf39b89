#include "core/answers/answer_cache.hpp"

#include <sstream>

namespace decodebench::answers {

// A value holds the outputs' bytes, and then each source's path and stamp, ended by zero bytes.

std::optional<Answer> find_answer(const DiskCache& cache, const std::string& key,
                                  std::span<const TensorSpec> outputs) {
  std::optional<std::string> value = cache.find(key);
  if (!value) return std::nullopt;
  std::istringstream in(std::move(*value));
  Answer answer;
  for (const TensorSpec& output : outputs) {
    std::string& bytes = answer.emplace_back(output.bytes(), '\0');
    if (!in.read(bytes.data(), std::ssize(bytes))) return std::nullopt;
  }
  Stamps sources;
  for (std::string path; std::getline(in, path, '\0');) std::getline(in, sources[path], '\0');
  if (first_changed_file(sources)) return std::nullopt;
  return answer;
}

void store_answer(DiskCache& cache, const std::string& key, const Answer& answer,
                  const Stamps& sources) {
  std::string listing;
  for (const auto& [path, stamp] : sources) listing.append(path + '\0').append(stamp + '\0');
  AnswerView pieces = view_of(answer);
  pieces.emplace_back(listing);
  cache.store(key, pieces);
}

}  // namespace decodebench::answers
