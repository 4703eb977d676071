// What each forge still has to hear.

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

void remember_shipment(Transaction& tx, const RunId& root, const Shipment& shipment) {
  // Before the push, since its webhook may come before its answer.
  if (shipment.commit) {
    tx.db.run("INSERT INTO own_commits VALUES ($1, $2) ON CONFLICT (id) DO NOTHING",
              shipment.commit, tx.now);
  }
  if (shipment.issue_branch) {
    tx.db.run(
        "INSERT INTO subjects (subject_key, branch, at) "
        "SELECT subject_key, $2, $3 FROM publications WHERE root_id = $1 "
        "ON CONFLICT (subject_key) DO UPDATE SET branch = excluded.branch, at = excluded.at",
        root, shipment.issue_branch, tx.now);
  }
}

// Only between two steps, so that two nodes never call the forge about one run at a time.
bool passes_to_home(Transaction& tx, const RunId& root) {
  for (const auto& row :
       tx.db.run("SELECT home_node FROM runs JOIN attempts "
                 "ON run_id = id AND number = runs.attempts WHERE id = $1 "
                 "AND home_node <> $2 AND change_intent IS NOT NULL "
                 "AND attempts.reason <> 'node-lost' AND (change_intent <> 'keep' "
                 "OR home_node NOT IN (SELECT name FROM nodes WHERE lost = 1))",
                 root, tx.node)) {
    tx.db.run(
        "UPDATE publications SET publishing_node = $3 WHERE root_id = $1 AND publishing_node = $2",
        root, tx.node, row.first<std::string>());
    tx.events.push_back({.kind = EventKind::publication_due, .run = root, .at = tx.now});
  }
  return !any_row(tx, "SELECT 1 FROM publications WHERE root_id = $1 AND publishing_node = $2",
                  root, tx.node);
}

}  // namespace

// False unless the run is a root that a forge started.
bool announce(Transaction& tx, const RunId& run) {
  // A forge that has asked for patience is not called any sooner.
  const bool exists = any_row(tx,
                              "UPDATE publications SET version = version + 1, shipment = NULL, "
                              "due_at = COALESCE(due_at, $2) WHERE root_id = $1 RETURNING 1",
                              run, tx.now);
  if (exists) {
    tx.events.push_back({.kind = EventKind::publication_due, .run = run, .at = tx.now});
  }
  return exists;
}

Result<DuePublication> perform(Transaction& tx, const NextPublication& request) {
  std::string statement =
      "SELECT publications.root_id, repository, due_at FROM publications CROSS JOIN runs "
      "WHERE publications.forge = $1 AND publishing_node = $2 AND due_at IS NOT NULL "
      "AND id = publications.root_id AND on_demand >= $3";
  std::vector values{sql::to_value(request.forge), sql::to_value(tx.node),
                     sql::to_value(request.on_demand_only)};
  for (const auto& repository : request.busy) {
    values.push_back(sql::to_value(repository));
    statement += " AND repository <> $" + std::to_string(values.size());
  }
  DuePublication due;
  for (const auto& row : tx.db.execute(statement + " ORDER BY due_at LIMIT 1", values)) {
    RunId root;
    Instant due_at;
    row.read(root, due.repository, due_at);
    if (due_at > tx.now) {
      due.next_due = due_at;
    } else {
      due.root = root;
    }
  }
  return due;
}

Result<std::optional<Publication>> perform(Transaction& tx, const LoadPublication& request) {
  const auto& root = request.root;
  if (passes_to_home(tx, root)) {
    return std::nullopt;
  }
  auto spec = load_spec(tx, root);
  auto family = spec ? perform(tx, FindRun{{root.text}}) : failure_of(spec);
  if (!family) {
    return failure_of(family);
  }
  Publication publication{std::move(*family), std::move(*spec), first_attempt(tx, root)};
  std::string shipment;
  tx.db
      .run(
          "UPDATE publications SET loads = loads + 1 WHERE root_id = $1 RETURNING version, "
          "failures, comment_id, loads > 1, by_hand, COALESCE(shipment, '')",
          root)
      .at(0)
      .read(publication.version, publication.failures, publication.comment,
            publication.maybe_commented, publication.by_hand, shipment);
  std::string home;
  tx.db.run("SELECT change_intent, home_node FROM runs WHERE id = $1", root)
      .at(0)
      .read(publication.intent, home);
  publication.shipment = decode<Shipment>(shipment);
  const auto& run = publication.family.run;
  if (publication.intent && !publication.shipment && home != tx.node && !run.attempts.empty()) {
    publication.shipment =
        Shipment{{.state = run.layer ? ChangeState::kept : ChangeState::none,
                  .message = "Whatever it changed is on " + home + ", which is lost."}};
  }
  return publication;
}

Result<Done> perform(Transaction& tx, const NotePublication& request) {
  const auto& [root, version, comment, comment_is_gone, shipment, finished, retry_at, trouble] =
      request;
  if (comment || comment_is_gone) {
    tx.db.run("UPDATE publications SET comment_id = $2 WHERE root_id = $1", root, comment);
  }
  if (retry_at) {
    for (const auto& row : tx.db.run("UPDATE publications SET due_at = $2, failures = failures + 1 "
                                     "WHERE root_id = $1 AND due_at IS NOT NULL RETURNING failures",
                                     root, retry_at)) {
      if (row.first<int>() == 1) {
        tx.journal({.kind = EventKind::publication_delayed, .run = root, .message = trouble});
      }
    }
    return Done{};
  }
  const bool is_current = any_row(
      tx,
      "UPDATE publications SET failures = 0, shipment = $3, due_at = $4 "
      "WHERE root_id = $1 AND version = COALESCE($2, version) AND due_at IS NOT NULL "
      "RETURNING 1",
      root, version, shipment && !finished ? std::optional(encode(*shipment)) : std::nullopt,
      finished ? std::nullopt : std::optional(tx.now));
  if (!is_current || !shipment) {
    return Done{};
  }
  remember_shipment(tx, root, *shipment);
  if (finished) {
    note_changes(tx, root, shipment->changes);
  }
  return Done{};
}

}  // namespace troupe
