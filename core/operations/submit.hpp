// Runs a campaign in shards on a Slurm cluster.
#pragma once

#include <functional>

#include "core/cluster/submission.hpp"
#include "core/operations/plans.hpp"

namespace decodebench::operations {

using Notice = std::function<void(const std::string&)>;

/// Plans the campaign, and fills in the rest of `submission`, which must already have its store,
/// its number of shards and its options.
campaign::Plan plan_submission(const CampaignRequest& request, const std::string& label,
                               cluster::Submission& submission);

/// Submits the shards that are neither done nor in the queue, and their merge.
void submit_shards(const cluster::Submission& submission, const Notice& notice);

/// Waits until the jobs have ended, and returns the id of the merged run.
std::int64_t wait_for_shards(const cluster::Submission& submission, const Notice& notice,
                             bool quiet);

}  // namespace decodebench::operations
