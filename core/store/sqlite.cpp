#include "core/store/sqlite.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <thread>
#include <utility>

#include "core/base/descriptor.hpp"
#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"

namespace decodebench::store {
namespace {

namespace fs = std::filesystem;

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
  int operator()(const Blob& blob) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant
    return sqlite3_bind_blob64(statement, index, blob.bytes.data(), blob.bytes.size(),
                               SQLITE_TRANSIENT);
  }
};

template <bool (*Matches)(const std::string&, const std::string&)>
void add_matcher(sqlite3* database, const char* name) {
  const auto call = [](sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(values[0]));
    const auto* pattern = reinterpret_cast<const char*>(sqlite3_value_text(values[1]));
    sqlite3_result_int(context, text != nullptr && pattern != nullptr && Matches(text, pattern));
  };
  sqlite3_create_function(database, name, 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr, call,
                          nullptr, nullptr);
}

constexpr std::chrono::seconds lock_timeout(30);

/// SQLite's busy handler. After an interrupt it still waits a little, to save what was measured.
int wait_for_lock(void* /*context*/, int tries) {
  constexpr std::chrono::milliseconds pause(10);
  if (tries * pause >= (interrupt_requested() ? 30 * pause : lock_timeout)) return 0;
  std::this_thread::sleep_for(pause);
  return 1;
}

/// Returns whether the file or its folder is read-only. A file without write permission counts even
/// for root, because someone meant it to stay unchanged.
bool is_write_protected(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  if (error || !fs::is_regular_file(real, error)) return false;
  constexpr fs::perms write =
      fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  return (fs::status(real, error).permissions() & write) == fs::perms::none ||
         ::access(real.c_str(), W_OK) != 0 || ::access(real.parent_path().c_str(), W_OK) != 0;
}

/// Returns whether the path is on a file system that several hosts may mount. A write-ahead log
/// needs shared memory, which they do not have.
bool is_on_network(const fs::path& path) {
  constexpr std::array<std::uint32_t, 14> network_types{
      0x6969,      // NFS
      0x0bd00bd0,  // Lustre
      0x47504653,  // GPFS
      0x19830326,  // BeeGFS
      0x00c36400,  // Ceph
      0xaad7aaea,  // PanFS
      0x18031977,  // Weka
      0xff534d42,  // CIFS
      0xfe534d42,  // SMB2
      0x5346414f,  // AFS
      0x01161970,  // GFS2
      0x7461636f,  // OCFS2
      0x01021997,  // 9P
      0x65735546,  // FUSE, as for Gluster and sshfs
  };
  struct statfs system{};
  return ::statfs(path.c_str(), &system) == 0 &&
         std::ranges::count(network_types, static_cast<std::uint32_t>(system.f_type)) > 0;
}

/// Returns a file URI, so that SQLite gives no special meaning to ":memory:" or "?" in the name.
std::string uri_of(const fs::path& path) {
  std::string uri = "file://";
  for (const char letter : fs::absolute(path).string()) {
    const bool special = letter == '%' || letter == '?' || letter == '#';
    uri += special ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return uri;
}

[[noreturn]] void throw_damaged(const fs::path& path, const std::string& fault) {
  throw InputError(
      fmt::format("{} is damaged ({}); name another with --db. The sqlite3 program's .recover may "
                  "save its runs",
                  path.c_str(), fault));
}

}  // namespace

struct Prepared {
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle;
  std::map<std::string, int, std::less<>> columns = {};
  int column_count = 0;
};

Statement::Statement(const Database& database, const std::string& sql)
    : database_(&database), prepared_(database.cache_.extract(sql)) {
  if (prepared_.empty()) {
    database.check(sqlite3_prepare_v2(database.handle_.get(), sql.c_str(), -1, &handle_, nullptr));
    prepared_ = database.cache_.extract(database.cache_.emplace(
        sql, std::make_shared<Prepared>(Prepared{{handle_, sqlite3_finalize}})));
  }
  handle_ = prepared_.mapped()->handle.get();
}

Statement::~Statement() {
  if (prepared_.empty()) return;
  sqlite3_reset(handle_);
  database_->cache_.insert(std::move(prepared_));
}

Statement& Statement::with(const std::vector<Cell>& parameters) {
  sqlite3_reset(handle_);
  if (std::ssize(parameters) != sqlite3_bind_parameter_count(handle_)) {
    throw std::logic_error(fmt::format("wrong number of values for {}", sqlite3_sql(handle_)));
  }
  int index = 0;
  for (const Cell& cell : parameters) {
    database_->check(std::visit(Binder{handle_, ++index}, cell.held()));
  }
  return *this;
}

bool Statement::step() {
  const int code = sqlite3_step(handle_);
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_->check(code);
  return code == SQLITE_ROW;
}

int Statement::index_of(std::string_view column) const {
  Prepared& prepared = *prepared_.mapped();
  // A migration may have changed what `SELECT *` means.
  if (const int count = sqlite3_column_count(handle_);
      std::exchange(prepared.column_count, count) != count) {
    prepared.columns.clear();
    for (int index = 0; index < count; ++index)
      prepared.columns.emplace(sqlite3_column_name(handle_, index), index);
  }
  if (const auto found = prepared.columns.find(column); found != prepared.columns.end())
    return found->second;
  throw InputError(
      fmt::format("{} is damaged: it has no column '{}'", database_->path().c_str(), column));
}

std::int64_t Statement::integer(std::string_view column) const {
  return sqlite3_column_int64(handle_, index_of(column));
}

double Statement::real(std::string_view column) const {
  return sqlite3_column_double(handle_, index_of(column));
}

std::string Statement::text(std::string_view column) const {
  const int index = index_of(column);
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(handle_, index));
  if (bytes == nullptr) return "";
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle_, index))};
}

std::optional<std::int64_t> Statement::integer_or_none(std::string_view column) const {
  if (sqlite3_column_type(handle_, index_of(column)) == SQLITE_NULL) return std::nullopt;
  return integer(column);
}

std::optional<double> Statement::real_or_none(std::string_view column) const {
  if (sqlite3_column_type(handle_, index_of(column)) == SQLITE_NULL) return std::nullopt;
  return real(column);
}

std::optional<Seconds> Statement::seconds_or_none(std::string_view column) const {
  const std::optional<double> count = real_or_none(column);
  return count ? std::optional(Seconds(*count)) : std::nullopt;
}

Database::Database(fs::path path, Mode mode)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
  std::error_code ignored;
  const bool has_log = fs::exists(fs::weakly_canonical(path_, ignored).string() + "-wal", ignored);
  std::string uri = uri_of(path_);
  int flags = SQLITE_OPEN_READWRITE | (mode == Mode::create ? SQLITE_OPEN_CREATE : 0);
  if (is_write_protected(path_)) {
    if (mode == Mode::create) check(SQLITE_READONLY);
    flags = SQLITE_OPEN_READONLY;
    // Unless the file is immutable, SQLite would create a log beside it and leave that behind.
    if (!has_log && !fs::exists(path_.string() + "-journal", ignored)) uri += "?immutable=1";
  }
  connect(uri, flags);
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log ? 1 : 0, nullptr);
}

void Database::connect(const std::string& uri, int flags) {
  sqlite3* raw = nullptr;
  // Only one thread uses a connection, so SQLite need not lock it for every call.
  const int code =
      sqlite3_open_v2(uri.c_str(), &raw, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(raw);
  check(code);
  sqlite3_busy_handler(raw, wait_for_lock, nullptr);
  add_matcher<matches_glob>(raw, "matches_glob");
  add_matcher<matches_loosely>(raw, "matches_loosely");
  script("PRAGMA foreign_keys = ON");
}

bool Database::is_read_only() const { return sqlite3_db_readonly(handle_.get(), "main") == 1; }

void Database::switch_to_copy() {
  cache_.clear();
  const auto file = std::move(handle_);
  connect("", SQLITE_OPEN_READWRITE);  // SQLite deletes a nameless database on closing it.
  copy_from(file.get());
}

void Database::copy_from(sqlite3* source) const {
  sqlite3_backup* const backup = sqlite3_backup_init(handle_.get(), "main", source, "main");
  if (backup == nullptr) check(sqlite3_errcode(handle_.get()));
  const int code = sqlite3_backup_step(backup, -1);
  check(sqlite3_backup_finish(backup));
  if (code != SQLITE_DONE) check(code);
}

void Database::back_up(const fs::path& to) const {
  if (*sqlite3_db_filename(handle_.get(), "main") == '\0') return;
  if (!Descriptor(::open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)))
    throw_system_error("make " + to.string());
  try {
    // Copy through a second connection, because SQLite cannot back up one in the middle of a write.
    Database(to, Mode::existing).copy_from(Database(path_, Mode::existing).handle_.get());
  } catch (...) {
    ::unlink(to.c_str());
    throw;
  }
}

void Database::check_integrity() const {
  constexpr int steps_between_checks = 1000;
  sqlite3_progress_handler(
      handle_.get(), steps_between_checks, [](void*) { return interrupt_requested() ? 1 : 0; },
      nullptr);
  Statement report = query("PRAGMA quick_check(1)");
  report.step();
  sqlite3_progress_handler(handle_.get(), 0, nullptr, nullptr);
  const std::string fault = report.text("quick_check");
  if (fault != "ok") throw_damaged(path_, fault.substr(fault.rfind('\n') + 1));
}

void Database::allow_checkpoint() const {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

void Database::choose_journal() const {
  const bool on_network = is_on_network(path_);
  const char* const pragma =
      on_network ? "PRAGMA journal_mode = DELETE" : "PRAGMA journal_mode = WAL";
  // If two programs switch modes at once, SQLite fails one without calling the busy handler.
  const Seconds deadline = steady_now() + lock_timeout;
  int code = SQLITE_OK;
  int tries = 0;
  do {
    code = sqlite3_exec(handle_.get(), pragma, nullptr, nullptr, nullptr);
  } while (code == SQLITE_BUSY && steady_now() < deadline && wait_for_lock(nullptr, tries++) != 0);
  check(code);
  script(on_network ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
}

void Database::check(int code) const {
  if (code == SQLITE_OK) return;
  const int cause = errno;
  const char* name = path_.c_str();
  const char* message = sqlite3_errmsg(handle_.get());
  switch (code & 0xff) {
    case SQLITE_NOTADB:
      throw InputError(fmt::format("{} is not a decodebench store; name another with --db", name));
    case SQLITE_CORRUPT:
    case SQLITE_ERROR: throw_damaged(path_, message);
    case SQLITE_INTERRUPT: throw Interrupted();
    case SQLITE_BUSY:
      throw MachineError(fmt::format("{} is locked by another program; try again later", name));
    case SQLITE_READONLY:
      throw MachineError(
          fmt::format("{} is read-only, or its folder is; name another store with --db", name));
    default: break;
  }
  if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG) {
    throw MachineError(
        fmt::format("no room to write {}: the disk is full, or a quota is used up", name));
  }
  if (code == SQLITE_CANTOPEN) {
    throw InputError(fmt::format(
        "cannot open the store {}; check its folder and permissions, or name another with --db",
        name));
  }
  throw MachineError(fmt::format("{}: {}", name, message));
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
