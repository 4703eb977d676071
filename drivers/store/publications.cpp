#include "drivers/store/publications.hpp"

#include <vector>

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"

namespace troupe {

void insert_publication(Transaction& tx, const NewPublication& publication) {
  tx.db.run(
      "INSERT INTO publications (root_id, forge, subject_key, admitted_at, resumable, "
      "publishing_node, thread_key, repository_name) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, (SELECT repository FROM runs WHERE id = $1))",
      publication.root, publication.forge, publication.subject_key, publication.admitted_at,
      publication.resumable, tx.node, publication.thread_key);
}

void announce(Transaction& tx, const RunId& root) {
  if (any_row(
          tx,
          "UPDATE publications SET version = version + 1, shipment = NULL, "
          "due_at = CASE WHEN failures = 0 AND due_at > $2 THEN $2 ELSE COALESCE(due_at, $2) END "
          "WHERE root_id = $1 RETURNING 1",
          root, tx.now)) {
    tx.signal(EventKind::publication_due, root);
  }
}

std::optional<StoredPublication> load_publication(Transaction& tx, const RunId& root) {
  const auto rows = tx.db.run(
      "SELECT publishing_node, version, due_at, failures, loads, comment_id, by_hand, "
      "COALESCE(shipment, ''), has_acted, COALESCE(shown, '') FROM publications WHERE root_id = $1",
      root);
  if (rows.empty()) {
    return std::nullopt;
  }
  StoredPublication stored{.root = root};
  std::string shipment;
  std::string shown;
  rows[0].read(stored.publishing_node, stored.version, stored.due_at, stored.failures, stored.loads,
               stored.comment, stored.by_hand, shipment, stored.has_acted, shown);
  stored.shown = decode<ShownProgress>(shown).value_or(ShownProgress{});
  stored.shipment = decode<Shipment>(shipment);
  return stored;
}

void save_publication(Transaction& tx, const StoredPublication& publication) {
  const auto& shipment = publication.shipment;
  tx.db.run(
      "UPDATE publications SET publishing_node = $2, due_at = $3, failures = $4, loads = $5, "
      "comment_id = $6, by_hand = $7, shipment = $8, has_acted = $9, shown = $10 WHERE root_id = "
      "$1",
      publication.root, publication.publishing_node, publication.due_at, publication.failures,
      publication.loads, publication.comment, publication.by_hand,
      shipment ? std::optional(encode(*shipment)) : std::nullopt, publication.has_acted,
      encode(publication.shown));
}

std::vector<ActionFile> load_actions(Transaction& tx, const RunId& root) {
  const auto stored = first_value<std::string>(
      tx, "SELECT COALESCE(actions, '') FROM publications WHERE root_id = $1", root);
  return decode<std::vector<ActionFile>>(stored.value_or("")).value_or(std::vector<ActionFile>());
}

void add_actions(Transaction& tx, const RunId& root, const std::vector<ActionFile>& more) {
  auto all = load_actions(tx, root);
  all.insert(all.end(), more.begin(), more.end());
  tx.db.run("UPDATE publications SET actions = $2 WHERE root_id = $1", root, encode(all));
}

// A hop through the index finds each repository, so a long backlog for a busy one costs nothing.
std::optional<QueuedPublication> first_publication(Transaction& tx, const NextPublication& filter) {
  static const auto statement =
      fmt::format(R"(
WITH RECURSIVE names (name) AS (
  SELECT MIN(repository_name) FROM publications AS own WHERE {0}
  UNION ALL
  SELECT (SELECT MIN(repository_name) FROM publications AS own WHERE {0} AND repository_name > name)
  FROM names WHERE name IS NOT NULL)
SELECT root_id, name, due_at FROM names CROSS JOIN publications WHERE root_id = (
  SELECT own.root_id FROM publications AS own CROSS JOIN runs WHERE {0} AND repository_name = name
  AND id = own.root_id AND on_demand >= $3 ORDER BY own.due_at LIMIT 1)
ORDER BY due_at LIMIT $4)",
                  "own.forge = $1 AND own.publishing_node = $2 AND own.due_at IS NOT NULL");
  for (const auto& row :
       tx.db.run(statement, filter.forge, tx.node, filter.on_demand_only, filter.busy.size() + 1)) {
    QueuedPublication first;
    row.read(first.root, first.repository, first.due_at);
    if (!filter.busy.contains(first.repository)) {
      return first;
    }
  }
  return std::nullopt;
}

}  // namespace troupe
