#include "drivers/store/backup.hpp"

#include <system_error>

#include <fmt/core.h>

#include "drivers/posix/files.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/schema.hpp"
#include "drivers/store/store.hpp"
#include "drivers/store/table_copy.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

// Calls `use` with the path for a database in a folder that is removed afterwards.
template <class Use>
auto with_draft(const Config& config, const Use& use) -> decltype(use(fs::path())) {
  const auto folder = config.state / ("draft-" + RunId::generate().text);
  auto outcome = make_folder(folder).and_then([&](Done) -> decltype(use(fs::path())) {
    try {
      return use(database_in(folder));
    } catch (const sql::Error& failed) {
      return tl::unexpected(failed.failure());
    }
  });
  static_cast<void>(remove_tree(folder));
  return outcome;
}

bool holds_any(sql::Database& db, std::string_view rows) {
  return !db.run(fmt::format("SELECT 1 FROM {} LIMIT 1", rows)).empty();
}

// An older schema has no such column, and a file that is no database has no table at all.
bool is_backup(const fs::path& file) try {
  return holds_any(*sql::open_sqlite(file, sql::Access::read_only),
                   "node_state WHERE backed_up_at IS NOT NULL");
} catch (const sql::Error&) {
  return false;
}

Result<Done> check_engine(const Config& config, sql::Database& backup) {
  if (holds_any(backup, "nodes") == config.cluster.has_value()) {
    return Done{};
  }
  return fail(Fault::conflict,
              config.cluster ? "that is a backup of a single node; restore it without `cluster` in "
                               "the config, and then use `troupe migrate`"
                             : "that is a backup of a cluster; set `cluster.database` to an empty "
                               "PostgreSQL database");
}

// A log that an earlier database left behind would corrupt the new one.
Result<Done> become_the_store(const fs::path& draft, const fs::path& store) {
  if (std::error_code missing; fs::exists(store, missing)) {
    return fail(Fault::conflict,
                fmt::format("there is a store already; move {0} away first, with {0}-wal if "
                            "that exists",
                            store.string()));
  }
  for (const auto* ending : {"-wal", "-shm"}) {
    std::error_code missing;
    fs::remove(store.string() + ending, missing);
  }
  sql::copy_sqlite(draft, store, "");
  return Done{};
}

}  // namespace

Result<std::int64_t> back_up(const Config& config, const fs::path& file) {
  if (std::error_code missing; fs::exists(fs::symlink_status(file, missing))) {
    return fail(Fault::conflict, file.string() + " exists already; name a new file");
  }
  if (const auto store = Store::open(config, sql::Access::read_only); !store) {
    return failure_of(store);
  }
  const auto mark = fmt::format("UPDATE node_state SET backed_up_at = {}",
                                wall_time().time_since_epoch().count());
  return with_draft(config, [&](const fs::path& draft) -> Result<std::int64_t> {
    if (config.cluster) {
      const auto copy = sql::open_sqlite(draft, sql::Access::read_write);
      sql::migrate(*copy);
      sql::copy_out_of_postgres(*sql::open_postgres(server_of(*config.cluster)), *copy);
    }
    sql::copy_sqlite(config.cluster ? draft : database_in(config.state), file, mark);
    const auto written = sql::open_sqlite(file, sql::Access::read_only);
    return written->run("SELECT COUNT(*) FROM runs").at(0).first<std::int64_t>();
  });
}

Result<Done> restore_backup(const Config& config, const fs::path& file,
                            const std::function<void(Transaction&)>& amend) {
  if (!is_backup(file)) {
    return fail(Fault::invalid, "cannot read a file of `troupe backup` at " + file.string());
  }
  return with_draft(config, [&](const fs::path& draft) -> Result<Done> {
    sql::copy_sqlite(file, draft, "");
    const auto copy = sql::open_sqlite(draft, sql::Access::read_write);
    sql::migrate(*copy);
    if (auto fits = check_engine(config, *copy); !fits) {
      return fits;
    }
    const std::string no_node;
    Transaction tx{*copy, no_node, wall_time()};
    copy->begin(sql::Purpose::writing);
    amend(tx);
    copy->commit("");
    if (!config.cluster) {
      return become_the_store(draft, database_in(config.state));
    }
    const auto postgres = sql::open_postgres(server_of(*config.cluster));
    sql::migrate(*postgres);
    sql::copy_into_postgres(*copy, *postgres);
    postgres->commit("");
    return Done{};
  });
}

std::vector<RunId> load_unfinished_roots(Transaction& tx) {
  return all_values<RunId>(tx, R"(
SELECT id FROM runs WHERE id IN (
  SELECT root_id FROM runs WHERE ended_at IS NULL OR change_intent IS NOT NULL
  UNION SELECT root_id FROM families WHERE is_open = 1
  UNION SELECT root_id FROM publications WHERE due_at IS NOT NULL)
ORDER BY seq)");
}

Instant save_as_restored(Transaction& tx) {
  const auto backed_up_at = sole_value<Instant>(tx, "SELECT backed_up_at FROM node_state");
  tx.db.run("UPDATE node_state SET paused = 1, backed_up_at = NULL, restored_at = $1", tx.now);
  tx.db.run("UPDATE schedules SET seen_until = $1", tx.now);
  tx.db.run("UPDATE attempts SET loss_state = NULL WHERE loss_state IS NOT NULL");
  tx.db.run("DELETE FROM notifications");
  tx.db.run("DELETE FROM credentials");
  return backed_up_at;
}

std::optional<Instant> load_restore_time(Transaction& tx) {
  return sole_value<std::optional<Instant>>(tx, "SELECT restored_at FROM node_state");
}

}  // namespace troupe
