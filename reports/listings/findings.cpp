// What `check` prints.
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "reports/data/json.hpp"
#include "reports/listings/listings.hpp"
#include "reports/writers/text_table.hpp"

namespace decodebench::reports {

using check::CheckResult;
using check::Finding;

namespace {

/// Says whether the plugin passed, and names the first test that it failed.
std::string headline(const check::Findings& findings) {
  std::vector<std::string> counts;
  for (const CheckResult outcome :
       {CheckResult::failed, CheckResult::warning, CheckResult::skipped, CheckResult::passed}) {
    const std::size_t number = check::count(findings, outcome);
    if (number > 0)
      counts.push_back(outcome == CheckResult::warning
                           ? count_of(number, "warning")
                           : fmt::format("{} {}", number, name_of(outcome)));
  }
  const auto failed = std::ranges::find(findings, CheckResult::failed, &Finding::outcome);
  return wrap(failed == findings.end()
                  ? fmt::format("The plugin fails no test: {}.", join(counts, ", "))
                  : fmt::format("The plugin fails the test '{}' of {}. In all: {}.",
                                info_of(failed->test).name, failed->subject, join(counts, ", ")));
}

}  // namespace

std::string findings_text(const check::Findings& findings) {
  TextTable table("ll");
  const std::string* subject = nullptr;
  for (const Finding& finding : findings) {
    if (subject == nullptr || *subject != finding.subject) table.add_wrapped(finding.subject);
    subject = &finding.subject;
    const bool failed = finding.outcome == CheckResult::failed;
    const bool fits_on_one_line = !failed && finding.detail.size() < 60;
    table.add_row(
        {std::string("  ") + (failed ? "FAILED" : name_of(finding.outcome)),
         info_of(finding.test).name +
             (fits_on_one_line && !finding.detail.empty() ? " (" + finding.detail + ")" : "")});
    if (fits_on_one_line) continue;
    table.add_message(finding.detail, 6);
    if (!failed) continue;
    table.add_log_tail(finding.log, 6);
    table.add_wrapped(info_of(finding.test).rule, 6);
    if (!finding.debug_command.empty()) table.add_verbatim(finding.debug_command, 6);
  }
  return headline(findings) + "\n" + table.render();
}

std::string findings_json(const check::Findings& findings, const std::string& library) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    const bool failed = finding.outcome == CheckResult::failed;
    list += Json{{"subject", finding.subject},
                 {"test", info_of(finding.test).name},
                 {"outcome", name_of(finding.outcome)},
                 {"detail", text_or_null(finding.detail)},
                 {"rule", failed ? Json(info_of(finding.test).rule) : Json()},
                 {"case", text_or_null(failed ? finding.case_arguments : "")},
                 {"debug_command", text_or_null(finding.debug_command)},
                 {"log", text_or_null(finding.log)}};
  }
  return dump({{"schema", json_schema},
               {"library", library},
               {"passed", check::count(findings, CheckResult::failed) == 0},
               {"findings", list}});
}

}  // namespace decodebench::reports
