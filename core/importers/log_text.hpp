// Takes off what terminals, editors, mail and log collectors put around a tool's output.
#pragma once

#include <string>

namespace decodebench::importers {

/// Without escape sequences, and with a line feed for every line ending.
std::string plain_text(std::string text);

/// Without the times, levels, tags, ranks and quote marks that start its lines, and without any
/// start that most lines share.
std::string without_prefixes(const std::string& text);

}  // namespace decodebench::importers
