// Shows a run's progress on standard error.
#pragma once

#include "cli/command.hpp"
#include "cli/live_line.hpp"
#include "core/operations/run.hpp"

namespace decodebench::cli {

/// Prints a line for each finished case. A live line says what is being done, and how long the run
/// will yet take.
class ProgressPrinter final : public operations::Progress {
 public:
  explicit ProgressPrinter(bool quiet);

  void notice(const std::string& line) override;
  void info(const std::string& line) override;
  void began(const operations::Forecast& forecast) override;
  void case_began(std::size_t index) override;
  void step(const std::string& activity) override;
  void replicate_ended(const operations::RaceState& race) override;
  void case_ended(const CaseRecord& record) override;
  void suite_step(const std::string& activity, const operations::SuiteState& suite) override;
  /// Erases the live line for good. It must be called before anything else is printed.
  void finish() { line_.reset(); }

 private:
  /// Makes a change to the state below, unless the run is quiet.
  void update(const std::function<void()>& change);
  void print(const std::string& line);
  [[nodiscard]] std::string live_text() const;
  [[nodiscard]] std::string time_left_text() const;

  const operations::Forecast* forecast_ = nullptr;
  bool has_profiling_ = false;
  std::optional<operations::TimeLeft> time_left_;
  std::size_t case_index_ = 0;
  std::string case_label_;
  std::string activity_;          // empty for work that has no estimate, such as a build
  Seconds began_ = steady_now();  // the start of that work, or of the case
  std::optional<LiveLine> line_;  // last, since its thread reads the rest
};

}  // namespace decodebench::cli
