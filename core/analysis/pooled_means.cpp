#include "core/analysis/pooled_means.hpp"

#include "core/stats/descriptive.hpp"

namespace decodebench::analysis {
namespace {

/// Adds a result's samples to the pool, and returns its mean. A result without samples adds its
/// mean as one sample.
Seconds pool(ResultRecord& all, const ResultSummary& result) {
  const Seconds mean = result.times->mean.value_or(result.times->median);
  const std::vector<Sample>& samples = result.record.samples;
  all.samples.insert(all.samples.end(), samples.begin(), samples.end());
  if (samples.empty()) all.samples.push_back({.timing = {.wall = mean}});
  return mean;
}

PooledMeans::Side side_of(const ResultRecord& all) {
  if (all.samples.empty()) return {};
  return {all.samples.size(), stats::times_of(all),
          Seconds(stats::deviation(stats::seconds_of(all.samples)))};
}

}  // namespace

PooledMeans pooled_means(const Summary& summary, const std::string& baseline,
                         const std::string& variant) {
  PooledMeans means;
  ResultRecord before{.status = Status::ok};
  ResultRecord after = before;
  bool failed = false;
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* old = item.result_of(baseline);
    const ResultSummary* fresh = item.result_of(variant);
    failed = failed || (fresh != nullptr && is_failure(fresh->record.status));
    if (old == nullptr || !old->times) continue;
    if (variant.empty()) pool(before, *old);
    if (fresh == nullptr || !fresh->times) continue;
    const Seconds was = pool(before, *old);
    const Seconds now = pool(after, *fresh);
    means.pairs.push_back({item.record.name, was, now, stats::improvement_percent(was / now)});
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
