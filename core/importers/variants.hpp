// Decides what the variants of an import are: files, folders, benchmarks or a parameter's values.
#pragma once

#include "core/importers/detect.hpp"

namespace decodebench::importers {

using Names = std::vector<std::string>;

/// The values of one of the entries' fields, in their order.
Names distinct(const std::vector<Source>& sources, std::string Entry::* field);

/// Gives every entry its variant. Returns the baseline, or nothing if `wanted` fits none. Throws an
/// InputError if the files could be meant in several ways.
std::optional<std::string> assign_variants(std::vector<Source>& sources, const std::string& wanted,
                                           Names& remarks);

}  // namespace decodebench::importers
