// Stores reference answers in the disk cache, with the stamps of the files that they came from.
#pragma once

#include <optional>
#include <span>

#include "core/answers/accuracy.hpp"
#include "diskcache/diskcache.hpp"

namespace decodebench::answers {

/// Returns the cached answer, or nullopt if there is none or one of its source files has changed.
std::optional<Answer> find_answer(const DiskCache& cache, const std::string& key,
                                  std::span<const TensorSpec> outputs);

void store_answer(DiskCache& cache, const std::string& key, const Answer& answer,
                  const Stamps& sources);

}  // namespace decodebench::answers
