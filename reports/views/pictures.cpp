// Each variant's picture, and where it differs from the exact one.
#include <fmt/core.h>

#include <cmath>

#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// "sd: original 121.3 dB, optimized 38.0 dB"
std::string headline_of(const CaseSummary& item) {
  std::vector<std::string> parts;
  for (const ResultSummary& result : item.results) {
    const ResultRecord& record = result.record;
    if (!record.thumbnails) continue;
    const double psnr = record.accuracy.value_or(Accuracy{}).psnr_db.value_or(NAN);
    const std::string quality = is_failure(record.status) ? std::string(name_of(record.status))
                                : std::isfinite(psnr)     ? fmt::format("{:.1f} dB", psnr)
                                : record.thumbnails->largest_difference == 0 ? "exact"
                                                                             : "";
    if (!quality.empty()) parts.push_back(shortened(record.variant, 48) + " " + quality);
  }
  return item.record.name + (parts.empty() ? "" : ": " + join(parts, ", "));
}

Pictures pictures_of(const CaseSummary& item, const RunRecord& run) {
  Pictures pictures;
  const std::string* shown = nullptr;
  for (const ResultSummary& result : item.results) {
    if (!result.record.thumbnails) continue;
    const Thumbnails& small = *result.record.thumbnails;
    if (shown == nullptr || *shown != small.expected)
      pictures.groups.push_back(
          {{small.expected, shown == nullptr ? "reference" : "reference, on another input",
            small.full_expected}});
    shown = &small.expected;
    const double percent = 100 * small.largest_difference;
    pictures.groups.push_back(
        {{small.output, shortened(result.record.variant, 48) + ": " + output_text(result, run),
          small.full_output},
         {small.difference,
          percent < 0.01 ? "off by under 0.01%" : fmt::format("off by up to {:.3g}%", percent),
          small.full_difference}});
  }
  return pictures;
}

}  // namespace

/// Where they would make the page too large to post, those that differ most are kept.
void add_pictures(Blocks& blocks, const Summary& summary) {
  std::multimap<double, std::size_t, std::greater<>> worst_first;
  for (std::size_t i = 0; i < summary.cases.size(); ++i) {
    double worst = -1;
    for (const ResultSummary& result : summary.cases[i].results) {
      const std::optional<Thumbnails>& small = result.record.thumbnails;
      if (small)
        worst = std::max(worst,
                         is_failure(result.record.status) ? HUGE_VAL : small->largest_difference);
    }
    if (worst >= 0) worst_first.emplace(worst, i);
  }
  if (worst_first.empty()) return;
  constexpr std::size_t budget = 4U << 20U;  // a page spells three bytes with four
  constexpr std::size_t budget_in_full = 12U << 20U;
  std::size_t spent = 0;
  std::size_t spent_in_full = 0;
  std::map<std::size_t, Block> kept;
  for (const auto& [worst, i] : worst_first) {
    if (spent > budget) break;
    Pictures pictures = pictures_of(summary.cases[i], summary.run);
    for (auto& group : pictures.groups) {
      for (Pictures::Png& png : group) {
        spent += png.bytes.size();
        spent_in_full += png.full_size.size();
        if (spent_in_full > budget_in_full) png.full_size.clear();
      }
    }
    kept.emplace(i, framed(Group::Frame::card, {{pictures}}, headline_of(summary.cases[i]),
                           kept.size() < most_open_cards));
  }
  Blocks cards;
  for (auto& [i, card] : kept) cards.push_back(std::move(card));
  const Paragraph cut{
      fmt::format("These are the {} of {} cases that differ most. report --case shows any other.",
                  kept.size(), worst_first.size())};
  blocks.push_back(section(
      "Pictures",
      "Each variant's answer to one check input, and where it differs from the exact answer. Click "
      "a picture to see it at full size.",
      {{Ramp{}},
       {cut, kept.size() < worst_first.size() ? page : 0},
       {Paragraph{
            "Only those that differ most are here at full size. report --case shows any other."},
        spent_in_full > budget_in_full ? page : 0},
       framed(Group::Frame::cards, std::move(cards))},
      page));
}

}  // namespace decodebench::reports
