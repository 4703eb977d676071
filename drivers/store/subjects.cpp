#include "drivers/store/subjects.hpp"

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"

namespace troupe {

std::optional<RunId> run_fired_by(Transaction& tx, const std::string& event_identity) {
  return first_value<RunId>(tx, "SELECT run_id FROM fired_events WHERE identity = $1",
                            event_identity);
}

void save_fired_event(Transaction& tx, const RunId& run, std::int64_t delivery_seq,
                      const std::string& event_identity, const FiredEvent& fired) {
  tx.db.run("INSERT INTO run_events VALUES ($1, $2, $3, $4)", run, delivery_seq, encode(fired),
            fired.event.at);
  save_event_identity(tx, event_identity, run);
}

void save_event_identity(Transaction& tx, const std::string& event_identity, const RunId& run) {
  tx.db.run("INSERT INTO fired_events VALUES ($1, $2, $3)", event_identity, run, tx.now);
}

std::vector<SubjectRun> load_subject_runs(Transaction& tx, const std::string& subject_key) {
  std::vector<SubjectRun> open;
  for (const auto& row :
       tx.db.run("SELECT id, state, attempts > earlier_attempts "
                 "FROM publications CROSS JOIN runs WHERE subject_key = $1 "
                 "AND id = publications.root_id AND ended_at IS NULL ORDER BY seq",
                 subject_key)) {
    auto& run = open.emplace_back();
    row.read(run.id, run.state, run.has_begun);
  }
  return open;
}

std::vector<Instant> load_admissions(Transaction& tx, const std::string& subject_key, int limit) {
  return all_values<Instant>(tx,
                             "SELECT admitted_at FROM publications WHERE subject_key = $1 "
                             "ORDER BY admitted_at DESC LIMIT $2",
                             subject_key, limit);
}

bool has_later_run_begun(Transaction& tx, const RunId& root) {
  return any_row(tx, R"(
SELECT 1 FROM publications AS own
JOIN publications AS other ON other.subject_key = own.subject_key AND other.root_id <> own.root_id
JOIN attempts ON run_id = other.root_id
WHERE own.root_id = $1 AND started_at > (SELECT MAX(started_at) FROM attempts WHERE run_id = $1))",
                 root);
}

void save_labels(Transaction& tx, const std::string& subject_key,
                 const std::vector<std::string>& labels) {
  tx.db.run(
      "INSERT INTO subjects (subject_key, labels, at) VALUES ($1, $2, $3) "
      "ON CONFLICT (subject_key) DO UPDATE SET labels = excluded.labels, at = excluded.at",
      subject_key, encode(labels), tx.now);
}

void save_subject_branch(Transaction& tx, const RunId& root, const std::string& branch) {
  tx.db.run(
      "INSERT INTO subjects (subject_key, branch, at) "
      "SELECT subject_key, $2, $3 FROM publications WHERE root_id = $1 "
      "ON CONFLICT (subject_key) DO UPDATE SET branch = excluded.branch, at = excluded.at",
      root, branch, tx.now);
}

void save_own_commit(Transaction& tx, const std::string& commit, const RunId& root) {
  tx.db.run(
      "INSERT INTO own_commits VALUES ($1, $2, (SELECT thread_key FROM publications "
      "WHERE root_id = $3)) ON CONFLICT (id) DO NOTHING",
      commit, tx.now, root);
}

Result<ForgeContext> load_forge_context(Transaction& tx, const RunId& root) {
  ForgeContext context;
  for (const auto& stored : all_values<std::string>(
           tx, "SELECT fired FROM run_events WHERE run_id = $1 ORDER BY delivery", root)) {
    auto fired = decode<FiredEvent>(stored);
    if (!fired) {
      return fail(Fault::internal, "the run's stored event cannot be read");
    }
    context.events.push_back(std::move(*fired));
  }
  const auto key =
      sole_value<std::string>(tx, "SELECT subject_key FROM publications WHERE root_id = $1", root);
  for (const auto& row : tx.db.run("SELECT branch FROM subjects WHERE subject_key = $1", key)) {
    row.read(context.branch);
  }
  for (auto& earlier : attempt_ids(tx.db.run(
           "SELECT id, attempts FROM publications CROSS JOIN runs WHERE thread_key = "
           "(SELECT thread_key FROM publications WHERE root_id = $1) "
           "AND resumable = 1 AND id = publications.root_id AND state = $2 "
           "AND driver = (SELECT driver FROM runs WHERE id = $1) ORDER BY ended_at DESC LIMIT 1",
           root, RunState::completed))) {
    context.resumes = std::move(earlier);
  }
  context.own_commits = all_values<std::string>(
      tx,
      "SELECT id FROM own_commits WHERE thread_key = "
      "(SELECT thread_key FROM publications WHERE root_id = $1) ORDER BY at DESC LIMIT 20",
      root);
  return context;
}

std::optional<std::string> load_subject_url(Transaction& tx, const RunId& root) {
  const auto stored = first_value<std::string>(
      tx, "SELECT fired FROM run_events WHERE run_id = $1 ORDER BY delivery LIMIT 1", root);
  const auto fired = decode<FiredEvent>(stored.value_or(""));
  return fired && !fired->event.url.empty() ? std::optional(fired->event.url) : std::nullopt;
}

}  // namespace troupe
