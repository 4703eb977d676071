// What a user can do to a run: submit, cancel and retry it.

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {

// The stored run with the same id or key.
std::optional<RunId> find_twin(Transaction& tx, const NewRun& run) {
  const auto rows = tx.db.run(
      "SELECT id FROM runs WHERE id = $1 "
      "UNION ALL SELECT id FROM runs WHERE source = $2 AND dedup_key = $3",
      run.id, run.origin.source, run.key);
  return rows.empty() ? std::nullopt : std::optional(rows[0].first<RunId>());
}

void insert_run(Transaction& tx, const NewRun& run) {
  const auto& [source, trigger, pattern, scheduled_for] = run.origin;
  const auto& spec = run.spec;
  tx.db.run(
      "INSERT INTO runs (id, source, dedup_key, trigger_id, pattern, scheduled_for, driver, flow, "
      "command, folder, model, worker_kind, workspace, max_attempts, counts_as_start, cost_cap, "
      "on_demand, state, ready_at, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, "
      "$11, $12, "
      "$13, $14, $15, $16, $17, 'queued', $18, $18)",
      run.id, source, run.key, trigger, pattern, scheduled_for, spec.driver, spec.flow,
      spec.command ? std::optional(spec.command->text()) : std::nullopt, spec.folder,
      spec.model ? std::optional(spec.model->provider + '/' + spec.model->name) : std::nullopt,
      run.kind, run.workspace, run.max_attempts, run.draw.starts, run.draw.usd, run.on_demand,
      tx.now);
  tx.db.run("INSERT INTO run_specs VALUES ($1, $2)", run.id, encode_spec(spec));
  tx.count(RunState::queued, 1);
  tx.journal({.kind = EventKind::submitted, .run = run.id, .state = RunState::queued});
}

// The verdict and the work that it causes are stored together.
void end_run(Transaction& tx, const RunId& run, RunState from, const Verdict& verdict,
             ChangeIntent intent) {
  tx.move_run(run, from, verdict.state, verdict);
  tx.db.run("UPDATE runs SET reserved_usd = 0 WHERE id = $1 AND reserved_usd > 0", run);
  tx.journal(
      {.kind = EventKind::ended, .run = run, .state = verdict.state, .reason = verdict.reason});
  intend_changes(tx, run, intent);
}

Result<std::vector<Submitted>> perform(Transaction& tx, const SubmitRuns& request) {
  std::vector<Submitted> answers;
  answers.reserve(request.runs.size());
  for (const auto& run : request.runs) {
    const auto twin = find_twin(tx, run);
    if (!twin) {
      insert_run(tx, run);
    }
    const auto id = twin.value_or(run.id);
    answers.push_back({.run = load_run(tx, id), .replayed = id != run.id});
  }
  return answers;
}

Result<RunRecord> perform(Transaction& tx, const CancelRun& request) {
  auto run = find_run(tx, request.run);
  if (!run || run->state == RunState::cancelled) {
    return run;
  }
  if (has_ended(run->state)) {
    return fail(Fault::conflict,
                fmt::format("run {} has already ended as {}", run->id.text, name_of(run->state)));
  }
  const AttemptId latest{run->id, static_cast<int>(run->attempts.size())};
  const Verdict cancelled{RunState::cancelled, Reason::cancelled};
  if (run->state == RunState::running) {
    tx.db.run("UPDATE runs SET cancel_requested = 1 WHERE id = $1", run->id);
    tx.journal({.kind = EventKind::cancel_requested, .run = run->id, .attempt = latest.number});
  } else if (run->state == RunState::manual_required) {
    const FinishAttempt finish{latest, cancelled, Recorder::user, tx.now};
    if (const auto finished = perform(tx, finish); !finished) {
      return failure_of(finished);
    }
  } else {
    end_run(tx, run->id, run->state, cancelled);
  }
  return load_run(tx, run->id);
}

Result<RunRecord> perform(Transaction& tx, const RetryRun& request) {
  auto run = find_run(tx, request.run);
  if (!run) {
    return run;
  }
  if (!has_ended(run->state) || run->state == RunState::completed) {
    return fail(Fault::conflict,
                fmt::format("run {} is {}; only a run that ended without success can be retried",
                            run->id.text, name_of(run->state)));
  }
  if (run->changes.state == ChangeState::pending) {
    return fail(Fault::conflict, fmt::format("the changes of run {} are still being dealt with; "
                                             "try again in a moment",
                                             run->id.text));
  }
  if (run->changes.state == ChangeState::applied) {
    return fail(Fault::conflict,
                fmt::format("the changes of run {0} are in its folder; use `troupe undo {0}` "
                            "first, or submit a new run to build on them",
                            run->id.text));
  }
  tx.move_run(run->id, run->state, RunState::queued);
  tx.db.run(
      "UPDATE runs SET earlier_attempts = attempts, cancel_requested = 0, ready_at = $2, "
      "counts_as_start = 0, layer_attempt = NULL, changes = NULL, on_demand = $3 "
      "WHERE id = $1",
      run->id, tx.now, request.on_demand);
  tx.journal({.kind = EventKind::requeued, .run = run->id, .state = RunState::queued});
  return load_run(tx, run->id);
}

}  // namespace troupe
