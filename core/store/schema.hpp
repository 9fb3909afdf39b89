// The store's tables, and the steps that lead to them.
#pragma once

#include <span>
#include <string_view>

#include "core/store/sqlite.hpp"

namespace decodebench::store {

/// Step n takes a store from version n to n + 1; an empty file is version 0. A released step is
/// never edited: add another.
std::span<const std::string_view> migrations();

/// Throws an InputError, having changed nothing, for another program's database or a newer store.
std::int64_t schema_version(const Database& database, std::size_t newest);

/// Applies the steps that are missing: all of them, or none. It first copies the store to
/// FILE.vN.bak, where N is its version, so that the upgrade can be undone.
void migrate(const Database& database, std::span<const std::string_view> steps);

}  // namespace decodebench::store
