// Splits a campaign by case, in the same way on every machine.
#pragma once

#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

/// For each case, its shard from 1 to `count`. The dearest go first, each to the shard with the
/// least so far. Costs come from the campaign alone, and not from a store or a device.
std::vector<std::int64_t> deal_cases(const Plan& plan, std::int64_t count);

/// Equal for plans that measure the same things in the same way, on whichever machine.
std::string campaign_hash(const Plan& plan);

/// Throws an InputError, which starts with `flag`, unless every shard would have a case.
void require_enough_cases(const Plan& plan, std::int64_t count, const std::string& flag);

/// Leaves the cases of one shard, which `text` gives as "I/N". Throws an InputError.
void select_shard(Plan& plan, const std::string& text);

}  // namespace decodebench::campaign
