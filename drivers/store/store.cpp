#include "drivers/store/store.hpp"

#include <algorithm>
#include <system_error>

#include <sys/stat.h>

#include "drivers/secrets/secrets.hpp"
#include "drivers/store/news.hpp"
#include "drivers/store/schema.hpp"

namespace troupe {

using namespace std::chrono_literals;

std::filesystem::path database_in(const std::filesystem::path& state) {
  return state / "troupe.db";
}

sql::Server server_of(const Cluster& cluster) {
  const auto url = read_secret(cluster.database);
  if (!url) {
    throw sql::Error(Fault::invalid, "`cluster.database` cannot be read: " + url.error());
  }
  return {*url, std::clamp<Duration>(cluster.lease / 3, 2s, 10s)};
}

Store::Store(std::unique_ptr<sql::Database> db, std::string node, sql::Access access)
    : db_(std::move(db)), node_(std::move(node)) {
  if (access == sql::Access::read_write) {
    sql::migrate(*db_, node_);
  } else {
    sql::require_current_schema(*db_);
  }
}

Result<Store> Store::open(const Config& config, sql::Access access) try {
  return config.cluster ? open(server_of(*config.cluster), config.cluster->name, access)
                        : open(config.state, access);
} catch (const sql::Error& failed) {
  return tl::unexpected(failed.failure());
}

Result<Store> Store::open(const std::filesystem::path& state, sql::Access access) try {
  const auto file = database_in(state);
  std::error_code error;
  if (access == sql::Access::read_only && !std::filesystem::exists(file, error) && !error) {
    return fail(Fault::not_found, "no run has been stored in " + state.string());
  }
  if (access == sql::Access::read_write) {
    ::mknod(file.c_str(), S_IFREG | 0600, 0);  // SQLite would make it readable by all.
  }
  Store store(sql::open_sqlite(file, access), "", access);
  if (!store.db_->run("SELECT 1 FROM node_state WHERE backed_up_at IS NOT NULL").empty()) {
    return fail(Fault::conflict, file.string() +
                                     " is a backup, whose runs may have been done since; move it "
                                     "elsewhere, and use `troupe restore` on it");
  }
  if (store.db_->run("SELECT moved FROM node_state").at(0).first<bool>()) {
    return fail(Fault::conflict, "`troupe migrate` has moved " + file.string() +
                                     " into PostgreSQL; set `cluster.database` in the config");
  }
  return store;
} catch (const sql::Error& failed) {
  return tl::unexpected(failed.failure());
}

Result<Store> Store::open(const sql::Server& server, std::string node, sql::Access access) try {
  return Store(sql::open_postgres(server), std::move(node), access);
} catch (const sql::Error& failed) {
  return tl::unexpected(failed.failure());
}

Result<std::vector<Event>> Store::transact(Instant now,
                                           const std::function<void(Transaction&)>& work) {
  for (auto purpose = sql::Purpose::unknown;; purpose = sql::Purpose::writing) {
    try {
      Transaction tx{*db_, node_, now};
      db_->begin(purpose);
      work(tx);
      db_->commit(node_.empty() ? "" : news_of(tx));
      return std::move(tx.events);
    } catch (const sql::Overtaken&) {
      db_->roll_back();
    } catch (const sql::Error& failed) {
      db_->roll_back();
      return tl::unexpected(failed.failure());
    }
  }
}

}  // namespace troupe
