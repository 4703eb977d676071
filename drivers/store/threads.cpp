#include "drivers/store/threads.hpp"

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/sightings.hpp"
#include "drivers/store/subjects.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

// A change whose webhook was lost must not swallow a person's same change for ever.
constexpr auto wait_for_label_event = std::chrono::days(1);

// A commit is on record before its push, and so before its pull request is.
void find_thread(Transaction& tx, const LoadSubjectHistory& request, SubjectHistory& history) {
  const auto& subject = request.subject;
  const auto of_commit = first_value<std::string>(
      tx, "SELECT COALESCE(thread_key, '') FROM own_commits WHERE id = $1", request.commit);
  const auto of_pull =
      subject.kind == SubjectKind::issue
          ? std::nullopt
          : first_value<std::string>(tx,
                                     "SELECT COALESCE(thread_key, '') FROM pull_requests WHERE "
                                     "forge = $1 AND number = $2 AND LOWER(repository) = LOWER($3)",
                                     request.forge, subject.number, subject.repository.full_name);
  history.own_commit = of_commit.has_value();
  history.is_own_pull = of_pull.has_value();
  history.thread_key = of_pull.value_or(of_commit.value_or(""));
  if (history.thread_key.empty()) {
    history.thread_key = subject_key(request.forge, subject);
  }
}

std::vector<OpenRun> load_open_runs(Transaction& tx, const std::string& thread_key) {
  std::vector<OpenRun> open;
  for (auto& id : all_values<RunId>(
           tx,
           "SELECT id FROM publications CROSS JOIN runs WHERE thread_key = $1 "
           "AND id = publications.root_id AND (ended_at IS NULL OR awaits_answer = 1 OR EXISTS "
           "(SELECT 1 FROM families WHERE families.root_id = id AND is_open = 1)) ORDER BY seq",
           thread_key)) {
    if (const auto spec = load_spec(tx, id)) {
      const auto asked_at = sole_value<std::optional<Instant>>(
          tx, "SELECT MAX(said_at) FROM run_events WHERE run_id = $1", id);
      open.push_back(
          {std::move(id), spec->about.value(), spec->hosted.value().repository, asked_at});
    }
  }
  return open;
}

template <class Use>
void for_each_label(const ForgeName& forge, const LabelEdit& change, Use use) {
  for (const auto* labels : {&change.add, &change.remove}) {
    for (const auto& label : *labels) {
      use(reading::lower_case(subject_key(forge, change.subject)), reading::lower_case(label),
          labels == &change.add);
    }
  }
}

}  // namespace

int count_rounds(Transaction& tx, const std::string& thread_key) {
  return first_value<int>(tx, "SELECT total FROM rounds WHERE thread_key = $1", thread_key)
      .value_or(0);
}

void save_round(Transaction& tx, const std::string& thread_key, const RunId& run) {
  tx.db.run(
      "INSERT INTO rounds VALUES ($1, 1, $2, $3) ON CONFLICT (thread_key) DO UPDATE "
      "SET total = rounds.total + 1, last_run = excluded.last_run, at = excluded.at",
      thread_key, run, tx.now);
}

void delete_rounds(Transaction& tx, const std::string& thread_key) {
  tx.db.run("DELETE FROM rounds WHERE thread_key = $1", thread_key);
}

void refund_round(Transaction& tx, const RunId& run) {
  tx.db.run(
      "UPDATE rounds SET total = total - 1, last_run = '' WHERE last_run = $1 "
      "AND thread_key = (SELECT thread_key FROM publications WHERE root_id = $1)",
      run);
}

void save_stop(Transaction& tx, const std::string& thread_key, EventOrder order,
               const std::string& cause) {
  if (!stop_after(tx, thread_key, order)) {
    tx.db.run("DELETE FROM stops WHERE thread_key = $1", thread_key);
    tx.db.run("INSERT INTO stops VALUES ($1, $2, $3, $4, $5)", thread_key, order.delivery, cause,
              tx.now, order.said_at);
  }
}

std::optional<std::string> stop_after(Transaction& tx, const std::string& thread_key,
                                      EventOrder order) {
  return first_value<std::string>(
      tx,
      "SELECT cause FROM stops WHERE thread_key = $1 AND "
      "CASE WHEN said_at <> $3 THEN said_at > $3 ELSE delivery > $2 END",
      thread_key, order.delivery, order.said_at);
}

std::optional<std::string> stop_after(Transaction& tx, const RunId& root) {
  return first_value<std::string>(tx, R"(
SELECT cause FROM publications JOIN stops ON stops.thread_key = publications.thread_key
WHERE root_id = $1 AND by_hand = 0
AND NOT EXISTS (SELECT 1 FROM run_events AS asked WHERE run_id = $1 AND
                CASE WHEN asked.said_at <> stops.said_at THEN asked.said_at > stops.said_at
                     ELSE asked.delivery > stops.delivery END)
AND stops.at >= (SELECT MAX(started_at) FROM attempts WHERE run_id = $1))",
                                  root);
}

void save_own_labels(Transaction& tx, const ForgeName& forge, const LabelEdit& change) {
  for_each_label(forge, change, [&](const auto&... key) {
    tx.db.run(
        "INSERT INTO own_labels VALUES ($1, $2, $3, NULL, $4) ON CONFLICT (subject_key, label, "
        "is_added) DO UPDATE SET identity = NULL, at = excluded.at",
        key..., tx.now);
  });
}

void delete_own_labels(Transaction& tx, const ForgeName& forge, const LabelEdit& undone) {
  for_each_label(forge, undone, [&](const auto&... key) {
    tx.db.run("DELETE FROM own_labels WHERE subject_key = $1 AND label = $2 AND is_added = $3",
              key...);
  });
}

void save_label_event(Transaction& tx, const std::string& subject_key, const OwnLabel& label,
                      const std::string& identity) {
  tx.db.run(
      "UPDATE own_labels SET identity = $4 WHERE subject_key = $1 AND label = $2 AND is_added = $3",
      reading::lower_case(subject_key), label.name, label.is_added, identity);
}

SubjectHistory load_subject_history(Transaction& tx, const LoadSubjectHistory& request) {
  const auto key = subject_key(request.forge, request.subject);
  SubjectHistory history;
  for (const auto& row :
       tx.db.run("SELECT COALESCE(labels, ''), branch FROM subjects WHERE subject_key = $1", key)) {
    std::string labels;
    row.read(labels, history.branch);
    history.labels = decode<std::vector<std::string>>(labels).value_or(history.labels);
  }
  find_thread(tx, request, history);
  for (const auto& row :
       tx.db.run("SELECT total, last_run FROM rounds WHERE thread_key = $1", history.thread_key)) {
    row.read(history.rounds, history.last_round);
  }
  history.has_fired = run_fired_by(tx, request.identity).has_value();
  history.sightings = load_sightings(tx, key, request.deed);
  history.open_runs = load_open_runs(tx, history.thread_key);
  for (const auto& row : tx.db.run("SELECT label, is_added FROM own_labels WHERE subject_key = $1 "
                                   "AND (identity = $2 OR (identity IS NULL AND at > $3))",
                                   reading::lower_case(key), request.identity,
                                   Instant(request.at.value_or(tx.now) - wait_for_label_event))) {
    auto& label = history.own_labels.emplace_back();
    row.read(label.name, label.is_added);
  }
  return history;
}

}  // namespace troupe
