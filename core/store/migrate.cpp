#include "core/store/migrate.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"

namespace decodebench::store {
namespace {

constexpr std::int64_t application_id = 0x44434231;  // "DCB1"

/// Returns a name beside the store that is not taken.
std::filesystem::path backup_path(const std::filesystem::path& store, std::size_t version) {
  std::filesystem::path path = fmt::format("{}.v{}.bak", store.c_str(), version);
  for (int number = 2; std::filesystem::exists(path); ++number)
    path = fmt::format("{}.v{}.{}.bak", store.c_str(), version, number);
  return path;
}

}  // namespace

std::int64_t schema_version(const Database& database, std::size_t newest) {
  // Read all three values in one statement, since another process may be creating the store.
  Statement row = database.query(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) AS objects "
      "FROM pragma_application_id, pragma_user_version");
  row.step();
  const std::int64_t id = row.integer("application_id");
  const std::int64_t version = row.integer("user_version");
  const bool blank = id == 0 && version == 0 && row.integer("objects") == 0;
  if (!blank && (id != application_id || version < 1)) {
    throw InputError(fmt::format("{} is another program's database; name a store with --db",
                                 database.path().c_str()));
  }
  if (version > static_cast<std::int64_t>(newest)) {
    throw InputError(fmt::format(
        "{} is a version {} store, and this decodebench knows only up to {}; upgrade decodebench",
        database.path().c_str(), version, newest));
  }
  return version;
}

void migrate(const Database& database, std::span<const std::string_view> steps) {
  if (schema_version(database, steps.size()) == std::ssize(steps)) return;
  Transaction transaction(database, Transaction::Kind::write);
  // Read again under the lock: another process may have got here first.
  const auto done = static_cast<std::size_t>(schema_version(database, steps.size()));
  if (done > 0 && done < steps.size()) database.back_up(backup_path(database.path(), done));
  for (const std::string_view step : steps.subspan(done)) database.script(std::string(step));
  database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                              application_id, steps.size()));
  transaction.commit();
}

}  // namespace decodebench::store
