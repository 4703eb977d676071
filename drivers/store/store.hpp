#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "drivers/store/sqlite_database.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {

// The durable state of a deployment. For one thread at a time.
class Store {
 public:
  // A writer creates and migrates the database. A reader gets Fault::not_found before that.
  static Result<Store> open(const std::filesystem::path& state, sql::Access access);

  // Commits all of `work` or none of it. Returns what it added to the journal.
  Result<std::vector<Event>> transact(Instant now, const std::function<void(Transaction&)>& work);

  // One request in a transaction of its own.
  template <class Request>
  Result<typename Request::Reply> execute(const Request& request, Instant now = wall_time()) {
    Result<typename Request::Reply> reply;
    const auto committed = transact(now, [&](Transaction& tx) { reply = perform(tx, request); });
    return committed ? std::move(reply) : failure_of(committed);
  }

 private:
  explicit Store(std::unique_ptr<sql::Database> db) : db_(std::move(db)) {}

  std::unique_ptr<sql::Database> db_;
};

}  // namespace troupe
