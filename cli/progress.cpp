#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "core/base/text.hpp"
#include "reports/listings/listings.hpp"

namespace decodebench::cli {

using namespace std::chrono_literals;

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) != 0 && terminal != nullptr && terminal != std::string("dumb");
}

void ProgressPrinter::info(const std::string& line) { print(printable(line)); }

void ProgressPrinter::began(const operations::Forecast& forecast) {
  forecast_ = &forecast;
  later_cases_ = operations::total_length(forecast.estimates);
  last_shown_ = steady_now();
  if (quiet_) return;
  for (const std::string& remark : forecast.plan.remarks) announce(remark);
  for (const std::string& line : reports::unloadable_variant_notes(forecast.plan)) announce(line);
  announce(reports::plan_headline(forecast.plan, forecast.estimates));
  if (later_cases_ < 15min) return;
  announce("Ctrl-C keeps what has been measured, and --resume goes on from there.");
  announce("--filter and --set iterations=N shorten it.");
}

void ProgressPrinter::case_began(std::size_t index) {
  index_ = index;
  later_cases_ -= forecast_->estimates[index].length;
  case_began_ = steady_now();
  case_ends_ = case_began_ + forecast_->estimates[index].length;
}

std::string ProgressPrinter::prefix() const {
  return fmt::format("[{}/{}] {}", index_ + 1, forecast_->plan.cases.size(),
                     printable(forecast_->plan.cases[index_].name));
}

Seconds ProgressPrinter::time_left() const {
  // The added time keeps one short case from swinging the whole estimate.
  const double correction = (taken_ + 30s) / (estimated_ + 30s);
  return std::max(case_ends_ - steady_now(), Seconds{}) + later_cases_ * correction;
}

void ProgressPrinter::step(const std::string& activity) {
  // Seldom, since whatever shows the line competes with the variant for a core.
  if (quiet_ || steady_now() - last_shown_ < (terminal_ ? Seconds(200ms) : Seconds(30s))) return;
  const std::string line = fmt::format("{}: {}; about {} left", prefix(), printable(activity),
                                       format_length(time_left()));
  if (!terminal_) {
    print(line);
    return;
  }
  // Wrapping is off meanwhile, or a long line could not be redrawn.
  std::cerr << "\r\x1b[K\x1b[?7l" + line + "\x1b[?7h";
  drawn_ = true;
  last_shown_ = steady_now();
}

void ProgressPrinter::case_ended(const CaseRecord& record) {
  const Seconds taken = steady_now() - case_began_;
  taken_ += taken;
  estimated_ += forecast_->estimates[index_].length;
  case_ends_ = steady_now();
  std::string line = prefix() + ": done in " + format_length(taken);
  for (const ResultRecord& result : record.results) {
    if (!is_failure(result.status)) continue;
    line += fmt::format("; {}: {}", printable(result.variant), name_of(result.status));
  }
  if (index_ + 1 < forecast_->plan.cases.size())
    line += "; about " + format_length(time_left()) + " left";
  print(line);
}

void ProgressPrinter::clear() {
  if (drawn_) std::cerr << "\r\x1b[K";
  drawn_ = false;
}

void ProgressPrinter::print(const std::string& line) {
  if (quiet_) return;
  clear();
  std::cerr << line + "\n";
  last_shown_ = terminal_ ? Seconds{} : steady_now();
}

}  // namespace decodebench::cli
