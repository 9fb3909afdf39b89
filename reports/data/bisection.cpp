// A search for a slow commit as JSON.
#include "reports/data/data.hpp"
#include "reports/data/json.hpp"

namespace decodebench::reports {

std::string json_of(const operations::Bisection& found) {
  Json races = Json::array();
  for (const operations::Bisection::Attempt& attempt : found.attempts) {
    Json race{{"older", attempt.older.hash},
              {"newer", attempt.newer.hash},
              {"run", attempt.run},
              {"obstacle", text_or_null(attempt.obstacle)}};
    add_speedup(race, attempt.speedup);
    races += race;
  }
  const bool is_slower = found.outcome != revisions::Step::Kind::no_slowdown;
  const bool named = found.names_commit();
  return dump({{"schema", json_schema},
               {"outcome", named       ? "commit"
                           : is_slower ? "range"
                                       : "no_slowdown"},
               {"commit", named ? Json(found.newer.hash) : Json()},
               {"subject", named ? Json(found.newer.subject) : Json()},
               {"range", is_slower ? Json(found.older.hash + ".." + found.newer.hash) : Json()},
               {"case", found.case_name},
               {"slowdown_percent", found.step_slowdown_percent},
               {"whole_slowdown_percent", found.whole_slowdown_percent},
               {"races", races}});
}

}  // namespace decodebench::reports
