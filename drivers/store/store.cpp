#include "drivers/store/store.hpp"

#include <system_error>

#include <sys/stat.h>

#include "drivers/store/schema.hpp"

namespace troupe {

Result<Store> Store::open(const std::filesystem::path& state, sql::Access access) {
  const auto file = state / "troupe.db";
  std::error_code error;
  if (access == sql::Access::read_only && !std::filesystem::exists(file, error) && !error) {
    return fail(Fault::not_found, "no run has been stored in " + state.string());
  }
  if (access == sql::Access::read_write) {
    ::mknod(file.c_str(), S_IFREG | 0600, 0);  // SQLite would make it readable by all.
  }
  try {
    auto db = sql::open_sqlite(file, access);
    if (access == sql::Access::read_write) {
      sql::migrate(*db);
    } else {
      sql::require_current_schema(*db);
    }
    return Store(std::move(db));
  } catch (const sql::Error& failed) {
    return tl::unexpected(failed.failure());
  }
}

Result<std::vector<Event>> Store::transact(Instant now,
                                           const std::function<void(Transaction&)>& work) {
  try {
    Transaction tx{*db_, now};
    db_->run("BEGIN");
    work(tx);
    db_->run("COMMIT");
    return std::move(tx.events);
  } catch (const sql::Error& failed) {
    db_->roll_back();
    return tl::unexpected(failed.failure());
  }
}

}  // namespace troupe
