// Decides what the variants of an import are: files, folders, benchmarks or a parameter's values.
#pragma once

#include "core/importers/detect.hpp"

namespace decodebench::importers {

using Names = std::vector<std::string>;

/// Returns the distinct values of one of the entries' fields, in order of first appearance.
Names distinct(const std::vector<Source>& sources, std::string Entry::* field);

/// Gives every entry its variant. Returns the baseline, or nullopt if `wanted` matches no variant.
/// Throws an InputError if the files are ambiguous.
std::optional<std::string> assign_variants(std::vector<Source>& sources, const std::string& wanted,
                                           Names& remarks);

}  // namespace decodebench::importers
