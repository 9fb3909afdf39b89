// Builds the HTML section that shows each variant's picture and its difference from the reference.
#include <fmt/core.h>

#include <cmath>

#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// Returns a title such as "sd: original 121.3 dB, optimized 38.0 dB".
std::string card_title(const CaseSummary& item) {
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
  const std::string* last_reference = nullptr;
  for (const ResultSummary& result : item.results) {
    if (!result.record.thumbnails) continue;
    const Thumbnails& thumbnails = *result.record.thumbnails;
    if (last_reference == nullptr || *last_reference != thumbnails.expected)
      pictures.groups.push_back(
          {{thumbnails.expected,
            last_reference == nullptr ? "reference" : "reference, on another input",
            thumbnails.full_expected}});
    last_reference = &thumbnails.expected;
    const double percent = 100 * thumbnails.largest_difference;
    pictures.groups.push_back(
        {{thumbnails.output,
          shortened(result.record.variant, 48) + ": " + output_text(result, item, run),
          thumbnails.full_output},
         {thumbnails.difference,
          percent < 0.01 ? "off by under 0.01%" : fmt::format("off by up to {:.3g}%", percent),
          thumbnails.full_difference}});
  }
  return pictures;
}

}  // namespace

/// If the pictures would make the page too large to post, only the cases that differ most are kept.
void add_pictures(Blocks& blocks, const Summary& summary) {
  std::multimap<double, std::size_t, std::greater<>> worst_first;
  for (std::size_t i = 0; i < summary.cases.size(); ++i) {
    double worst = -1;
    for (const ResultSummary& result : summary.cases[i].results) {
      const std::optional<Thumbnails>& thumbnails = result.record.thumbnails;
      if (thumbnails)
        worst = std::max(
            worst, is_failure(result.record.status) ? HUGE_VAL : thumbnails->largest_difference);
    }
    if (worst >= 0) worst_first.emplace(worst, i);
  }
  if (worst_first.empty()) return;
  // Both limits count PNG bytes, which base64 makes a third larger in the page.
  constexpr std::size_t max_thumbnail_bytes = 4U << 20U;
  constexpr std::size_t max_full_size_bytes = 12U << 20U;
  std::size_t thumbnail_bytes = 0;
  std::size_t full_size_bytes = 0;
  std::map<std::size_t, Block> cards_by_case;
  for (const auto& [worst, i] : worst_first) {
    if (thumbnail_bytes > max_thumbnail_bytes) break;
    Pictures pictures = pictures_of(summary.cases[i], summary.run);
    for (auto& group : pictures.groups) {
      for (Pictures::Png& png : group) {
        thumbnail_bytes += png.bytes.size();
        full_size_bytes += png.full_size.size();
        if (full_size_bytes > max_full_size_bytes) png.full_size.clear();
      }
    }
    cards_by_case.emplace(i,
                          make_group(Group::Frame::card, {{pictures}}, card_title(summary.cases[i]),
                                     cards_by_case.size() < max_open_cards));
  }
  Blocks cards;
  for (auto& [i, card] : cards_by_case) cards.push_back(std::move(card));
  const Paragraph omission_note{
      fmt::format("These are the {} of {} cases that differ most. report --case shows any other.",
                  cards_by_case.size(), worst_first.size())};
  blocks.push_back(section(
      "Pictures",
      "Each variant's answer to one check input, and where it differs from the exact answer. Click "
      "a picture to see it at full size.",
      {{ColourScale{}},
       {omission_note, cards_by_case.size() < worst_first.size() ? html : nowhere},
       {Paragraph{
            "Only those that differ most are here at full size. report --case shows any other."},
        full_size_bytes > max_full_size_bytes ? html : nowhere},
       make_group(Group::Frame::cards, std::move(cards))},
      html));
}

}  // namespace decodebench::reports
