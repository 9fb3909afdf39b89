// Slurm's own commands: sbatch and squeue.
#pragma once

#include <optional>

#include "core/cluster/submission.hpp"

namespace decodebench::cluster {

/// The script is saved as `file` first. Throws an InputError with sbatch's words.
JobId submit(const Job& job, const std::filesystem::path& file);

/// Of this user's jobs of one name, with an array's tasks counted one by one.
struct Queue {
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  std::string trouble;  ///< why squeue gave no answer; the counts then mean nothing

  [[nodiscard]] bool is_empty() const { return trouble.empty() && running + waiting == 0; }
};

/// Both are lists with commas. Throws an InputError if there is no Slurm here.
Queue look_at_queue(const std::string& names, const std::string& clusters);

}  // namespace decodebench::cluster
