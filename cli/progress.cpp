#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "core/base/text.hpp"
#include "reports/listings/listings.hpp"

namespace decodebench::cli {

using namespace std::chrono_literals;

bool stderr_is_terminal() {
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) != 0 && terminal != nullptr && terminal != std::string("dumb");
}

void ProgressPrinter::info(const std::string& line) { print(printable(line)); }

void ProgressPrinter::began(const operations::Forecast& forecast) {
  forecast_ = &forecast;
  later_cases_estimate_ = operations::total_length(forecast.estimates);
  last_shown_ = steady_now();
  if (quiet_) return;
  for (const std::string& remark : forecast.plan.remarks) print_status(remark);
  for (const std::string& line : reports::unloadable_variant_notes(forecast.plan))
    print_status(line);
  print_status(reports::plan_headline(forecast.plan, forecast.estimates));
  if (later_cases_estimate_ < 15min) return;
  print_status("Ctrl-C keeps what has been measured, and --resume goes on from there.");
  print_status("--filter and --set iterations=N shorten it.");
}

void ProgressPrinter::case_began(std::size_t index) {
  case_index_ = index;
  later_cases_estimate_ -= forecast_->estimates[index].length;
  case_began_ = steady_now();
  expected_case_end_ = case_began_ + forecast_->estimates[index].length;
}

std::string ProgressPrinter::prefix() const {
  return fmt::format("[{}/{}] {}", case_index_ + 1, forecast_->plan.cases.size(),
                     printable(forecast_->plan.cases[case_index_].name));
}

Seconds ProgressPrinter::time_left() const {
  // The extra 30 s keeps one short case from swinging the whole estimate.
  const double correction = (finished_actual_ + 30s) / (finished_estimate_ + 30s);
  return std::max(expected_case_end_ - steady_now(), Seconds{}) +
         later_cases_estimate_ * correction;
}

bool ProgressPrinter::is_update_due() const {
  // Updates are rare, because the program that displays them competes with the variant for a core.
  return !quiet_ && steady_now() - last_shown_ >= (redraws_ ? Seconds(200ms) : Seconds(30s));
}

void ProgressPrinter::step(const std::string& activity) {
  if (is_update_due())
    show_update(fmt::format("{}: {}; about {} left", prefix(), printable(activity),
                            format_rough_time(time_left())));
}

void ProgressPrinter::suite_step(const std::string& activity, Seconds left) {
  if (is_update_due())
    show_update(fmt::format("{}; about {} left", printable(activity), format_rough_time(left)));
}

void ProgressPrinter::show_update(const std::string& line) {
  if (!redraws_) {
    print(line);
    return;
  }
  // Line wrapping is turned off while this prints, because a wrapped line could not be redrawn.
  std::cerr << "\r\x1b[K\x1b[?7l" + line + "\x1b[?7h";
  has_live_line_ = true;
  last_shown_ = steady_now();
}

void ProgressPrinter::case_ended(const CaseRecord& record) {
  const Seconds elapsed = steady_now() - case_began_;
  finished_actual_ += elapsed;
  finished_estimate_ += forecast_->estimates[case_index_].length;
  expected_case_end_ = steady_now();
  std::string line = prefix() + ": done in " + format_rough_time(elapsed);
  for (const ResultRecord& result : record.results) {
    if (!is_failure(result.status)) continue;
    line += fmt::format("; {}: {}", printable(result.variant), name_of(result.status));
  }
  if (case_index_ + 1 < forecast_->plan.cases.size())
    line += "; about " + format_rough_time(time_left()) + " left";
  print(line);
}

void ProgressPrinter::clear() {
  if (has_live_line_) std::cerr << "\r\x1b[K";
  has_live_line_ = false;
}

void ProgressPrinter::print(const std::string& line) {
  if (quiet_) return;
  clear();
  std::cerr << line + "\n";
  last_shown_ = redraws_ ? Seconds{} : steady_now();
}

}  // namespace decodebench::cli
