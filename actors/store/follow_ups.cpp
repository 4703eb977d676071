// The results of the work that follows a verdict: outboxes, the Loop, changes and notifications.

#include "actors/runs/follow_ups.hpp"

#include <utility>

#include "actors/runs/changes.hpp"
#include "actors/runs/notifications.hpp"
#include "actors/store/families.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/counters.hpp"
#include "drivers/store/notifications.hpp"
#include "drivers/store/runs.hpp"

namespace troupe {

Result<Done> perform(Transaction& tx, const NoteOutbox& request) {
  update_family(tx, request.parent, [&](auto& update) { runs::note_outbox(update, request); });
  return Done{};
}

Result<Done> perform(Transaction& tx, const AdvanceLoop& request) {
  update_family(tx, request.root, [&](auto& update) { runs::advance_loop(update, request); });
  return Done{};
}

Result<Done> perform(Transaction& tx, const SetAside& request) {
  update_family(tx, request.run, [&](auto& update) { runs::set_aside(update, request); });
  return Done{};
}

Result<Done> perform(Transaction& tx, const NoteSettled& request) {
  update_family(tx, request.work.run, [&](auto& update) { runs::note_settled(update, request); });
  return Done{};
}

Result<Done> perform(Transaction& tx, const NoteNotification& request) {
  const auto& tried = request.tried;
  const auto last_trouble = load_last_trouble(tx, tried);
  if (!last_trouble) {
    return Done{};
  }
  if (request.retry_at) {
    save_failed_try(tx, tried, request.message, *request.retry_at);
  } else {
    delete_notification(tx, tried);
    tally(tx, notifications_ended, request.outcome == EventKind::notified ? "sent" : "failed");
  }
  if (auto entry = runs::journal_entry_for(request, *last_trouble, is_run_stored(tx, tried.run))) {
    tx.journal(std::move(*entry));
  }
  return Done{};
}

}  // namespace troupe
