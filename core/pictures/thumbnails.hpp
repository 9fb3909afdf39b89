// An answer, the answer that was expected and their difference, small enough to keep for every run.
#pragma once

#include <array>
#include <string_view>

#include "core/protocol/descriptions.hpp"
#include "core/records/result.hpp"

namespace decodebench::pictures {

/// The colours of a difference map. The first is for 0.01% of the output's range or less, and each
/// further one for ten times as much. The scale is fixed, so any two maps can be compared.
inline constexpr std::array<std::array<int, 3>, 5> difference_colours{
    {{12, 12, 28}, {72, 28, 130}, {200, 56, 96}, {250, 160, 40}, {255, 252, 220}}};

/// Of the first image of the first output, whose bytes the two views are. The problem must have
/// pictures. A pixel of the map shows the worst of those that it covers, so a thin seam stays
/// visible.
Thumbnails make_thumbnails(const Problem& problem, std::string_view output,
                           std::string_view expected, bool with_full_size = false);

}  // namespace decodebench::pictures
