// Shows a run's progress on standard error.
#pragma once

#include "cli/command.hpp"
#include "core/operations/run.hpp"

namespace decodebench::cli {

/// Whether standard error is a terminal that understands escape sequences.
bool stderr_is_terminal();

/// On a terminal, this keeps redrawing one line. Elsewhere it prints a line for each case, and one
/// every 30 s within a long case.
class ProgressPrinter final : public operations::Progress {
 public:
  explicit ProgressPrinter(bool quiet) : quiet_(quiet), redraws_(!quiet && stderr_is_terminal()) {}
  ProgressPrinter(const ProgressPrinter&) = delete;
  ProgressPrinter& operator=(const ProgressPrinter&) = delete;
  ~ProgressPrinter() override { clear(); }

  void notice(const std::string& line) override { print_status(line); }
  void info(const std::string& line) override;
  void began(const operations::Forecast& forecast) override;
  void case_began(std::size_t index) override;
  void step(const std::string& activity) override;
  void case_time_left(Seconds left) override { expected_case_end_ = steady_now() + left; }
  void case_ended(const CaseRecord& record) override;
  void suite_step(const std::string& activity, Seconds left) override;
  void clear();

 private:
  /// Whether enough time has passed for another line of progress.
  [[nodiscard]] bool is_update_due() const;
  void show_update(const std::string& line);
  [[nodiscard]] std::string prefix() const;
  [[nodiscard]] Seconds time_left() const;
  void print(const std::string& line);

  const operations::Forecast* forecast_ = nullptr;
  bool quiet_;
  bool redraws_;
  bool has_live_line_ = false;
  std::size_t case_index_ = 0;
  Seconds case_began_{};
  Seconds expected_case_end_{};
  Seconds last_shown_ = steady_now();
  Seconds later_cases_estimate_{};
  // The finished cases' estimated and actual times. Their ratio corrects the remaining estimates.
  Seconds finished_estimate_{};
  Seconds finished_actual_{};
};

}  // namespace decodebench::cli
