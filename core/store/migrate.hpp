// Checks a store's version, and upgrades it with the steps from schema.hpp.
#pragma once

#include <span>
#include <string_view>

#include "core/store/sqlite.hpp"

namespace decodebench::store {

/// Returns the store's version. Throws an InputError, having changed nothing, for another program's
/// database or a store that is newer than `newest`.
std::int64_t schema_version(const Database& database, std::size_t newest);

/// Applies the steps that are missing: all of them, or none. It first copies the store to
/// FILE.vN.bak, where N is its version, so that the upgrade can be undone.
void migrate(const Database& database, std::span<const std::string_view> steps);

}  // namespace decodebench::store
