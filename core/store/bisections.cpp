// Stores the steps and the findings of bisections, which search for the commit that slowed a case.
#include "core/store/store.hpp"

namespace decodebench::store {

std::vector<BisectionStep> Store::bisection_steps(const std::string& search) const {
  std::vector<BisectionStep> steps;
  for (Statement row = database_.query(
           "SELECT * FROM raw_bisection_steps WHERE search = ? ORDER BY id", {search});
       row.step();)
    steps.push_back({row.text("older"), row.text("newer"), row.integer_or_none("run_id"),
                     row.text("obstacle")});
  return steps;
}

void Store::add_bisection_step(const std::string& search, const BisectionStep& step) {
  database_.execute("INSERT INTO raw_bisection_steps VALUES (NULL,?,?,?,?,?)",
                    {search, step.older, step.newer, step.run, step.obstacle});
}

void Store::record_regression(std::int64_t run, const std::string& parent) {
  database_.execute("UPDATE raw_runs SET slower_than = ? WHERE id = ?", {parent, run});
  mark_stale(run);
  refresh_changes();
}

void Store::delete_bisections(const std::string& prefix) {
  database_.execute("DELETE FROM raw_bisection_steps WHERE instr(search, ?) = 1", {prefix});
}

}  // namespace decodebench::store
