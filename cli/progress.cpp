#include "cli/progress.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "reports/listings/listings.hpp"

namespace decodebench::cli {

using namespace std::chrono_literals;

ProgressPrinter::ProgressPrinter(bool quiet) {
  if (!quiet) line_.emplace([this] { return live_text(); });
}

void ProgressPrinter::update(const std::function<void()>& change) {
  if (line_) line_->update(change);
}

void ProgressPrinter::print(const std::string& line) {
  if (line_) line_->print(printable(line));
}

void ProgressPrinter::notice(const std::string& line) {
  if (line_) {
    info(line);
  } else {
    print_status(line);
  }
}

void ProgressPrinter::info(const std::string& line) {
  update([&] {
    activity_.clear();
    began_ = steady_now();
  });
  print(line);
}

void ProgressPrinter::began(const operations::Forecast& forecast) {
  forecast_ = &forecast;
  update([&] {
    has_profiling_ = forecast.has_profiling;
    time_left_.emplace(forecast.estimates, steady_now());
  });
  for (const std::string& remark : forecast.plan.remarks) print(remark);
  for (const std::string& line : reports::unloadable_variant_notes(forecast.plan)) print(line);
  print(reports::plan_headline(forecast.plan, forecast.estimates) +
        (has_profiling_ ? ", before profiling" : ""));
  if (operations::total_length(forecast.estimates).time < 15min) return;
  print("Ctrl-C keeps what has been measured, and --resume goes on from there.");
  print("--filter and --set iterations=N shorten it.");
}

void ProgressPrinter::case_began(std::size_t index) {
  update([&] {
    case_index_ = index;
    case_label_ = fmt::format("[{}/{}] {}", index + 1, forecast_->plan.cases.size(),
                              forecast_->plan.cases[index].name);
    activity_ = case_label_ + ": starting";
    began_ = steady_now();
    time_left_.value().begin_case(index, began_);
  });
}

void ProgressPrinter::step(const std::string& activity) {
  update([&] { activity_ = case_label_ + ": " + activity; });
}

void ProgressPrinter::replicate_ended(const operations::RaceState& race) {
  update([&] { time_left_.value().end_replicate(race, steady_now()); });
}

void ProgressPrinter::suite_step(const std::string& activity, const operations::SuiteState& suite) {
  update([&] {
    activity_ = activity;
    time_left_.value().begin_suite_replicate(suite, steady_now());
  });
}

void ProgressPrinter::case_ended(const CaseRecord& record) {
  std::string line = case_label_ + ": done in " + format_rough_time(steady_now() - began_);
  for (const ResultRecord& result : record.results) {
    if (is_failure(result.status))
      line += fmt::format("; {}: {}", result.variant, name_of(result.status));
  }
  update([&] {
    activity_.clear();
    began_ = steady_now();
    time_left_.value().end_case(record, began_);
    if (case_index_ + 1 < forecast_->plan.cases.size()) line += "; " + time_left_text();
  });
  print(line);
}

std::string ProgressPrinter::time_left_text() const {
  return time_left_.value().text(steady_now()) + (has_profiling_ ? ", before profiling" : "");
}

std::string ProgressPrinter::live_text() const {
  if (!activity_.empty()) return printable(activity_) + "; " + time_left_text();
  const Seconds elapsed = steady_now() - began_;
  return elapsed < 2s ? "" : fmt::format("Still working ({} so far)", format_rough_time(elapsed));
}

}  // namespace decodebench::cli
