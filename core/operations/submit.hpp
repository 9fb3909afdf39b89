// A campaign in shards, on Slurm.
#pragma once

#include <functional>

#include "core/cluster/submission.hpp"
#include "core/operations/plans.hpp"

namespace decodebench::operations {

using Notice = std::function<void(const std::string&)>;

/// Completes `s`, which has the store, the count of shards and the options, and returns the plan.
campaign::Plan plan_submission(const CampaignRequest& request, const std::string& label,
                               cluster::Submission& s);

/// Submits the shards that are neither done nor in the queue, and their merge.
void submit_shards(const cluster::Submission& s, const Notice& notice);

/// Until the jobs are over. Returns the id of the merged run.
std::int64_t wait_for_shards(const cluster::Submission& s, const Notice& notice, bool quiet);

}  // namespace decodebench::operations
