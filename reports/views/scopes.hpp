// Merges the notes that several results share, and names those results.
#pragma once

#include "core/analysis/summary.hpp"

namespace decodebench::reports {

/// The results that a note concerns.
class Scope {
 public:
  void add(const std::string& variant, const std::string& case_name);
  [[nodiscard]] std::size_t size() const;
  /// Names the results briefly, as in "new", "new on Small" or "Every variant on 5 cases".
  [[nodiscard]] std::string text(const analysis::Summary& summary) const;

 private:
  struct Variant {
    std::string name;
    std::vector<std::string> cases;
  };
  std::vector<Variant> variants_;
};

/// Collects notes on results, in the order of their first mention.
class SharedNotes {
 public:
  void add(const std::string& note, const std::string& variant, const std::string& case_name);
  /// Gives each distinct note as "new on Small: the note."
  [[nodiscard]] std::vector<std::string> lines(const analysis::Summary& summary) const;

 private:
  std::vector<std::string> order_;
  std::map<std::string, Scope> scopes_;
};

/// Counts the cases that the campaign does not skip.
std::size_t count_unskipped(const analysis::Summary& summary);
/// Names the cases if that takes few words, or else counts them.
std::string cases_text(const std::vector<std::string>& names);

}  // namespace decodebench::reports
