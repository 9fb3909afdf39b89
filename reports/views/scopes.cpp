#include "reports/views/scopes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"

namespace decodebench::reports {
namespace {

constexpr std::size_t max_named = 3;

}  // namespace

void Scope::add(const std::string& variant, const std::string& case_name) {
  Variant* entry = find_named(variants_, variant);
  if (entry == nullptr) entry = &variants_.emplace_back(Variant{variant});
  if (entry->cases.empty() || entry->cases.back() != case_name) entry->cases.push_back(case_name);
}

std::size_t Scope::size() const {
  std::size_t count = 0;
  for (const Variant& variant : variants_) count += variant.cases.size();
  return count;
}

std::string Scope::text(const Summary& summary) const {
  const auto where = [&](const Variant& variant, const char* everywhere_text) {
    return variant.cases.size() >= count_unskipped(summary) ? everywhere_text
                                                            : " on " + cases_text(variant.cases);
  };
  const bool share_cases = std::ranges::all_of(
      variants_, [&](const Variant& variant) { return variant.cases == variants_.front().cases; });
  std::vector<std::string> parts;
  parts.reserve(variants_.size());
  for (const Variant& variant : variants_)
    parts.push_back(quoted_name(variant.name) +
                    (share_cases ? "" : where(variant, " on every case")));
  if (!share_cases)
    return parts.size() > max_named ? count_of(size(), "result") : join(parts, ", and ");
  const bool is_everyone = parts.size() > 1 && parts.size() == summary.totals.size();
  return (!is_everyone        ? first_few(parts)
          : parts.size() == 2 ? "Both variants"
                              : "Every variant") +
         where(variants_.front(), "");
}

void SharedNotes::add(const std::string& note, const std::string& variant,
                      const std::string& case_name) {
  if (!scopes_.contains(note)) order_.push_back(note);
  scopes_[note].add(variant, case_name);
}

std::vector<std::string> SharedNotes::lines(const Summary& summary) const {
  std::vector<std::string> lines;
  lines.reserve(order_.size());
  for (const std::string& note : order_) {
    lines.push_back(fmt::format("{}: {}{}", scopes_.at(note).text(summary),
                                join(split(note, '\n'), " "), note.ends_with('.') ? "" : "."));
  }
  return lines;
}

std::size_t count_unskipped(const Summary& summary) {
  return std::ranges::count_if(summary.cases, [](const CaseSummary& item) {
    return item.record.stopped_by != Stop::skipped;
  });
}

std::string cases_text(const std::vector<std::string>& names) {
  constexpr std::size_t max_width = 60;
  const std::string list = first_few(names);
  const bool is_long = names.size() > max_named || (names.size() > 1 && list.size() > max_width);
  return is_long ? count_of(names.size(), "case") : list;
}

}  // namespace decodebench::reports
