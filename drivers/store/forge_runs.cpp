// From a forge's event to a run: each event once, and no more runs on one subject than it can take.

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/counters.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

constexpr int max_runs_an_hour = 10;

std::optional<RunId> run_fired_by(Transaction& tx, const std::string& identity) {
  return first_value<RunId>(tx, "SELECT run_id FROM fired_events WHERE identity = $1", identity);
}

// One that has not read its events yet.
std::optional<RunId> run_to_join(Transaction& tx, const std::string& subject_key,
                                 const RunSpec& spec) {
  return first_value<RunId>(
      tx,
      "SELECT id FROM publications CROSS JOIN runs WHERE subject_key = $1 "
      "AND id = publications.root_id AND state IN ('queued', 'held') "
      "AND attempts = earlier_attempts "
      "AND repository = $2 AND COALESCE(flow, 'cmd:' || command) = $3 ORDER BY seq LIMIT 1",
      subject_key, spec.hosted->repository.full_name,
      spec.command ? "cmd:" + spec.command->text() : spec.flow.value_or(""));
}

RunId start_run(Transaction& tx, const std::string& subject_key, const NewRun& run) {
  Instant admitted_at = tx.now;
  for (const auto& row : tx.db.run("SELECT admitted_at FROM publications WHERE subject_key = $1 "
                                   "ORDER BY admitted_at DESC LIMIT 1 OFFSET $2",
                                   subject_key, max_runs_an_hour - 1)) {
    admitted_at = std::max<Instant>(tx.now, row.first<Instant>() + std::chrono::hours(1));
  }
  insert_run(tx, run);
  tx.db.run(
      "INSERT INTO publications (root_id, forge, subject_key, admitted_at, resumable, "
      "publishing_node) "
      "VALUES ($1, $2, $3, $4, $5, $6)",
      run.id, run.spec.hosted->forge, subject_key, admitted_at, run.spec.about->resume, tx.node);
  if (admitted_at > tx.now) {
    hold(tx, {run.id,
              fmt::format("there have been {} runs here within an hour; this one starts at {}",
                          max_runs_an_hour, format_instant(admitted_at)),
              Reason::issue_rate_limit, admitted_at});
  } else {
    announce(tx, run.id);
  }
  return run.id;
}

RunId fire(Transaction& tx, const DecideDelivery& request, const std::string& delivery) {
  const auto waiting = run_to_join(tx, request.subject_key, request.run->spec);
  auto run = waiting ? *waiting : start_run(tx, request.subject_key, *request.run);
  if (waiting) {
    tx.journal({.kind = EventKind::joined, .run = run, .message = "delivery " + delivery});
  }
  tx.db.run("INSERT INTO run_events VALUES ($1, $2, $3)", run, request.seq,
            encode(FiredEvent{delivery, *request.event}));
  tx.db.run("INSERT INTO fired_events VALUES ($1, $2, $3)", request.identity, run, tx.now);
  return run;
}

void note_labels(Transaction& tx, const std::string& subject_key, const ForgeEvent& event) {
  if (event.type == EventType::label || event.change == PullChange::opened ||
      event.change == PullChange::relabelled) {
    tx.db.run(
        "INSERT INTO subjects (subject_key, labels, at) VALUES ($1, $2, $3) "
        "ON CONFLICT (subject_key) DO UPDATE SET labels = excluded.labels, at = excluded.at",
        subject_key, encode(event.labels), tx.now);
  }
}

std::string subject_text(const std::optional<ForgeEvent>& event) {
  return event ? fmt::format("{}#{}", event->subject.repository.full_name, event->subject.number)
               : "";
}

}  // namespace

Result<SubjectHistory> perform(Transaction& tx, const LoadSubjectHistory& request) {
  SubjectHistory known{.own_commit =
                           any_row(tx, "SELECT 1 FROM own_commits WHERE id = $1", request.commit)};
  for (const auto& row :
       tx.db.run("SELECT COALESCE(labels, '') FROM subjects WHERE subject_key = $1",
                 request.subject_key)) {
    known.labels =
        decode<std::vector<std::string>>(row.first<std::string>()).value_or(known.labels);
  }
  return known;
}

Result<Done> perform(Transaction& tx, const DecideDelivery& request) {
  const auto pending = tx.db.run(
      "SELECT id, forge FROM deliveries WHERE seq = $1 AND decision = 'pending'", request.seq);
  if (pending.empty()) {
    return Done{};
  }
  std::string id;
  std::string forge;
  pending[0].read(id, forge);
  auto ignored = request.ignored;
  auto run = request.event ? run_fired_by(tx, request.identity) : std::nullopt;
  if (run) {
    ignored = {IgnoreReason::duplicate, "the same event has already gone to run " + run->text};
  } else if (request.event) {
    note_labels(tx, request.subject_key, *request.event);
    run = request.run ? std::optional(fire(tx, request, id)) : std::nullopt;
  }
  tx.db.run(
      "UPDATE deliveries SET decision = $2, reason = $3, message = $4, subject = $5, "
      "trigger_id = $6, run_id = $7, trials = $8 WHERE seq = $1",
      request.seq, ignored ? DeliveryDecision::ignored : DeliveryDecision::fired,
      ignored ? std::optional(ignored->reason) : std::nullopt, ignored ? ignored->message : "",
      subject_text(request.event), ignored ? std::nullopt : request.run->origin.trigger,
      ignored ? std::nullopt : run, encode(request.trials));
  tx.db.run("DELETE FROM payloads WHERE seq = $1", request.seq);
  const auto outcome = ignored ? name_of(ignored->reason) : "fired";
  tally(tx, deliveries_decided, forge, outcome);
  tx.journal({.kind = EventKind::delivery_decided,
              .run = ignored ? std::nullopt : run,
              .message = fmt::format("{} {}", id, outcome)});
  return Done{};
}

Result<ForgeContext> load_forge_context(Transaction& tx, const RunId& root) {
  ForgeContext forge_context;
  for (const auto& row :
       tx.db.run("SELECT fired FROM run_events WHERE run_id = $1 ORDER BY delivery", root)) {
    auto fired = decode<FiredEvent>(row.first<std::string>());
    if (!fired) {
      return fail(Fault::internal, "the run's stored event cannot be read");
    }
    forge_context.events.push_back(std::move(*fired));
  }
  const auto key =
      sole_value<std::string>(tx, "SELECT subject_key FROM publications WHERE root_id = $1", root);
  for (const auto& row : tx.db.run("SELECT branch FROM subjects WHERE subject_key = $1", key)) {
    row.read(forge_context.branch);
  }
  for (auto& earlier : attempt_ids(tx.db.run(
           "SELECT id, attempts FROM publications CROSS JOIN runs WHERE subject_key = $1 "
           "AND resumable = 1 AND id = publications.root_id AND state = 'completed' "
           "AND driver = (SELECT driver FROM runs WHERE id = $2) ORDER BY ended_at DESC LIMIT 1",
           key, root))) {
    forge_context.resumes = std::move(earlier);
  }
  return forge_context;
}

}  // namespace troupe
