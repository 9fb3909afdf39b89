// Splits a campaign by case, in the same way on every machine.
#pragma once

#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

/// Returns each case's shard, from 1 to `count`. The costliest cases are placed first, each in the
/// least loaded shard. Costs depend on the campaign alone, never on a store or device.
std::vector<std::int64_t> assign_shards(const Plan& plan, std::int64_t count);

/// Hashes what a plan measures and how. The hash is the same on every machine.
std::string campaign_hash(const Plan& plan);

/// Throws an InputError, which starts with `flag`, unless every shard would have a case.
void require_enough_cases(const Plan& plan, std::int64_t count, const std::string& flag);

/// Keeps only the cases of the shard that `text` names as "I/N". Throws an InputError for bad text.
void select_shard(Plan& plan, const std::string& text);

}  // namespace decodebench::campaign
