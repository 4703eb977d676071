#include "drivers/store/continuations.hpp"

#include "drivers/store/codecs.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"
#include "drivers/store/runs.hpp"

namespace troupe {

std::vector<Message> load_messages(Transaction& tx, const RunId& run) {
  std::vector<Message> messages;
  for (const auto& row :
       tx.db.run("SELECT number, body, is_comment FROM messages WHERE run_id = $1 ORDER BY number",
                 run)) {
    auto& [number, text, is_comment] = messages.emplace_back();
    row.read(number, text, is_comment);
  }
  return messages;
}

void save_message(Transaction& tx, const RunId& run, const Message& message) {
  tx.db.run("INSERT INTO messages VALUES ($1, $2, $3, $4)", run, message.number, message.text,
            message.is_comment);
}

Result<NewRun> load_as_new_run(Transaction& tx, const RunId& root) {
  return load_spec(tx, root).map([&](RunSpec spec) {
    NewRun run{.id = root, .lineage = {.root = root}, .spec = std::move(spec)};
    std::string declared;
    tx.db
        .run(
            "SELECT source, trigger_id, pattern, worker_kind, workspace, placement, max_attempts, "
            "cost_cap, COALESCE(declared, '[]') FROM runs "
            "LEFT JOIN families ON families.root_id = id WHERE id = $1",
            root)
        .at(0)
        .read(run.origin.source, run.origin.trigger, run.origin.pattern, run.kind, run.workspace,
              run.placement, run.max_attempts, run.charge.usd, declared);
    run.declared = decode<std::vector<Declaration>>(declared).value_or(run.declared);
    return run;
  });
}

std::vector<RunHistory> load_continued_runs(Transaction& tx, const RunId& run) {
  std::vector<RunHistory> earlier;
  auto next = sole_value<std::optional<RunId>>(tx, "SELECT continues FROM runs WHERE id = $1", run);
  while (auto found = next ? perform(tx, FindRun{{next->text}}) : fail(Fault::not_found, "")) {
    next = found->run.continues;
    earlier.push_back(std::move(*found));
  }
  return earlier;
}

std::vector<RunRecord> load_continuations(Transaction& tx, const RunId& root) {
  std::vector<RunRecord> later;
  auto next =
      sole_value<std::optional<RunId>>(tx, "SELECT continued_by FROM runs WHERE id = $1", root);
  while (next && is_run_stored(tx, *next)) {
    next = later.emplace_back(load_run(tx, *next)).continued_by;
  }
  return later;
}

NewPublication load_as_new_publication(Transaction& tx, const RunId& root) {
  NewPublication publication{.root = root};
  tx.db
      .run(
          "SELECT forge, subject_key, admitted_at, COALESCE(thread_key, '') FROM publications "
          "WHERE root_id = $1",
          root)
      .at(0)
      .read(publication.forge, publication.subject_key, publication.admitted_at,
            publication.thread_key);
  return publication;
}

void copy_events(Transaction& tx, const RunId& from, const RunId& to) {
  tx.db.run(
      "INSERT INTO run_events SELECT $2, delivery, fired, said_at FROM run_events WHERE run_id = "
      "$1",
      from, to);
}

std::vector<RunId> latest_runs_of(Transaction& tx, const std::string& thread_key,
                                  const ForgeName& forge, const Subject& subject) {
  return all_values<RunId>(tx, R"(
WITH RECURSIVE chain (id) AS (
  SELECT root_id FROM pull_requests
  WHERE forge = $2 AND number = $3 AND LOWER(repository) = LOWER($4)
  UNION ALL SELECT continued_by FROM chain JOIN runs ON runs.id = chain.id)
SELECT runs.id
FROM (SELECT id FROM chain UNION SELECT root_id FROM publications WHERE thread_key = $1) AS roots
CROSS JOIN runs WHERE runs.id = roots.id AND command IS NULL
AND NOT EXISTS (SELECT 1 FROM stranger_runs WHERE stranger_runs.root_id = runs.id)
ORDER BY seq DESC LIMIT 10)",
                           thread_key, forge,
                           subject.kind == SubjectKind::issue ? 0 : subject.number,
                           subject.repository.full_name);
}

}  // namespace troupe
