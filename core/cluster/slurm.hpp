// Calls Slurm's commands, sbatch and squeue.
#pragma once

#include <optional>

#include "core/cluster/submission.hpp"

namespace decodebench::cluster {

/// Saves the job's script as `file` and submits it. Throws sbatch's refusal as an InputError.
JobId submit(const Job& job, const std::filesystem::path& file);

/// The numbers of this user's jobs in the queue. Each task of an array counts as a job.
struct QueueStatus {
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  std::string error;  ///< Why squeue failed, if it did. The counts are then invalid.

  [[nodiscard]] bool is_empty() const { return error.empty() && running + waiting == 0; }
};

/// Counts the jobs with these names on these clusters, both given as comma-separated lists. Throws
/// an InputError if Slurm is not installed.
QueueStatus query_queue(const std::string& names, const std::string& clusters);

}  // namespace decodebench::cluster
