// Puts into one or two sentences how a variant fared against its baseline, on any number of cases.
#pragma once

#include "reports/document/document.hpp"

namespace decodebench::reports {

struct CaseOutcome {
  std::string name;  ///< empty for a lone case whose name says nothing
  Status status = Status::ok;
  std::optional<Speedup> speedup = {};
};

/// One side's results against the other's. The two names are as a sentence gives them.
struct Matchup {
  std::string subject;
  std::string baseline;
  std::vector<CaseOutcome> outcomes;
  std::string noun = "case";
  std::optional<Speedup> mean = {};  ///< the geometric mean of the speedups
  std::size_t cases_in_mean = 0;
};

/// Returns the sentence, figure and colour of the matchup's card. Failures come first, and then
/// slowdowns. The mean leads only if it speaks for every case.
Conclusion headline(const Matchup& matchup);

/// Whether a speedup is so small, and its interval so placed, that it suggests no change.
bool shows_no_change(const Speedup& speedup);
/// Returns a sentence such as "new is 2.36 times as fast as old on Small." `where` is the
/// " on Small", and may be empty.
std::string verdict_sentence(const std::string& subject, const std::string& baseline,
                             const Speedup& speedup, const std::string& where = "");

/// Says what a failed variant did, as in "gave a wrong answer" or "crashed".
std::string failure_verb(Status status);
/// Names a failure for a card, as in "Wrong answer".
std::string failure_title(Status status);

}  // namespace decodebench::reports
