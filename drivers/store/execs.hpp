#pragma once

#include <optional>
#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/exec.hpp"

// Loads and saves the receipts of execs.
namespace troupe {

std::optional<ExecReceipt> load_exec(Transaction& tx, const ExecKey& key);

// Returns the execs of that node that have not ended.
std::vector<ExecReceipt> load_open_execs(Transaction& tx, const std::string& node);

// Returns the execs of all nodes that still wait for a decision when their deadline has passed.
std::vector<ExecReceipt> load_overdue_execs(Transaction& tx);

int count_open_execs(Transaction& tx);

// Saves a new receipt, or the changes to a stored one.
void save_exec(Transaction& tx, const ExecReceipt& receipt);

// Frees the ids of a batch of this node's execs that ended before that time. Their keys stay, as
// the names of folders to remove.
void retire_execs(Transaction& tx, Instant ended_before);
std::vector<ExecKey> load_retired_execs(Transaction& tx);
void delete_retired_exec(Transaction& tx, const ExecKey& key);

}  // namespace troupe
