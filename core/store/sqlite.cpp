#include "core/store/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "core/base/error.hpp"

namespace decodebench::store {
namespace {

struct Binder {
  sqlite3_stmt* statement;
  int index;

  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(statement, index); }
  int operator()(std::int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, index, value); }
  int operator()(const std::string& text) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant
    return sqlite3_bind_text64(statement, index, text.data(), text.size(), SQLITE_TRANSIENT,
                               SQLITE_UTF8);
  }
};

}  // namespace

Statement::Statement(const Database& database, const std::string& sql)
    : database_(&database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* raw = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql.c_str(), -1, &raw, nullptr));
  handle_.reset(raw);
}

Statement& Statement::with(const std::vector<Cell>& parameters) {
  sqlite3_reset(handle_.get());
  if (std::ssize(parameters) != sqlite3_bind_parameter_count(handle_.get())) {
    throw std::logic_error(
        fmt::format("wrong number of values for {}", sqlite3_sql(handle_.get())));
  }
  int index = 0;
  for (const Cell& cell : parameters) {
    database_->check(std::visit(Binder{handle_.get(), ++index}, cell.held()));
  }
  return *this;
}

bool Statement::step() {
  const int code = sqlite3_step(handle_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_->check(code);
  return code == SQLITE_ROW;
}

int Statement::index_of(std::string_view column) const {
  for (int index = 0; index < sqlite3_column_count(handle_.get()); ++index) {
    if (column == sqlite3_column_name(handle_.get(), index)) return index;
  }
  throw InputError(
      fmt::format("{} is damaged: it has no column '{}'", database_->path().c_str(), column));
}

std::int64_t Statement::integer(std::string_view column) const {
  return sqlite3_column_int64(handle_.get(), index_of(column));
}

double Statement::real(std::string_view column) const {
  return sqlite3_column_double(handle_.get(), index_of(column));
}

std::string Statement::text(std::string_view column) const {
  const int index = index_of(column);
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(handle_.get(), index));
  if (bytes == nullptr) return "";
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), index))};
}

std::optional<std::int64_t> Statement::integer_or_none(std::string_view column) const {
  if (sqlite3_column_type(handle_.get(), index_of(column)) == SQLITE_NULL) return std::nullopt;
  return integer(column);
}

std::optional<double> Statement::real_or_none(std::string_view column) const {
  if (sqlite3_column_type(handle_.get(), index_of(column)) == SQLITE_NULL) return std::nullopt;
  return real(column);
}

Database::Database(std::filesystem::path path, Mode mode)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
  // A write-protected file falls back to reading. The absolute path keeps ":memory:" and "file:"
  // from meaning anything.
  sqlite3* raw = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | (mode == Mode::create ? SQLITE_OPEN_CREATE : 0);
  const int code = sqlite3_open_v2(std::filesystem::absolute(path_).c_str(), &raw, flags, nullptr);
  handle_.reset(raw);
  check(code);
  constexpr int patience_ms = 30000;
  sqlite3_busy_timeout(raw, patience_ms);
  script("PRAGMA foreign_keys = ON");
}

void Database::check(int code) const {
  if (code == SQLITE_OK) return;
  const char* name = path_.c_str();
  const char* said = sqlite3_errmsg(handle_.get());
  switch (code & 0xff) {
    case SQLITE_NOTADB:
      throw InputError(fmt::format("{} is not a decodebench store; name another with --db", name));
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
      throw InputError(fmt::format("{} is damaged ({}); name another with --db", name, said));
    case SQLITE_CANTOPEN:
      throw InputError(fmt::format(
          "cannot open the store {}; check its folder and permissions, or name another with --db",
          name));
    case SQLITE_BUSY:
      throw MachineError(fmt::format("{} is locked by another program; try again later", name));
    case SQLITE_READONLY:
      throw MachineError(fmt::format("{} is read-only; name another store with --db", name));
    default: throw MachineError(fmt::format("{}: {}", name, said));
  }
}

void Database::script(const std::string& sql) const {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

Statement Database::query(const std::string& sql, const std::vector<Cell>& parameters) const {
  Statement statement(*this, sql);
  statement.with(parameters);
  return statement;
}

void Database::execute(const std::string& sql, const std::vector<Cell>& parameters) const {
  for (Statement statement = query(sql, parameters); statement.step();) {
  }
}

std::int64_t Database::number(const std::string& sql, const std::vector<Cell>& parameters) const {
  Statement statement = query(sql, parameters);
  return statement.step() ? statement.integer("value") : 0;
}

Transaction::Transaction(const Database& database, Kind kind) : database_(database) {
  database_.script(kind == Kind::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  if (sqlite3_get_autocommit(database_.handle_.get()) == 0) {
    sqlite3_exec(database_.handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

}  // namespace decodebench::store
