// Strips what terminals, editors, mail and log collectors put around a tool's output.
#pragma once

#include <string>

namespace decodebench::importers {

/// Removes escape sequences and byte-order marks, and turns every line ending into a line feed.
std::string strip_escapes(std::string text);

/// Removes the timestamps, levels, tags, ranks and quote marks that start lines, and any other
/// prefix that most lines share.
std::string strip_prefixes(const std::string& text);

}  // namespace decodebench::importers
