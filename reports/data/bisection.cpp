// Writes the result of `bisect` as JSON.
#include "reports/data/data.hpp"
#include "reports/data/json.hpp"

namespace decodebench::reports {

std::string json_of(const operations::Bisection& bisection) {
  Json races = Json::array();
  for (const operations::Bisection::Attempt& attempt : bisection.attempts) {
    Json race{{"older", attempt.older.hash},
              {"newer", attempt.newer.hash},
              {"run", attempt.run},
              {"obstacle", text_or_null(attempt.obstacle)}};
    add_speedup(race, attempt.speedup);
    races += race;
  }
  const bool is_slower = bisection.outcome != revisions::Step::Kind::no_slowdown;
  const bool found_commit = bisection.names_commit();
  Json document{
      {"schema", json_schema},
      {"outcome", found_commit ? "commit"
                  : is_slower  ? "range"
                               : "no_slowdown"},
      {"commit", found_commit ? Json(bisection.newer.hash) : Json()},
      {"subject", found_commit ? Json(bisection.newer.subject) : Json()},
      {"range", is_slower ? Json(bisection.older.hash + ".." + bisection.newer.hash) : Json()},
      {"case", bisection.case_name},
      {"slowdown_percent", bisection.step_slowdown_percent},
      {"whole_slowdown_percent", bisection.whole_slowdown_percent},
      {"races", races}};
  if (bisection.profiled) {
    const analysis::CaseSummary& item = bisection.profiled->cases.front();
    add_profile(document, item, item.results.back());
  }
  return dump(document);
}

}  // namespace decodebench::reports
