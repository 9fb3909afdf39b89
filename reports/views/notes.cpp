#include "reports/views/notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/campaign/devices.hpp"
#include "reports/views/advice.hpp"
#include "reports/views/headline.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/scopes.hpp"

namespace decodebench::reports {
namespace {

using Lines = std::vector<std::string>;

template <class Visit>
void for_each_result(const Summary& summary, const Visit& visit) {
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) visit(item, result);
  }
}

void append(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

/// Whether a stored remark only records how a race went, or which versions ran. Any other remark,
/// such as a plugin's own, may be a warning.
bool is_about_method(std::string_view remark) {
  constexpr std::array<std::string_view, 5> starts{
      whole_calls_remark, "The variants did not fit in memory together", "its setup ran again",
      "Python 3.", "PyTorch 2."};
  return remark.ends_with("so no sample used an input twice.") ||
         std::ranges::any_of(starts,
                             [&](std::string_view start) { return remark.starts_with(start); });
}

/// Says, once for each kind of doubt, which results are inconclusive and what would settle them.
Lines inconclusive_notes(const Summary& summary) {
  struct Unsettled {
    Scope scope;
    Speedup speedup;
    Remedy remedy;
  };
  std::map<Doubt, Unsettled> by_doubt;
  std::size_t comparisons = 0;
  for_each_result(summary, [&](const CaseSummary& item, const ResultSummary& result) {
    if (!result.speedup) return;
    ++comparisons;
    if (result.speedup->verdict != stats::Verdict::inconclusive) return;
    const Remedy remedy = summary.run.is_measured()
                              ? remedy_for(result, item.record, interface_of(summary))
                              : Remedy{unpaired_remedy(*result.speedup)};
    Unsettled& unsettled = by_doubt[doubt_about(*result.speedup)];
    if (unsettled.remedy.text.empty() || remedy.size > unsettled.remedy.size)
      unsettled.remedy = remedy;
    unsettled.speedup = *result.speedup;
    unsettled.scope.add(result.record.variant, item.record.name);
  });
  Lines lines;
  for (const auto& [doubt, unsettled] : by_doubt) {
    std::string cause;
    if (comparisons > 1) {
      cause = fmt::format("{}: inconclusive, since {}. ", unsettled.scope.text(summary),
                          doubt_text(unsettled.speedup));
    } else if (shows_no_change(unsettled.speedup)) {  // any other headline gives the cause
      cause = fmt::format("That is inconclusive, since {}. ", doubt_text(unsettled.speedup));
    }
    if (const std::string line(trim(cause + unsettled.remedy.text)); !line.empty())
      lines.push_back(line);
  }
  return lines;
}

/// Warns of stalls and of throttling.
Lines disturbance_notes(const Summary& summary) {
  Scope stalled;
  std::string stall;
  std::int64_t throttled = 0;
  std::size_t samples = 0;
  for_each_result(summary, [&](const CaseSummary& item, const ResultSummary& result) {
    throttled += result.throttled_samples;
    samples += result.record.samples.size();
    if (!result.speedup || !result.speedup->estimate.overruled_median) return;
    stalled.add(result.record.variant, item.record.name);
    stall = stall_note(*result.speedup, stalled.size() == 1);
  });
  Lines lines;
  if (stalled.size() > 0) lines.push_back(fmt::format("{}: {}.", stalled.text(summary), stall));
  if (throttled > 0)
    lines.push_back(
        fmt::format("The device was throttled in {} of {} samples.", throttled, samples));
  return lines;
}

void add_result_remarks(Notes& notes, const Summary& summary) {
  SharedNotes warnings;
  SharedNotes method;
  for_each_result(summary, [&](const CaseSummary& item, const ResultSummary& result) {
    const ResultRecord& record = result.record;
    const auto add = [&](SharedNotes& list, const std::string& note) {
      list.add(note, record.variant, item.record.name);
    };
    // A tuning's remark is its setting, and a suite's headline names what was added or removed.
    if (record.task && summary.run.as_tuning() != nullptr) return;
    if (item.record.stopped_by == Stop::skipped || (item.record.is_benchmark() && record.excluded))
      return;
    if (!is_failure(record.status) && !record.message.empty())
      add(warnings, (record.status == Status::skipped ? "skipped; " : "") + record.message);
    if (has_comparing_off(record, item.record) && !item.record.is_benchmark() &&
        item.results.size() > 1)
      add(warnings, "its output was not compared");
    for (const std::string& remark : record.remarks) {
      if (!remark.starts_with(no_profile_remark) && remark != same_code_remark)
        add(is_about_method(remark) ? method : warnings, remark);
    }
    if (result.second_speedup && summary.cases.size() > 1)
      add(method,
          verdict_sentence("it", quoted_name(item.second_baseline), *result.second_speedup));
  });
  append(notes.warnings, warnings.lines(summary));
  append(notes.method, method.lines(summary));
}

/// Returns how the case's short calls were grouped into samples. Empty if they were not.
std::string grouping_remark(const CaseSummary& item) {
  if (item.record.stopped_by == Stop::imported) return "";
  for (const ResultSummary& result : item.results) {
    const ResultRecord& record = result.record;
    if (!result.times || record.samples.empty() || record.samples.front().calls <= 1) continue;
    const std::int64_t ring = find_value<std::int64_t>(item.record.settings, "measure.input_ring")
                                  .value_or(record.input_ring.value_or(1));
    return ring == 1 ? "Short calls were timed in groups, each on one input."
                     : fmt::format(
                           "Short calls were timed in groups, over up to {} inputs in turn.", ring);
  }
  return "";
}

Notes notes_on_case(const CaseSummary& item) {
  Notes notes;
  if (item.record.stopped_by == Stop::skipped) {
    if (!item.results.empty()) notes.warnings = {"skipped; " + item.results.front().record.message};
    return notes;
  }
  for (const std::string& remark : item.record.remarks)
    (is_about_method(remark) ? notes.method : notes.warnings).push_back(remark);
  const auto setting = [&](const char* name) {
    return find_value<std::string>(item.record.settings, name).value_or("");
  };
  if (setting("inputs") == "repeat")
    notes.warnings.emplace_back(
        "Every call had the same input, so a cache of answers would count.");
  if (!setting("stage").empty() && setting("stage") != "run")
    notes.warnings.push_back(fmt::format("Times are of the {} stage.", setting("stage")));
  if (setting("cache") == "cold")
    notes.method.emplace_back("The cache was flushed before each call.");
  if (std::ranges::any_of(item.results, &ResultSummary::sliced_samples))
    notes.method.emplace_back("The calls took turns in slices.");
  if (std::string grouping = grouping_remark(item); !grouping.empty())
    notes.method.push_back(std::move(grouping));
  return notes;
}

/// Lists each distinct note on the cases once. One that concerns only some of them names those.
Lines merged_case_notes(const Summary& summary, Lines Notes::* kind) {
  Lines order;
  std::map<std::string, Lines> cases_by_note;
  for (const CaseSummary& item : summary.cases) {
    const Notes notes = notes_on_case(item);
    for (const std::string& note : notes.*kind) {
      if (!cases_by_note.contains(note)) order.push_back(note);
      cases_by_note[note].push_back(item.record.name);
    }
  }
  for (std::string& note : order) {
    const Lines& cases = cases_by_note.at(note);
    if (note.starts_with("skipped; ") || cases.size() < count_unskipped(summary))
      note = fmt::format("{}: {}", cases_text(cases), note);
  }
  return order;
}

void add_run_remarks(Notes& notes, const Summary& summary) {
  // An import's remarks are among its cautions, and a tuning's are in its conclusion.
  if (!summary.run.is_measured()) return;
  for (const std::string& remark : summary.run.remarks) {
    if (summary.run.as_tuning() != nullptr && remark == summary.run.as_tuning()->outcome) continue;
    const bool explains_device = remark.starts_with(campaign::auto_chose_cpu);
    if (explains_device) notes.warnings.push_back(std::string(campaign::auto_chose_cpu) + ".");
    (explains_device ? notes.method : notes.warnings).push_back(remark);
  }
}

void add_interval_notes(Lines& lines, const Summary& summary) {
  for (const Overall& overall : summary.overall) {
    if (overall.speedup && overall.compared > 1) {
      lines.push_back(fmt::format("The mean speedup of {} is {}.", quoted_name(overall.variant),
                                  speedup_text(*overall.speedup)));
    }
  }
  bool has_interval = false;
  for_each_result(summary, [&](const CaseSummary& /*item*/, const ResultSummary& result) {
    has_interval = has_interval || (result.speedup && result.speedup->interval);
  });
  if (has_interval && !summary.run.is_measured()) {
    lines.push_back(fmt::format(
        "The intervals allow {:.0f}% for drift, since the two sides were not measured in turn.",
        100 * stats::default_time_drift));
  } else if (has_interval && summary.run.planned_comparisons > 1) {
    lines.push_back(
        fmt::format("The intervals of all {} comparisons hold together 95% of the time.",
                    summary.run.planned_comparisons));
  }
}

bool shows_psnr(const CaseSummary& item) {
  return std::ranges::any_of(item.results, [](const ResultSummary& result) {
    return result.approximate && result.record.accuracy.value_or(Accuracy{}).psnr_db;
  });
}

}  // namespace

Notes notes_of(const Summary& summary) {
  Notes notes;
  // A tuning keeps the default if its race is inconclusive, so there is nothing to settle.
  if (summary.run.as_tuning() == nullptr) notes.warnings = inconclusive_notes(summary);
  append(notes.warnings, disturbance_notes(summary));
  add_result_remarks(notes, summary);
  if (summary.run.as_tuning() == nullptr && std::ranges::any_of(summary.cases, shows_psnr)) {
    notes.warnings.emplace_back(
        "An output with a figure in dB is approximate. The figure is its PSNR; higher is closer.");
  }
  append(notes.warnings, merged_case_notes(summary, &Notes::warnings));
  append(notes.method, merged_case_notes(summary, &Notes::method));
  add_run_remarks(notes, summary);
  add_interval_notes(notes.method, summary);
  return notes;
}

Failures failures_of(const Summary& summary) {
  Failures failures;
  std::vector<Scope> scopes;
  std::map<std::tuple<std::string, Status, std::string>, std::size_t> places;
  for_each_result(summary, [&](const CaseSummary& item, const ResultSummary& result) {
    const ResultRecord& record = result.record;
    // Both sides of a task that was never raced hold the default setting's failure.
    if (!is_failure(record.status) || (item.record.stopped_by == Stop::trials && !record.baseline))
      return;
    // Each variant keeps a command that repeats its failure. Without one, the log is all there is.
    const std::string& distinction = record.debug_command.empty() ? record.log : record.variant;
    const auto [place, is_new] =
        places.try_emplace({distinction, record.status, record.message}, scopes.size());
    if (is_new) {
      scopes.emplace_back();
      failures.entries.push_back(
          {record.status, "", record.message, record.log, record.debug_command});
    }
    scopes[place->second].add(record.variant, item.record.name);
    ++failures.count;
  });
  for (std::size_t i = 0; i < scopes.size(); ++i)
    failures.entries[i].subject = scopes[i].text(summary);
  return failures;
}

}  // namespace decodebench::reports
