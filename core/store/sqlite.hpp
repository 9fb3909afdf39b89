// RAII wrappers for SQLite's handles. Values are always passed as bound parameters.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "core/base/units.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace decodebench::store {

struct Blob {
  std::string bytes;
};

/// An SQL value, either to bind to a parameter or read from a column.
class Cell {
 public:
  using Held = std::variant<std::monostate, std::int64_t, double, std::string, Blob>;

  // NOLINTBEGIN(google-explicit-constructor): a list of parameters reads as a list of values.
  Cell(std::nullopt_t /*none*/) {}
  Cell(std::int64_t value) : held_(value) {}
  Cell(bool value) : held_(std::int64_t{value ? 1 : 0}) {}
  Cell(double value) : held_(value) {}
  Cell(std::string value) : held_(std::move(value)) {}
  Cell(std::string_view value) : held_(std::string(value)) {}
  Cell(const char* value) : held_(std::string(value)) {}
  Cell(Blob value) : held_(std::move(value)) {}
  Cell(Seconds value) : held_(value.count()) {}
  template <class T>
  Cell(const std::optional<T>& value) : Cell(value ? Cell(*value) : Cell(std::nullopt)) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const Held& held() const { return held_; }

 private:
  Held held_;
};

class Database;
/// A compiled statement, which its database caches for reuse while no Statement holds it.
struct Prepared;
using StatementCache = std::unordered_multimap<std::string, std::shared_ptr<Prepared>>;

class Statement {
 public:
  Statement(const Database& database, const std::string& sql);
  Statement(Statement&&) = default;
  ~Statement();

  /// Resets the statement and binds these parameters.
  Statement& with(const std::vector<Cell>& parameters);
  /// Advances to the next row. Returns false if there is none.
  bool step();

  /// These read a column of the current row by name. The first three read NULL as zero or as empty.
  [[nodiscard]] std::int64_t integer(std::string_view column) const;
  [[nodiscard]] double real(std::string_view column) const;
  [[nodiscard]] std::string text(std::string_view column) const;
  [[nodiscard]] std::optional<std::int64_t> integer_or_none(std::string_view column) const;
  [[nodiscard]] std::optional<double> real_or_none(std::string_view column) const;
  [[nodiscard]] std::optional<Seconds> seconds_or_none(std::string_view column) const;

 private:
  [[nodiscard]] int index_of(std::string_view column) const;

  const Database* database_;
  StatementCache::node_type prepared_;
  sqlite3_stmt* handle_ = nullptr;
};

/// A connection to one file. Its queries may call matches_glob(name, pattern) and
/// matches_loosely(name, pattern). A failure throws an InputError if the file is at fault, and a
/// MachineError otherwise.
class Database {
 public:
  enum class Mode : std::uint8_t { existing, create };
  /// Opens a file. If it is write-protected, `existing` opens it to read and `create` refuses it.
  Database(std::filesystem::path path, Mode mode);

  [[nodiscard]] bool is_read_only() const;
  /// Switches to a temporary copy for all further reads and writes, and leaves the file alone.
  void switch_to_copy();
  /// Copies the committed data to a new file that only its owner may read. Does nothing if this
  /// database is a temporary copy.
  void back_up(const std::filesystem::path& to) const;
  /// Reads every page, and throws if one is damaged.
  void check_integrity() const;
  /// Lets closing the connection checkpoint the write-ahead log. Call it once the file is known to
  /// be a store: until then, an existing log may be another program's, and is left as it is.
  void allow_checkpoint() const;
  /// Chooses a write-ahead log, which admits readers during a run and spares each replicate a wait
  /// for the disk. That does not work on a network file system, which gets a rollback journal.
  void choose_journal() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Runs any number of statements, which have no parameters.
  void script(const std::string& sql) const;
  [[nodiscard]] Statement query(const std::string& sql,
                                const std::vector<Cell>& parameters = {}) const;
  void execute(const std::string& sql, const std::vector<Cell>& parameters) const;
  /// Returns the integer column `value` of a query's first row, or 0 if it has no rows.
  [[nodiscard]] std::int64_t number(const std::string& sql,
                                    const std::vector<Cell>& parameters = {}) const;

 private:
  friend class Statement;
  friend class Transaction;
  friend class UserQuery;
  void copy_from(sqlite3* source) const;
  void connect(const std::string& uri, int flags);
  void check(int code) const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  mutable StatementCache cache_;
};

/// A transaction, which rolls back on destruction unless it has been committed.
class Transaction {
 public:
  enum class Kind : std::uint8_t { read, write };
  Transaction(const Database& database, Kind kind);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit() { database_.script("COMMIT"); }

 private:
  const Database& database_;
};

}  // namespace decodebench::store
