// The SQL that defines the store's tables and views, as one migration step for each version.
#pragma once

#include <span>
#include <string_view>

namespace decodebench::store {

/// Step n takes a store from version n to n + 1; an empty file is version 0. A released step is
/// never edited: add another.
std::span<const std::string_view> migrations();

}  // namespace decodebench::store
