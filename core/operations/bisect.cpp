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

/// A search tells of its races, and not of their insides.
class BriefProgress final : public Progress {
 public:
  explicit BriefProgress(Progress& whole) : whole_(whole) {}

  void notice(const std::string& line) override { whole_.notice(line); }
  void began(const Forecast& /*forecast*/) override {}
  void case_began(std::size_t /*index*/) override {}
  void step(const std::string& /*activity*/) override {}
  void case_time_left(Seconds /*left*/) override {}
  void case_ended(const CaseRecord& /*record*/) override {}

 private:
  Progress& whole_;
};

/// Of all that could change what a search finds.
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

/// Of the newer revision, which is the second variant.
std::optional<stats::Speedup> speedup_in(const analysis::CaseSummary& item) {
  return item.results.back().speedup;
}

bool has_failure(const analysis::CaseSummary& item) {
  return is_failure(item.results.front().record.status) ||
         is_failure(item.results.back().record.status);
}

std::string obstacle_in(const analysis::CaseSummary& item) {
  const ResultRecord& record = item.results.front().record.status != Status::ok &&
                                       !is_failure(item.results.back().record.status)
                                   ? item.results.front().record
                                   : item.results.back().record;
  return fmt::format("{}: {}; {}", record.variant, name_of(record.status), record.message);
}

/// A commit that passes the timeout is slower by at least the timeout over the other's time. If the
/// older one passes it too, nothing tells them apart. Returns nullopt unless the newer timed out.
std::optional<stats::Speedup> speedup_by_timeout(const analysis::CaseSummary& item) {
  const analysis::ResultSummary& older = item.results.front();
  if (item.results.back().record.status != Status::timeout) return std::nullopt;
  const std::optional<double> timeout = find_value<double>(item.record.settings, "timeout");
  const double slowdown =
      older.times && timeout ? std::log(*timeout / older.times->median.count()) : 0;
  if (!older.times && older.record.status != Status::timeout) return std::nullopt;
  // It is a bound, and no measurement, so the search is given a tenth of it as its error.
  constexpr std::int64_t as_if_replicates = 10;
  return stats::judge(
      {-slowdown, std::max(slowdown / 10, 0.01), as_if_replicates - 1, as_if_replicates}, {});
}

/// Searches one line of commits.
class Bisector {
 public:
  /// `case_name` is empty if it is yet to be chosen.
  Bisector(const BisectRequest& request, Progress& progress, RevisionRaces& races,
           store::Store& store, const std::string& key, const revisions::Range& ends,
           const std::string& case_name)
      : request_(request),
        progress_(progress),
        races_(races),
        line_(races.repository().ancestry_path(ends)),
        store_(store),
        key_(key + line_.front() + line_.back()),
        evidence_{.last = line_.size() - 1},
        found_{.ends = ends, .case_name = case_name} {}

  Bisection run() {
    for (const store::BisectionStep& step : store_.bisection_steps(key_)) learn(step);
    if (!found_.attempts.empty())
      progress_.notice(fmt::format("Resuming the search, with {} done.",
                                   count_of(found_.attempts.size(), "step")));
    Step step;
    while ((step = revisions::next_step(evidence_)).kind == Step::Kind::race) {
      const store::BisectionStep taken = take(step);
      learn(taken);
      store_.add_bisection_step(key_, taken);
      progress_.info(account_of(found_.attempts.back()));
    }
    conclude(step);
    return found_;
  }

 private:
  const revisions::Revision& revision_at(std::size_t place) {
    if (place == 0) return found_.ends.older;
    if (place == evidence_.last) return found_.ends.newer;
    if (!known_.contains(place)) known_[place] = races_.repository().revision(line_.at(place));
    return known_.at(place);
  }

  [[nodiscard]] std::size_t place_of(const std::string& hash) const {
    return static_cast<std::size_t>(std::ranges::find(line_, hash) - line_.begin());
  }

  static std::string account_of(const Bisection::Attempt& attempt) {
    return fmt::format("{} against {}: {}", attempt.newer.hash.substr(0, 12),
                       attempt.older.hash.substr(0, 12),
                       attempt.has_timed_out() ? "it passes the timeout"
                       : attempt.speedup       ? change_text(attempt.speedup->improvement_percent())
                                               : "stepped over; " + attempt.obstacle);
  }

  /// A commit that was measured before may fail now, but that says nothing about the commit.
  [[nodiscard]] bool may_step_over(std::size_t place) const {
    return place < evidence_.last &&
           std::ranges::count(evidence_.measurements, place, &revisions::Measurement::newer) == 0;
  }

  store::BisectionStep take(const Step& step) {
    store::BisectionStep taken{line_[step.older], line_[step.newer]};
    // The older end is raced again and again, and the last few may be needed for the proof.
    std::set<std::string> wanted{line_.front(), taken.older, taken.newer};
    for (const Bisection::Attempt& attempt :
         std::span(found_.attempts).last(std::min<std::size_t>(found_.attempts.size(), 4)))
      wanted.insert(attempt.newer.hash);
    races_.trees().keep_only(wanted);

    revisions::Revision newer = revision_at(step.newer);
    const std::string name = std::exchange(newer.name, "candidate");
    try {
      races_.trees().ensure_built(revision_at(step.newer));
    } catch (const Failure& failure) {
      if (!may_step_over(step.newer))
        throw VariantError(
            fmt::format("{} does not build: {}\n{}", name, failure.message, failure.log));
      taken.obstacle = "it does not build: " + failure.message;
      return taken;
    }
    campaign::Plan plan;
    try {
      plan = races_.plan(revision_at(step.older), newer);
    } catch (const InputError& error) {
      if (!may_step_over(step.newer)) throw;
      taken.obstacle = error.what();
      return taken;
    }
    std::erase_if(plan.cases, [&](const campaign::PlannedCase& item) {
      return !found_.case_name.empty() && item.name != found_.case_name;
    });
    RunRequest own = static_cast<const RunRequest&>(request_);
    own.resume = false;
    BriefProgress brief(progress_);
    const RunRecord run = run_campaign(std::move(plan), own, brief).summary.run;
    if (!run.is_complete()) throw Interrupted();
    taken.run = run.id;
    return taken;
  }

  /// The one that is most surely slower. But one that failed comes first, so that it is not
  /// overlooked.
  const analysis::CaseSummary& case_to_follow(const analysis::Summary& summary) {
    const analysis::CaseSummary& item =
        *std::ranges::min_element(summary.cases, {}, [&](const analysis::CaseSummary& one) {
          if (!found_.case_name.empty()) return one.record.name == found_.case_name ? 0 : HUGE_VAL;
          const std::optional<stats::Speedup> speedup = speedup_in(one);
          if (!speedup) return has_failure(one) ? -HUGE_VAL : HUGE_VAL;
          return speedup->verdict == stats::Verdict::slower ? speedup->interval->high - 1
                                                            : speedup->value;
        });
    found_.case_name = item.record.name;
    evidence_.threshold_percent = item.record.threshold_percent;
    return item;
  }

  void learn(const store::BisectionStep& step) {
    const std::size_t older = place_of(step.older);
    const std::size_t newer = place_of(step.newer);
    Bisection::Attempt attempt{
        revision_at(older).commit, revision_at(newer).commit, step.run, {}, step.obstacle};
    if (step.run) {
      const analysis::Summary summary = analysis::summarise(store_.load_run(*step.run));
      const analysis::CaseSummary& item = case_to_follow(summary);
      attempt.speedup = speedup_in(item);
      if (!attempt.speedup) attempt.obstacle = obstacle_in(item);
      // The older end must be quick enough, or there is nothing to search for.
      if (!attempt.speedup && (older > 0 || item.results.front().times))
        attempt.speedup = speedup_by_timeout(item);
      if (!attempt.speedup &&
          (!may_step_over(newer) || is_failure(item.results.front().record.status))) {
        throw VariantError(
            fmt::format("{} cannot be raced against {} on {}, as 'decodebench report {}' shows. {}",
                        revision_at(newer).name, revision_at(older).name, item.record.name,
                        *step.run, attempt.obstacle));
      }
    }
    if (!attempt.speedup) {
      evidence_.broken.insert(newer);
    } else if (const stats::Estimate& estimate = attempt.speedup->estimate;
               estimate.replicates < stats::fewest_replicates) {
      throw InputError(
          fmt::format("a search needs at least {} replicates in each race; allow more runs",
                      stats::fewest_replicates));
    } else {
      // Few replicates give an error that is itself unsure.
      const double widening = stats::upper_t(estimate.degrees_of_freedom, 0.025) / 1.96;
      evidence_.measurements.push_back(
          {older, newer, -estimate.log_value,
           std::hypot(widening * estimate.standard_error, estimate.core_wait / 2)});
    }
    found_.attempts.push_back(std::move(attempt));
  }

  void conclude(const Step& step) {
    const auto percent = [&](std::size_t older, std::size_t newer) {
      return 100 * std::expm1(revisions::pooled(evidence_, older, newer).slowdown);
    };
    found_.outcome = step.kind;
    found_.older = revision_at(step.older).commit;
    found_.newer = revision_at(step.newer).commit;
    found_.suspect_count = step.newer - step.older;
    found_.whole_slowdown_percent = percent(0, evidence_.last);
    if (step.kind == Step::Kind::found)
      found_.step_slowdown_percent = percent(step.older, step.newer);
    const auto proof = std::find_if(
        found_.attempts.rbegin(), found_.attempts.rend(), [&](const Bisection::Attempt& attempt) {
          return attempt.run && attempt.older.hash == found_.older.hash &&
                 attempt.newer.hash == found_.newer.hash;
        });
    if (found_.names_commit() && proof != found_.attempts.rend())
      store_.add_proof(proof->run.value_or(0), found_.older.hash);
  }

  const BisectRequest& request_;
  Progress& progress_;
  RevisionRaces& races_;
  std::vector<std::string> line_;
  store::Store& store_;
  std::string key_;
  std::map<std::size_t, revisions::Revision> known_;
  revisions::Evidence evidence_;
  Bisection found_;
};

/// A merge is named only if the branch that it brought in is not slower by itself.
Bisection search(const BisectRequest& request, Progress& progress, RevisionRaces& races,
                 store::Store& store, const std::string& key, const revisions::Range& ends,
                 const std::string& case_name) {
  Bisection found = Bisector(request, progress, races, store, key, ends, case_name).run();
  const std::optional<revisions::Range> branch =
      found.names_commit() ? races.repository().merged_branch(found.newer.hash, found.older.hash)
                           : std::nullopt;
  if (!branch) return found;
  try {
    Bisection inner = search(request, progress, races, store, key, *branch, found.case_name);
    found.attempts.insert(found.attempts.end(), inner.attempts.begin(), inner.attempts.end());
    if (inner.outcome == Step::Kind::no_slowdown) {
      found.merge_note =
          "It is a merge, and the branch that it brought in was not found to be slower by itself.";
      return found;
    }
    inner.ends = found.ends;
    inner.whole_slowdown_percent = found.whole_slowdown_percent;
    inner.attempts = std::move(found.attempts);
    inner.merge_note = fmt::format("It came in with the merge {}.", found.newer.hash.substr(0, 12));
    return inner;
  } catch (const VariantError& error) {
    found.merge_note =
        std::string("It is a merge, and its branch could not be searched: ") + error.what();
  } catch (const InputError& error) {
    found.merge_note =
        std::string("It is a merge, and its branch could not be searched: ") + error.what();
  }
  return found;
}

}  // namespace

Bisection bisect(const BisectRequest& request, Progress& progress) try {
  RevisionRaces races(request, progress);
  std::ignore = races.repository().ancestry_path(races.range());
  store::Store store = store::Store::create_or_open(request.store);
  // The key of each line starts with this one, which itself has a step only to say that all is
  // done.
  const std::string key = search_key(request, races.range());
  if (request.restart || (!request.resume && !store.bisection_steps(key).empty()))
    store.forget_bisections(key);
  Bisection found = search(request, progress, races, store, key, races.range(), "");
  store.add_bisection_step(key, {});
  return found;
} catch (const Interrupted&) {
  progress.notice("The same command goes on from the last finished race.");
  throw;
}

}  // namespace decodebench::operations
