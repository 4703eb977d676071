#pragma once

#include <optional>
#include <string>

#include "drivers/store/transaction.hpp"

// A notification is stored by the transaction that causes it, until it is sent or given up.
namespace troupe {

// Saves a notification that this node has to send now. It takes the root and the trigger from the
// stored run.
void save_new_notification(Transaction& tx, const Notification& notification);

// Returns why the try before this one failed. Returns nothing if this try has been recorded.
std::optional<std::string> load_last_trouble(Transaction& tx, const Notification& tried);

void save_failed_try(Transaction& tx, const Notification& tried, const std::string& trouble,
                     Instant retry_at);
void delete_notification(Transaction& tx, const Notification& tried);

// Saves a notification that the rule has paused. `last_run` need no longer be stored.
void save_rule_notification(Transaction& tx, const RunId& last_run, const std::string& rule,
                            const std::string& message);

}  // namespace troupe
