#include "core/campaign/shards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"

namespace decodebench::campaign {
namespace {

/// Estimates a case's time in microseconds, on an imaginary machine between a CPU and a GPU. It is
/// an integer so that sums are identical on every machine. A case that is skipped only because its
/// device is missing here costs what it would cost elsewhere.
std::int64_t estimated_cost(const PlannedCase& item, std::size_t variants) {
  if (item.problem.outputs.empty()) return 1;
  const dcb_problem& work = item.problem.work;
  const Settings& settings = item.settings;
  const double call = std::max({work.flop / 1e12, work.planned_flop / 1e12, work.bytes / 1e11});
  const auto replicates = static_cast<double>(
      settings.replicates.value_or(std::min<std::int64_t>(settings.iterations.value_or(5), 5)));
  const double sample = settings.calls_per_sample
                            ? call * static_cast<double>(*settings.calls_per_sample)
                            : std::max(call, settings.sample_time.count());
  const auto micro = [](double seconds) {
    return static_cast<std::int64_t>(std::min(seconds, 1e5) * 1e6);
  };
  const std::int64_t per_variant =
      micro(replicates * 0.05) +
      micro(call * replicates * static_cast<double>(1 + settings.warmup.value_or(1))) +
      micro(sample *
            (settings.iterations ? static_cast<double>(*settings.iterations) : replicates));
  return std::max(per_variant * static_cast<std::int64_t>(variants),
                  settings.iterations ? 0 : micro(settings.time_budget.count()));
}

}  // namespace

std::vector<std::int64_t> assign_shards(const Plan& plan, std::int64_t count) {
  std::vector<std::int64_t> costs;
  costs.reserve(plan.cases.size());
  for (const PlannedCase& item : plan.cases)
    costs.push_back(estimated_cost(item, plan.variants.size()));
  std::vector<std::size_t> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return costs[index]; });

  std::set<std::pair<std::int64_t, std::int64_t>> loads;  // Each pair is a load and its shard.
  for (std::int64_t shard = 1; shard <= count; ++shard) loads.emplace(0, shard);
  std::vector<std::int64_t> shards(costs.size());
  for (const std::size_t index : order) {
    const auto [load, shard] = loads.extract(loads.begin()).value();
    shards[index] = shard;
    loads.emplace(load + costs[index], shard);
  }
  return shards;
}

std::string campaign_hash(const Plan& plan) {
  std::vector<std::string> parts{plan.text, plan.name, plan.variants[plan.baseline].name,
                                 plan.seed ? std::to_string(*plan.seed) : ""};
  for (const PlannedVariant& variant : plan.variants)
    parts.push_back(variant.name + " " + to_text(variant.changed_options));
  for (const PlannedCase& item : plan.cases) {
    Values settings = item.settings.arguments.values;
    // These vary by machine: `input` is a path, and `skip` is set where a device is missing.
    for (const char* local : {"input", "skip"}) settings.erase(local);
    parts.push_back(hash_parts({item.name, item.identity, to_text(settings)}));
  }
  return hash_parts(parts);
}

void require_enough_cases(const Plan& plan, std::int64_t count, const std::string& flag) {
  if (count <= std::ssize(plan.cases)) return;
  throw InputError(fmt::format("{}: the campaign has only {}, and a case is never split", flag,
                               count_of(plan.cases.size(), "case")));
}

void select_shard(Plan& plan, const std::string& text) {
  const std::size_t slash = text.find('/');
  const std::int64_t number = parse_integer(text.substr(0, slash)).value_or(0);
  const std::int64_t count =
      slash == std::string::npos ? 0 : parse_integer(text.substr(slash + 1)).value_or(0);
  if (number < 1 || number > count)
    throw InputError(fmt::format("--shard {}: write I/N with I from 1 to N, such as 1/4", text));
  require_enough_cases(plan, count, "--shard " + text);
  plan.shard = {number, count, campaign_hash(plan), plan.comparisons()};
  const std::vector<std::int64_t> shards = assign_shards(plan, count);
  std::vector<PlannedCase> selected;
  for (std::size_t index = 0; index < shards.size(); ++index) {
    if (shards[index] == number) selected.push_back(std::move(plan.cases[index]));
  }
  plan.cases = std::move(selected);
}

}  // namespace decodebench::campaign
