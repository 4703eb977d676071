#pragma once

#include <optional>
#include <vector>

#include "drivers/store/transaction.hpp"

namespace troupe {

// A family that has ended, and whose changes are not waiting to be applied or published.
struct EndedFamily {
  RunId root;
  Instant ended_at;
  std::vector<AttemptId> attempts;
  bool has_kept_changes = false;  // Some changes were neither applied nor published.
};

// Lists the families whose files are on this node.
struct ListEndedFamilies {
  using Reply = std::vector<EndedFamily>;
};

Result<std::vector<EndedFamily>> perform(Transaction& tx, const ListEndedFamilies& request);

// Returns the time by the clock of a cluster's database, and nothing outside a cluster.
std::optional<Instant> load_database_time(Transaction& tx);

// Returns the roots of a batch of the oldest families that have nothing left to settle.
std::vector<RunId> families_ended_before(Transaction& tx, Instant time);
bool has_family_ended_before(Transaction& tx, const RunId& root, Instant time);
bool has_kept_changes(Transaction& tx, const RunId& root);

// Deletes the family's runs, and lists their attempts' folders as stale.
void delete_family(Transaction& tx, const RunId& root);

// Deletes old deliveries, lost nodes, and the rows of the journal that belong to no run.
void delete_node_history(Transaction& tx, Instant before);

// Deletes the old rows of the tables that outlive their runs.
void delete_ledger(Transaction& tx, Instant before);

// A stale folder belongs to a deleted attempt of this node, and may still exist.
std::vector<AttemptId> load_stale_folders(Transaction& tx);
void delete_stale_folder(Transaction& tx, const AttemptId& attempt);

}  // namespace troupe
