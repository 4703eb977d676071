#include "drivers/store/sqlite_database.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <system_error>

#include <fcntl.h>
#include <sqlite3.h>

#include "drivers/posix/files.hpp"
#include "drivers/store/reserve.hpp"

namespace troupe::sql {
namespace {

constexpr int busy_timeout_ms = 5000;

using Connection = std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)>;
using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

int bind(sqlite3_stmt* statement, int index, const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    return sqlite3_bind_int64(statement, index, *number);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return sqlite3_bind_double(statement, index, *real);
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    return sqlite3_bind_text64(statement, index, text->data(), text->size(), nullptr, SQLITE_UTF8);
  }
  return sqlite3_bind_null(statement, index);
}

Value column_value(sqlite3_stmt* statement, int column) {
  switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return std::int64_t{sqlite3_column_int64(statement, column)};
    case SQLITE_FLOAT: return sqlite3_column_double(statement, column);
    default: break;
  }
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return std::string(bytes, bytes + sqlite3_column_bytes(statement, column));
}

class SqliteDatabase final : public Database {
 public:
  SqliteDatabase(std::filesystem::path file, Access access) : file_(std::move(file)) {
    const bool writes = access == Access::read_write;
    const int mode = writes ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    sqlite3* raw = nullptr;
    const int opened = sqlite3_open_v2(file_.c_str(), &raw, mode | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(raw);
    check(opened);
    sqlite3_busy_timeout(raw, busy_timeout_ms);
    // Readers need the WAL's files, and cannot make them on a full or read-only disk.
    int keep = 1;
    sqlite3_file_control(raw, "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
    if (writes) {
      // SQLite falls back to reading without a word.
      if (sqlite3_db_readonly(raw, "main") == 1) {
        throw Error(Fault::storage, "cannot write " + file_.string() + ": it is read-only");
      }
      define(
          "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
          "PRAGMA journal_size_limit = 8388608; PRAGMA temp_store = MEMORY");
      plan_reserve();
    }
  }

  void define(const std::string& statements) override {
    check(sqlite3_exec(connection_.get(), statements.c_str(), nullptr, nullptr, nullptr));
  }

  void begin(Purpose /*purpose*/) override { run("BEGIN"); }

  void commit(const std::string& /*news*/) override {
    run("COMMIT");
    take_reserve();
  }

  void roll_back() noexcept override {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }

  int schema_version() override {
    const bool empty = run("SELECT 1 FROM sqlite_master WHERE name = 'node_state'").empty();
    return empty ? 0 : run("SELECT schema_version FROM node_state").at(0).first<int>();
  }

  Rows execute(std::string_view text, std::span<const Value> values) override {
    sqlite3_stmt* statement = prepared(text);
    const Statement reset_afterwards(statement, sqlite3_reset);
    int index = 0;
    for (const auto& value : values) {
      check(bind(statement, ++index, value));
    }
    Rows rows;
    int status = 0;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
      auto& row = rows.emplace_back();
      for (int column = 0; column < sqlite3_column_count(statement); ++column) {
        row.values.push_back(column_value(statement, column));
      }
    }
    check(status);
    return rows;
  }

 private:
  // The log starts over after each checkpoint, so it fills at most half of the reserve for as long
  // as the database can grow. The other half is for the commits on a full disk.
  void plan_reserve() {
    missing_reserve_ = store_reserve(disk_room(file_.parent_path()).bytes);
    if (missing_reserve_ > 0) {
      const auto page_size = run("PRAGMA page_size").at(0).first<std::int64_t>();
      const auto pages = std::max<std::int64_t>(missing_reserve_ / 2 / page_size, 1);
      sqlite3_wal_autocheckpoint(connection_.get(), static_cast<int>(pages));
    }
  }

  // The blocks lie beyond the log's end, where SQLite does not see them and no job can take them.
  // SQLite holds no lock on the log's file, which closing this descriptor would drop.
  void take_reserve() {
    if (missing_reserve_ > 0) {
      const Fd log(::open((file_.string() + "-wal").c_str(), O_WRONLY | O_CLOEXEC));
      if (::fallocate(log.get(), FALLOC_FL_KEEP_SIZE, 0, missing_reserve_) == 0 ||
          errno == EOPNOTSUPP) {
        missing_reserve_ = 0;
      }
    }
  }

  sqlite3_stmt* prepared(std::string_view text) {
    if (const auto known = statements_.find(text); known != statements_.end()) {
      return known->second.get();
    }
    // To SQLite $2 is a name, numbered by where it first stands. ?2 is the second parameter.
    std::string numbered(text);
    std::ranges::replace(numbered, '$', '?');
    sqlite3_stmt* raw = nullptr;
    check(sqlite3_prepare_v3(connection_.get(), numbered.c_str(), -1, SQLITE_PREPARE_PERSISTENT,
                             &raw, nullptr));
    statements_.emplace(text, Statement(raw, sqlite3_finalize));
    return raw;
  }

  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) {
      return;
    }
    auto message = "cannot use " + file_.string() + ": " + sqlite3_errmsg(connection_.get());
    if (status == SQLITE_IOERR || status == SQLITE_CANTOPEN) {
      const int cause = sqlite3_system_errno(connection_.get());
      message += cause == 0 ? "" : " (" + std::generic_category().message(cause) + ')';
    }
    const bool ours = status == SQLITE_ERROR || status == SQLITE_CONSTRAINT;
    throw Error(ours ? Fault::internal : Fault::storage, message);
  }

  std::filesystem::path file_;
  std::int64_t missing_reserve_ = 0;
  Connection connection_{nullptr, sqlite3_close_v2};
  std::map<std::string, Statement, std::less<>> statements_;
};

void must_write(bool worked, const std::filesystem::path& file) {
  if (!worked) {
    throw Error(Fault::storage, system_failure("write " + file.string()).value().message);
  }
}

// The draft is opened without a write-ahead log, so that it stays a single file.
void finish_draft(const std::filesystem::path& draft, const std::string& statements) {
  sqlite3* raw = nullptr;
  const int opened = sqlite3_open_v2(draft.c_str(), &raw, SQLITE_OPEN_READWRITE, nullptr);
  const Connection connection(raw, sqlite3_close_v2);
  if (opened != SQLITE_OK ||
      sqlite3_exec(raw, statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw Error(Fault::storage, "cannot write " + draft.string() + ": " + sqlite3_errmsg(raw));
  }
}

}  // namespace

void copy_sqlite(const std::filesystem::path& from, const std::filesystem::path& to,
                 const std::string& statements) {
  auto draft = std::filesystem::absolute(to).string() + ".XXXXXX";
  const Fd file(::mkostemp(draft.data(), O_CLOEXEC));
  must_write(static_cast<bool>(file), to);
  try {
    SqliteDatabase(from, Access::read_only).run("VACUUM INTO $1", draft);
    finish_draft(draft, statements);
    must_write(::fsync(file.get()) == 0 && ::rename(draft.c_str(), to.c_str()) == 0, to);
  } catch (const Error&) {
    ::unlink(draft.c_str());
    throw;
  }
  const auto folder = open_folder(std::filesystem::path(draft).parent_path());
  must_write(folder && ::fsync(folder->get()) == 0, to);
}

std::unique_ptr<Database> open_sqlite(const std::filesystem::path& file, Access access) {
  return std::make_unique<SqliteDatabase>(file, access);
}

}  // namespace troupe::sql
