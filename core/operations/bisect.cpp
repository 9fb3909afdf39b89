#include "core/operations/bisect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/system/machine.hpp"

namespace decodebench::operations {
namespace {

using revisions::Step;

/// Passes notices on, and drops the progress within each race.
class BriefProgress final : public Progress {
 public:
  explicit BriefProgress(Progress& parent) : parent_(parent) {}

  void notice(const std::string& line) override { parent_.notice(line); }
  void began(const Forecast& /*forecast*/) override {}
  void case_began(std::size_t /*index*/) override {}
  void step(const std::string& /*activity*/) override {}
  void replicate_ended(const RaceState& /*race*/) override {}
  void case_ended(const CaseRecord& /*record*/) override {}
  void suite_step(const std::string& /*activity*/, const SuiteState& /*suite*/) override {}

 private:
  Progress& parent_;
};

/// Hashes everything that could change what a search finds.
std::string search_key(const BisectRequest& request, const revisions::Range& ends) {
  const Machine machine = system::this_machine();
  return hash_parts(
      {ends.older.commit.hash, ends.newer.commit.hash, request.build.command,
       std::filesystem::current_path(),
       request.commands ? campaign::to_yaml(campaign::campaign_from_flags(*request.commands, false))
                        : read_text(request.campaign, campaign::max_file_bytes),
       hash_parts(request.options.assignments), hash_parts(request.options.filters),
       hash_parts(request.plugin_path), machine.host, machine.cpu});
}

/// Returns the speedup of the newer revision, which is the second variant.
std::optional<stats::Speedup> speedup_in(const analysis::CaseSummary& item) {
  return item.results.back().speedup;
}

bool has_failure(const analysis::CaseSummary& item) {
  return is_failure(item.results.front().record.status) ||
         is_failure(item.results.back().record.status);
}

std::string describe_obstacle(const analysis::CaseSummary& item) {
  const ResultRecord& record = item.results.front().record.status != Status::ok &&
                                       !is_failure(item.results.back().record.status)
                                   ? item.results.front().record
                                   : item.results.back().record;
  return fmt::format("{}: {}; {}", record.variant, name_of(record.status), record.message);
}

/// Returns a bound on the speedup if the newer commit timed out, or else nullopt. That commit is
/// slower by at least the timeout over the older one's time. If both timed out, they count as
/// equal.
std::optional<stats::Speedup> speedup_by_timeout(const analysis::CaseSummary& item) {
  const analysis::ResultSummary& older = item.results.front();
  if (item.results.back().record.status != Status::timeout) return std::nullopt;
  const std::optional<double> timeout = find_value<double>(item.record.settings, "timeout");
  const double slowdown =
      older.times && timeout ? std::log(*timeout / older.times->median.count()) : 0;
  if (!older.times && older.record.status != Status::timeout) return std::nullopt;
  // This is a bound and not a measurement, so the search gets a tenth of it as its error.
  constexpr std::int64_t nominal_replicates = 10;
  return stats::judge(
      {-slowdown, std::max(slowdown / 10, 0.01), nominal_replicates - 1, nominal_replicates}, {});
}

/// Searches one ancestry path of commits.
class Bisector {
 public:
  /// `case_name` is empty if it is yet to be chosen.
  Bisector(const BisectRequest& request, Progress& progress, RevisionRaces& races,
           store::Store& store, const std::string& key, const revisions::Range& ends,
           const std::string& case_name)
      : request_(request),
        progress_(progress),
        races_(races),
        hashes_(races.repository().ancestry_path(ends)),
        store_(store),
        key_(key + hashes_.front() + hashes_.back()),
        evidence_{.last = hashes_.size() - 1},
        result_{.ends = ends, .case_name = case_name} {}

  Bisection run() {
    for (const store::BisectionStep& step : store_.bisection_steps(key_)) add_evidence(step);
    if (!result_.attempts.empty())
      progress_.notice(fmt::format("Resuming the search, with {} done.",
                                   count_of(result_.attempts.size(), "step")));
    Step step;
    while ((step = revisions::next_step(evidence_)).kind == Step::Kind::race) {
      const store::BisectionStep record = run_step(step);
      add_evidence(record);
      store_.add_bisection_step(key_, record);
      progress_.info(describe_attempt(result_.attempts.back()));
    }
    conclude(step);
    return result_;
  }

 private:
  const revisions::Revision& revision_at(std::size_t index) {
    if (index == 0) return result_.ends.older;
    if (index == evidence_.last) return result_.ends.newer;
    if (!revisions_.contains(index))
      revisions_[index] = races_.repository().revision(hashes_.at(index));
    return revisions_.at(index);
  }

  [[nodiscard]] std::size_t index_of(const std::string& hash) const {
    return static_cast<std::size_t>(std::ranges::find(hashes_, hash) - hashes_.begin());
  }

  static std::string describe_attempt(const Bisection::Attempt& attempt) {
    return fmt::format(
        "{} against {}: {}", attempt.newer.hash.substr(0, 12), attempt.older.hash.substr(0, 12),
        attempt.has_timed_out() ? "it passes the timeout"
        : attempt.speedup       ? format_time_change(attempt.speedup->improvement_percent())
                                : "stepped over; " + attempt.obstacle);
  }

  /// Whether a failure of this commit may be skipped. The newer end may not, and nor may a commit
  /// that was measured before, since its failure now says nothing about the commit.
  [[nodiscard]] bool may_skip(std::size_t index) const {
    return index < evidence_.last &&
           std::ranges::count(evidence_.measurements, index, &revisions::Measurement::newer) == 0;
  }

  /// Frees disk space. The older end is raced again and again, and the last few commits may be
  /// needed for the confirming race, so their trees stay.
  void remove_unneeded_trees(const store::BisectionStep& next) {
    std::set<std::string> wanted{hashes_.front(), next.older, next.newer};
    for (const Bisection::Attempt& attempt :
         std::span(result_.attempts).last(std::min<std::size_t>(result_.attempts.size(), 4)))
      wanted.insert(attempt.newer.hash);
    races_.trees().keep_only(wanted);
  }

  store::BisectionStep run_step(const Step& step) {
    store::BisectionStep record{hashes_[step.older], hashes_[step.newer]};
    remove_unneeded_trees(record);

    revisions::Revision newer = revision_at(step.newer);
    const std::string name = std::exchange(newer.name, "candidate");
    try {
      races_.trees().ensure_built(revision_at(step.newer));
    } catch (const Failure& failure) {
      if (!may_skip(step.newer))
        throw VariantError(
            fmt::format("{} does not build: {}\n{}", name, failure.message, failure.log));
      record.obstacle = "it does not build: " + failure.message;
      return record;
    }
    campaign::Plan plan;
    try {
      plan = races_.plan(revision_at(step.older), newer);
    } catch (const InputError& error) {
      if (!may_skip(step.newer)) throw;
      record.obstacle = error.what();
      return record;
    }
    std::erase_if(plan.cases, [&](const campaign::PlannedCase& item) {
      return !result_.case_name.empty() && item.name != result_.case_name;
    });
    if (plan.cases.empty()) {
      record.obstacle = "it has no such benchmark";
      return record;
    }
    RunRequest run_request = static_cast<const RunRequest&>(request_);
    run_request.resume = run_request.profile = false;
    BriefProgress brief(progress_);
    const RunRecord run = run_campaign(std::move(plan), run_request, brief).summary.run;
    if (!run.is_complete()) throw Interrupted();
    record.run = run.id;
    return record;
  }

  /// Chooses the case to search on: the one that is most surely slower. A case that failed comes
  /// first, so that it is not overlooked, unless it is one of a suite's benchmarks.
  const analysis::CaseSummary& case_to_follow(const analysis::Summary& summary) {
    const analysis::CaseSummary& item =
        *std::ranges::min_element(summary.cases, {}, [&](const analysis::CaseSummary& candidate) {
          if (!result_.case_name.empty())
            return candidate.record.name == result_.case_name ? 0 : HUGE_VAL;
          const std::optional<stats::Speedup> speedup = speedup_in(candidate);
          if (!speedup)
            return has_failure(candidate) && !candidate.record.is_benchmark() ? -HUGE_VAL
                                                                              : HUGE_VAL;
          return speedup->verdict == stats::Verdict::slower ? speedup->interval->high - 1
                                                            : speedup->value;
        });
    result_.case_name = item.record.name;
    evidence_.threshold_percent = item.record.threshold_percent;
    return item;
  }

  void add_evidence(const store::BisectionStep& step) {
    const std::size_t older = index_of(step.older);
    const std::size_t newer = index_of(step.newer);
    Bisection::Attempt attempt{
        revision_at(older).commit, revision_at(newer).commit, step.run, {}, step.obstacle};
    if (step.run) {
      const analysis::Summary summary = analysis::summarise(store_.load_run(*step.run));
      const analysis::CaseSummary& item = case_to_follow(summary);
      attempt.speedup = speedup_in(item);
      if (!attempt.speedup) attempt.obstacle = describe_obstacle(item);
      // If the older end itself times out, there is nothing to search for.
      if (!attempt.speedup && (older > 0 || item.results.front().times))
        attempt.speedup = speedup_by_timeout(item);
      if (!attempt.speedup &&
          (!may_skip(newer) || is_failure(item.results.front().record.status))) {
        throw VariantError(
            fmt::format("{} cannot be raced against {} on {}, as 'decodebench report {}' shows. {}",
                        revision_at(newer).name, revision_at(older).name, item.record.name,
                        *step.run, attempt.obstacle));
      }
    }
    if (!attempt.speedup) {
      evidence_.broken.insert(newer);
    } else if (const stats::Estimate& estimate = attempt.speedup->estimate;
               estimate.replicates < stats::min_replicates) {
      throw InputError(
          fmt::format("a search needs at least {} replicates in each race; allow more runs",
                      stats::min_replicates));
    } else {
      // An error from few replicates is itself uncertain, so widen it by Student's t.
      const double widening = stats::t_critical(estimate.degrees_of_freedom, 0.025) / 1.96;
      evidence_.measurements.push_back(
          {older, newer, -estimate.log_value,
           std::hypot(widening * estimate.standard_error, estimate.core_wait / 2)});
    }
    result_.attempts.push_back(std::move(attempt));
  }

  void conclude(const Step& step) {
    const auto percent = [&](std::size_t older, std::size_t newer) {
      return 100 * std::expm1(revisions::pooled(evidence_, older, newer).slowdown);
    };
    result_.outcome = step.kind;
    result_.older = revision_at(step.older).commit;
    result_.newer = revision_at(step.newer).commit;
    result_.suspect_count = step.newer - step.older;
    result_.whole_slowdown_percent = percent(0, evidence_.last);
    if (step.kind == Step::Kind::found)
      result_.step_slowdown_percent = percent(step.older, step.newer);
    const auto proof = std::find_if(
        result_.attempts.rbegin(), result_.attempts.rend(), [&](const Bisection::Attempt& attempt) {
          return attempt.run && attempt.older.hash == result_.older.hash &&
                 attempt.newer.hash == result_.newer.hash;
        });
    if (result_.names_commit() && proof != result_.attempts.rend())
      store_.record_regression(proof->run.value_or(0), result_.older.hash);
  }

  const BisectRequest& request_;
  Progress& progress_;
  RevisionRaces& races_;
  std::vector<std::string> hashes_;
  store::Store& store_;
  std::string key_;
  std::map<std::size_t, revisions::Revision> revisions_;
  revisions::Evidence evidence_;
  Bisection result_;
};

/// Searches between `ends`. If that finds a merge, searches the merged branch too, and names the
/// merge only if the branch is not slower by itself.
Bisection search(const BisectRequest& request, Progress& progress, RevisionRaces& races,
                 store::Store& store, const std::string& key, const revisions::Range& ends,
                 const std::string& case_name) {
  Bisection found = Bisector(request, progress, races, store, key, ends, case_name).run();
  const std::optional<revisions::Range> branch =
      found.names_commit() ? races.repository().merged_branch(found.newer.hash, found.older.hash)
                           : std::nullopt;
  if (!branch) return found;
  const std::string unsearchable = "It is a merge, and its branch could not be searched: ";
  try {
    Bisection in_branch = search(request, progress, races, store, key, *branch, found.case_name);
    found.attempts.insert(found.attempts.end(), in_branch.attempts.begin(),
                          in_branch.attempts.end());
    if (in_branch.outcome == Step::Kind::no_slowdown) {
      found.merge_note =
          "It is a merge, and the branch that it brought in was not found to be slower by itself.";
      return found;
    }
    in_branch.ends = found.ends;
    in_branch.whole_slowdown_percent = found.whole_slowdown_percent;
    in_branch.attempts = std::move(found.attempts);
    in_branch.merge_note =
        fmt::format("It came in with the merge {}.", found.newer.hash.substr(0, 12));
    return in_branch;
  } catch (const VariantError& error) {
    found.merge_note = unsearchable + error.what();
  } catch (const InputError& error) {
    found.merge_note = unsearchable + error.what();
  }
  return found;
}

/// Races the two commits that the search ended on once more, and profiles both.
analysis::Summary profile_step(const BisectRequest& request, const Bisection& found,
                               RevisionRaces& races, Progress& progress) {
  campaign::Plan plan = races.plan(races.repository().revision(found.older.hash),
                                   races.repository().revision(found.newer.hash));
  std::erase_if(plan.cases,
                [&](const campaign::PlannedCase& item) { return item.name != found.case_name; });
  RunRequest run_request = static_cast<const RunRequest&>(request);
  run_request.resume = false;
  BriefProgress brief(progress);
  return run_campaign(std::move(plan), run_request, brief).summary;
}

}  // namespace

Bisection bisect(const BisectRequest& request, Progress& progress) try {
  RevisionRaces races(request, progress);
  std::ignore = races.repository().ancestry_path(races.range());
  store::Store store = store::Store::create_or_open(request.store);
  // Each ancestry path stores its steps under a key that starts with this one. A step under this
  // key itself marks the whole search as finished.
  const std::string key = search_key(request, races.range());
  if (request.restart || (!request.resume && !store.bisection_steps(key).empty()))
    store.delete_bisections(key);
  Bisection found = search(request, progress, races, store, key, races.range(), "");
  store.add_bisection_step(key, {});
  if (request.profile && found.outcome != Step::Kind::no_slowdown)
    found.profiled = profile_step(request, found, races, progress);
  return found;
} catch (const Interrupted&) {
  progress.notice("The same command goes on from the last finished race.");
  throw;
}

}  // namespace decodebench::operations
