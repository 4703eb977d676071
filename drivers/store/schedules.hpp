#pragma once

#include <string>
#include <vector>

#include "drivers/store/transaction.hpp"
#include "messages/store_views.hpp"

// Each cron rule has a cursor, which says how far its ticks have been dealt with.
namespace troupe {

std::vector<StoredSchedule> load_schedules(Transaction& tx);
void insert_schedule(Transaction& tx, const StoredSchedule& schedule);
void delete_schedule(Transaction& tx, const std::string& rule);

// Sets the cursor, also backwards, and returns false if it was there already. It makes a cursor
// that is missing, since a node that lacks the rule may have deleted it.
bool move_cursor(Transaction& tx, const std::string& rule, Instant tick);

std::vector<OpenRoot> load_open_roots(Transaction& tx, const std::string& rule);

// Returns whether a run of the rule is stored as running on this node, but has been neither
// claimed, started nor adopted since that time.
bool has_unadopted_run(Transaction& tx, const std::string& rule, Instant since);

}  // namespace troupe
