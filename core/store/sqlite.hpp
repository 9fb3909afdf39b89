// Owners of SQLite's handles. Values always travel as bound parameters.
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

/// A value for a parameter, or of a column.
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
/// A compiled statement, which goes back to its database to be used again.
struct Prepared;
using IdleStatements = std::unordered_multimap<std::string, std::shared_ptr<Prepared>>;

class Statement {
 public:
  Statement(const Database& database, const std::string& sql);
  Statement(Statement&&) = default;
  ~Statement();

  /// Starts the statement afresh with these parameters.
  Statement& with(const std::vector<Cell>& parameters);
  /// False when there are no more rows.
  bool step();

  /// Columns of the current row, by name. The plain forms read NULL as zero or as empty.
  [[nodiscard]] std::int64_t integer(std::string_view column) const;
  [[nodiscard]] double real(std::string_view column) const;
  [[nodiscard]] std::string text(std::string_view column) const;
  [[nodiscard]] std::optional<std::int64_t> integer_or_none(std::string_view column) const;
  [[nodiscard]] std::optional<double> real_or_none(std::string_view column) const;
  [[nodiscard]] std::optional<Seconds> seconds_or_none(std::string_view column) const;

 private:
  [[nodiscard]] int index_of(std::string_view column) const;

  const Database* database_;
  IdleStatements::node_type prepared_;
  sqlite3_stmt* handle_ = nullptr;
};

/// Queries may call matches_glob(name, pattern) and matches_loosely(name, pattern).
/// Failures are an InputError where the file is at fault, and a MachineError otherwise.
class Database {
 public:
  enum class Mode : std::uint8_t { existing, create };
  /// A write-protected file can be read in the first mode, and is refused in the second.
  Database(std::filesystem::path path, Mode mode);

  [[nodiscard]] bool is_read_only() const;
  /// From now on it is a temporary copy that is read and changed, and the file is left alone.
  void move_to_copy();
  /// Writes what is committed to a new file, which only its owner may read. A temporary copy writes
  /// nothing.
  void back_up(const std::filesystem::path& to) const;
  /// Reads every page, and throws if one is damaged.
  void require_sound() const;
  /// Says that the file is ours. Until then, closing it leaves another program's log as it is.
  void adopt() const;
  /// A write-ahead log lets readers in during a run, and spares each replicate a wait for the disk.
  /// On a network file system, where that does not work, it is a rollback journal.
  void choose_journal() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Any number of statements, without parameters.
  void script(const std::string& sql) const;
  [[nodiscard]] Statement query(const std::string& sql,
                                const std::vector<Cell>& parameters = {}) const;
  /// Runs one statement to its end.
  void execute(const std::string& sql, const std::vector<Cell>& parameters) const;
  /// The column `value` of a query's first row.
  [[nodiscard]] std::int64_t number(const std::string& sql,
                                    const std::vector<Cell>& parameters = {}) const;

 private:
  friend class Statement;
  friend class Transaction;
  friend class UserQuery;
  void copy_from(sqlite3* source) const;
  void connect(const std::string& address, int flags);
  void check(int code) const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  mutable IdleStatements idle_;
};

/// Rolls back unless committed.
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
