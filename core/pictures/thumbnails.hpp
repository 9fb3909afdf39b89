// Draws an output, the expected output and their difference, small enough to store with every run.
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

/// Draws the first image, or the first clip's last frame. `output` and `expected` are the bytes of
/// the first output tensor, and has_pictures(problem) must be true. Each pixel of the difference
/// map shows the largest difference that it covers, so a thin seam stays visible.
Thumbnails make_thumbnails(const Problem& problem, std::string_view output,
                           std::string_view expected, bool with_full_size = false);

}  // namespace decodebench::pictures
