// Merges stores. A campaign's shards are joined into one run, and all other runs are copied.
#pragma once

#include <filesystem>
#include <span>

#include "core/store/store.hpp"

namespace decodebench::cluster {

struct MergeResult {
  std::int64_t copied = 0;  ///< The number of unsharded runs that were new or had grown.
  std::int64_t known = 0;   ///< The number of unsharded runs that the target had already.
  /// The header of the run that was joined from the shards, if there were any.
  std::optional<RunRecord> joined;
  bool joined_is_new = false;  ///< Whether the joined run is new or has grown.
  std::vector<std::string> remarks;
};

/// Merges the sources into `target`, which is created if necessary and may be one of them. Throws
/// an InputError, before writing anything, for mismatched shards or a source that is not a store.
MergeResult merge_stores(std::span<const std::filesystem::path> sources,
                         const std::filesystem::path& target);

}  // namespace decodebench::cluster
