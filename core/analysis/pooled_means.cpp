#include "core/analysis/pooled_means.hpp"

#include "core/stats/descriptive.hpp"

namespace decodebench::analysis {
namespace {

/// Adds a result's samples (or else its mean, as one sample) to the pool, and returns its mean.
Seconds add_to_pool(ResultRecord& pooled, const ResultSummary& result) {
  const Seconds mean = result.times->mean.value_or(result.times->median);
  const std::vector<Sample>& samples = result.record.samples;
  pooled.samples.insert(pooled.samples.end(), samples.begin(), samples.end());
  if (samples.empty()) pooled.samples.push_back({.timing = {.wall = mean}});
  return mean;
}

PooledMeans::Side side_of(const ResultRecord& pooled) {
  if (pooled.samples.empty()) return {};
  return {pooled.samples.size(), stats::times_of(pooled),
          Seconds(stats::deviation(stats::seconds_of(pooled.samples)))};
}

}  // namespace

PooledMeans pooled_means(const Summary& summary, const std::string& baseline,
                         const std::string& variant) {
  PooledMeans means;
  ResultRecord before{.status = Status::ok};
  ResultRecord after = before;
  bool failed = false;
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* old_result = item.result_of(baseline);
    const ResultSummary* new_result = item.result_of(variant);
    failed = failed || (new_result != nullptr && is_failure(new_result->record.status));
    if (old_result == nullptr || !old_result->times) continue;
    if (variant.empty()) add_to_pool(before, *old_result);
    if (new_result == nullptr || !new_result->times) continue;
    const Seconds old_mean = add_to_pool(before, *old_result);
    const Seconds new_mean = add_to_pool(after, *new_result);
    means.pairs.push_back(
        {item.record.name, old_mean, new_mean, stats::improvement_percent(old_mean / new_mean)});
  }
  means.before = side_of(before);
  means.after = side_of(after);
  if (!failed && !means.pairs.empty()) {
    means.improvement_percent =
        stats::improvement_percent(*means.before.times->mean / *means.after.times->mean);
  }
  return means;
}

}  // namespace decodebench::analysis
