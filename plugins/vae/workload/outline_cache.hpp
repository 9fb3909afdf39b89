// Outlines that are kept on disk, since making one reads all the weights.
#pragma once

#include <optional>

#include "vae/workload/outline.hpp"

namespace vae {

/// They change whenever one of the files is written or replaced.
std::vector<std::int64_t> file_stamps(const std::vector<std::filesystem::path>& files);

/// None unless this build kept it under that name, and its files are untouched since.
std::optional<Outline> load_cached_outline(const std::filesystem::path& cache,
                                           const std::string& name);
/// Does nothing if a file changed around `began` or later, or if the cache cannot be written.
void cache_outline(const std::filesystem::path& cache, const std::string& name,
                   const Outline& outline, std::chrono::system_clock::time_point began);

}  // namespace vae
