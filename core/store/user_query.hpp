// Runs SQL that a user wrote, which may read the store and do nothing else.
#pragma once

#include <string>
#include <vector>

#include "core/store/sqlite.hpp"

namespace decodebench::store {

/// A running query. The constructor throws an InputError unless the SQL is one read-only statement.
/// The database must outlive the query, and must not be used for anything else meanwhile.
class UserQuery {
 public:
  UserQuery(const Database& database, const std::string& sql);

  [[nodiscard]] std::vector<std::string> columns() const;
  /// Returns the next row, or nullopt after the last.
  std::optional<std::vector<Cell>> next();

 private:
  [[noreturn]] void fail(int code) const;

  const Database& database_;
  /// Removes the authoriser and the progress handler from the connection when it is destroyed.
  std::unique_ptr<sqlite3, void (*)(sqlite3*)> restriction_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

}  // namespace decodebench::store
