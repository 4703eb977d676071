#include "actors/store/subject_runs.hpp"

#include "actors/runs/forge_events.hpp"
#include "actors/runs/queue.hpp"
#include "actors/store/families.hpp"
#include "drivers/store/subjects.hpp"

namespace troupe {

void admit_to_subject(Transaction& tx, NewPublication publication, HourlyLimit limit) {
  const auto& root = publication.root;
  const auto hold =
      limit == HourlyLimit::applies
          ? runs::hourly_limit_hold(
                root, load_admissions(tx, publication.subject_key, runs::max_runs_an_hour), tx.now)
          : std::nullopt;
  publication.admitted_at = hold ? hold->until.value() : tx.now;
  insert_publication(tx, publication);
  if (hold) {
    update_family(tx, root, [&](auto& update) { runs::hold(update, *hold); });
  } else {
    announce(tx, root);
  }
}

}  // namespace troupe
