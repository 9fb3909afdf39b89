#include "core/store/user_query.hpp"

#include <sqlite3.h>

#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"

namespace decodebench::store {
namespace {

constexpr const char* read_only_message =
    "query only reads, so give it a SELECT; 'decodebench label' and 'decodebench delete' change a "
    "store";

/// Denies the statements that SQLite calls read-only although they have effects. Writes are allowed
/// here and refused after compiling, because setting up json_each asks permission to write.
int authorise(void* /*context*/, int action, const char* name, const char* /*argument*/,
              const char* /*database*/, const char* /*view*/) {
  switch (action) {
    case SQLITE_PRAGMA: return lower_case(name) == "table_info" ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
    case SQLITE_REINDEX:
    case SQLITE_SAVEPOINT:
    case SQLITE_TRANSACTION: return SQLITE_DENY;
    default: return SQLITE_OK;
  }
}

void lift_restriction(sqlite3* database) {
  sqlite3_set_authorizer(database, nullptr, nullptr);
  sqlite3_progress_handler(database, 0, nullptr, nullptr);
}

Cell cell_at(sqlite3_stmt* row, int column) {
  const int type = sqlite3_column_type(row, column);
  if (type == SQLITE_NULL) return std::nullopt;
  if (type == SQLITE_INTEGER) return std::int64_t{sqlite3_column_int64(row, column)};
  if (type == SQLITE_FLOAT) return sqlite3_column_double(row, column);
  const auto* start = static_cast<const char*>(sqlite3_column_blob(row, column));
  std::string bytes(start, start + sqlite3_column_bytes(row, column));
  return type == SQLITE_BLOB ? Cell(Blob{std::move(bytes)}) : Cell(std::move(bytes));
}

}  // namespace

UserQuery::UserQuery(const Database& database, const std::string& sql)
    : database_(database),
      restriction_(database.handle_.get(), lift_restriction),
      handle_(nullptr, sqlite3_finalize) {
  sqlite3* raw = restriction_.get();
  sqlite3_set_authorizer(raw, authorise, nullptr);
  constexpr int steps_between_checks = 10000;
  sqlite3_progress_handler(
      raw, steps_between_checks, [](void*) { return interrupt_requested() ? 1 : 0; }, nullptr);
  for (const char* rest = sql.c_str(); *rest != '\0';) {
    sqlite3_stmt* statement = nullptr;
    const int code = sqlite3_prepare_v2(raw, rest, -1, &statement, &rest);
    decltype(handle_) compiled(statement, sqlite3_finalize);
    if (handle_ && (compiled || code != SQLITE_OK)) throw InputError("query takes one statement");
    if (code != SQLITE_OK) fail(code);
    if (compiled) handle_ = std::move(compiled);
  }
  if (!handle_) throw InputError("the SQL is empty; try 'SELECT * FROM comparisons'");
  if (sqlite3_stmt_readonly(handle_.get()) == 0 || sqlite3_column_count(handle_.get()) == 0) {
    throw InputError(read_only_message);
  }
}

void UserQuery::fail(int code) const {
  const std::string message = sqlite3_errmsg(restriction_.get());
  if (code == SQLITE_AUTH || message.starts_with("cannot modify"))
    throw InputError(read_only_message);
  if (code != SQLITE_ERROR && code != SQLITE_TOOBIG && code != SQLITE_MISMATCH) {
    database_.check(code);
  }
  throw InputError("in the SQL: " + message + "; 'decodebench query --help' lists the views");
}

std::vector<std::string> UserQuery::columns() const {
  std::vector<std::string> names(static_cast<std::size_t>(sqlite3_column_count(handle_.get())));
  int column = 0;
  for (std::string& name : names) name = sqlite3_column_name(handle_.get(), column++);
  return names;
}

std::optional<std::vector<Cell>> UserQuery::next() {
  const int code = sqlite3_step(handle_.get());
  if (code == SQLITE_DONE) return std::nullopt;
  if (code != SQLITE_ROW) fail(code);
  std::vector<Cell> row;
  const int count = sqlite3_column_count(handle_.get());
  row.reserve(static_cast<std::size_t>(count));
  for (int column = 0; column < count; ++column) row.push_back(cell_at(handle_.get(), column));
  return row;
}

}  // namespace decodebench::store
