// Converts SVG to PNG.
#pragma once

#include <string>

namespace decodebench::reports::plot {

/// Throws an InputError if this build has no rasteriser.
void require_rasteriser();
/// Renders at twice the drawing's size, or smaller if that would pass Cairo's limit.
std::string rasterise(const std::string& svg);

/// The function that the rasteriser's library exports. It puts the PNG in `result`, or returns
/// false and puts the reason there. The library is loaded on demand, since librsvg and its fifty
/// dependencies would slow every command's start.
using Rasteriser = bool(const std::string& svg, std::string& result);

}  // namespace decodebench::reports::plot
