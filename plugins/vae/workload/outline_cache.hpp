// Caches outlines on disk, since making one reads all the weights.
#pragma once

#include <optional>

#include "vae/workload/outline.hpp"

namespace vae {

/// Returns numbers that change whenever one of the files is written or replaced.
std::vector<std::int64_t> file_stamps(const std::vector<std::filesystem::path>& files);

/// Returns the outline that this build cached under `name`, unless its files have changed since.
std::optional<Outline> load_cached_outline(const std::filesystem::path& cache,
                                           const std::string& name);
/// Caches an outline whose reading started at `began`. Does nothing if one of its files changed
/// around then or later, or if the cache cannot be written.
void cache_outline(const std::filesystem::path& cache, const std::string& name,
                   const Outline& outline, std::chrono::system_clock::time_point began);

}  // namespace vae
