#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "config/config.hpp"
#include "drivers/store/postgres/postgres.hpp"
#include "drivers/store/reads.hpp"
#include "drivers/store/retention.hpp"
#include "drivers/store/sqlite_database.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {

// A Store is one connection to the durable state. Only one thread may use it at a time.
class Store {
 public:
  // A writer creates and migrates the database. A reader gets Fault::not_found before that.
  static Result<Store> open(const Config& config, sql::Access access);
  static Result<Store> open(const std::filesystem::path& state, sql::Access access);
  static Result<Store> open(const sql::Server& server, std::string node, sql::Access access);

  // Commits all of `work` or none of it, and may call it twice to that end. After
  // Fault::unavailable it is not known which. Returns what it added to the journal.
  Result<std::vector<Event>> transact(Instant now, const std::function<void(Transaction&)>& work);

  // Performs one request in a transaction of its own. A request that writes needs
  // actors/store/transactions.hpp.
  template <class Request>
  Result<typename Request::Reply> execute(const Request& request, Instant now = wall_time()) {
    Result<typename Request::Reply> reply;
    const auto committed = transact(now, [&](Transaction& tx) { reply = perform(tx, request); });
    return committed ? std::move(reply) : failure_of(committed);
  }

 private:
  Store(std::unique_ptr<sql::Database> db, std::string node, sql::Access access);

  std::unique_ptr<sql::Database> db_;
  std::string node_;
};

std::filesystem::path database_in(const std::filesystem::path& state);

// Throws an sql::Error if the secret cannot be read.
sql::Server server_of(const Cluster& cluster);

}  // namespace troupe
