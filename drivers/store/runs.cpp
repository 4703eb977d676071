// What a user can do to a run: submit, cancel and retry it.

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/counters.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

void cancel(Transaction& tx, const RunRecord& run) {
  const AttemptId latest{run.id, static_cast<int>(run.attempts.size())};
  const Verdict cancelled{RunState::cancelled, Reason::cancelled};
  if (run.state == RunState::running) {
    tx.db.run("UPDATE runs SET cancel_requested = 1 WHERE id = $1", run.id);
    tx.journal({.kind = EventKind::cancel_requested, .run = run.id, .attempt = latest.number});
  } else if (run.state == RunState::manual_required) {
    static_cast<void>(perform(tx, FinishAttempt{latest, cancelled, Recorder::user, tx.now}));
  } else {
    end_run(tx, run.id, run.state, cancelled);
  }
}

// Such a node may yet join, so it is no reason to refuse the run.
std::string remark_on_placement(Transaction& tx, const std::string& placement) {
  const bool is_known =
      placement.empty() ||
      any_row(tx, "SELECT 1 FROM placements WHERE placement = $1 LIMIT 1", placement);
  return is_known ? "" : "it waits for a node with the name or label " + placement;
}

}  // namespace

// The stored run with the same id or key.
std::optional<RunId> find_twin(Transaction& tx, const NewRun& run) {
  return first_value<RunId>(tx,
                            "SELECT id FROM runs WHERE id = $1 "
                            "UNION ALL SELECT id FROM runs WHERE source = $2 AND dedup_key = $3",
                            run.id, run.origin.source, run.key);
}

void insert_run(Transaction& tx, const NewRun& run) {
  const auto& [source, trigger, pattern, scheduled_for] = run.origin;
  const auto& [role, root, parent, depth, prompt] = run.lineage;
  const auto& spec = run.spec;
  tx.db.run(
      "INSERT INTO runs (id, source, dedup_key, trigger_id, pattern, scheduled_for, role, root_id, "
      "parent_id, depth, prompt, driver, flow, command, folder, model, worker_kind, workspace, "
      "max_attempts, counts_as_start, cost_cap, on_demand, state, ready_at, created_at, "
      "placement, home_node) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, "
      "$19, $20, $21, $22, 'queued', $23, $23, $24, $25)",
      run.id, source, run.key, trigger, pattern, scheduled_for, role, parent ? root : run.id,
      parent, depth, prompt, spec.driver, spec.flow,
      spec.command ? std::optional(spec.command->text()) : std::nullopt, spec.folder,
      spec.model ? std::optional(spec.model->provider + '/' + spec.model->name) : std::nullopt,
      run.kind, run.workspace, run.max_attempts, run.charge.starts, run.charge.usd, run.on_demand,
      tx.now, run.placement, tx.node);
  if (const auto& hosted = spec.hosted) {
    tx.db.run("UPDATE runs SET folder = NULL, forge = $2, repository = $3 WHERE id = $1", run.id,
              hosted->forge, hosted->repository.full_name);
  }
  if (const auto& about = spec.about) {
    tx.db.run("UPDATE runs SET subject_kind = $2, subject_number = $3 WHERE id = $1", run.id,
              about->subject.kind, about->subject.number);
  }
  tx.db.run("INSERT INTO run_specs VALUES ($1, $2)", run.id, encode(spec));
  if (!run.declared.empty()) {
    tx.db.run("INSERT INTO families (root_id, declared) VALUES ($1, $2)", run.id,
              encode(run.declared));
  }
  tx.count(RunState::queued, 1);
  tx.journal({.kind = EventKind::submitted,
              .run = run.id,
              .state = RunState::queued,
              .message = remark_on_placement(tx, run.placement)});
}

void end_run(Transaction& tx, const RunId& run, RunState from, const Verdict& verdict,
             const AttemptOutputs& outputs) {
  tx.move_run(run, from, verdict.state, verdict);
  tx.journal(
      {.kind = EventKind::ended, .run = run, .state = verdict.state, .reason = verdict.reason});
  tally(tx, runs_ended, name_of(verdict.state), name_of(verdict.reason));
  notify_of_end(tx, run, verdict);
  follow_end(tx, run, outputs);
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

Result<RunRecord> perform(Transaction& tx, const DispatchRun& request) {
  if (!find_twin(tx, request.run)) {
    const Instant hour_ago = tx.now - std::chrono::hours(1);
    if (sole_value<int>(tx, "SELECT COUNT(*) FROM dispatches WHERE at > $1", hour_ago) >=
        request.per_hour) {
      return fail(Fault::conflict,
                  fmt::format("`dispatch.perHour` allows {} runs an hour, and those are used up; "
                              "try again later",
                              request.per_hour));
    }
    tx.db.run("DELETE FROM dispatches WHERE at <= $1", hour_ago);
    tx.db.run("INSERT INTO dispatches VALUES ($1)", tx.now);
    insert_run(tx, request.run);
  }
  return load_run(tx, request.run.id);
}

Result<RunRecord> perform(Transaction& tx, const CancelRun& request) {
  auto run = find_run(tx, request.run);
  if (!run || run->state == RunState::cancelled) {
    return run;
  }
  if (is_family_open(tx, run->id)) {
    halt_family(tx, run->id, "it was cancelled");
    tx.journal({.kind = EventKind::cancel_requested, .run = run->id});
    for (const auto& id : members_of(tx, run->id)) {
      if (const auto member = load_run(tx, id); !has_ended(member.state)) {
        cancel(tx, member);
      }
    }
    if (is_family_open(tx, run->id)) {  // Its last run may have been lost with its node.
      advance_family(tx, run->id);
    }
  } else if (has_ended(run->state) && supersede_lost(tx, run->id)) {
    tx.journal({.kind = EventKind::cancel_requested,
                .run = run->id,
                .message = "it will be stopped if its node comes back"});
  } else if (has_ended(run->state)) {
    return fail(Fault::conflict,
                fmt::format("run {} has already ended as {}", run->id.text, name_of(run->state)));
  } else {
    cancel(tx, *run);
  }
  return load_run(tx, run->id);
}

Result<RunRecord> perform(Transaction& tx, const RetryRun& request) {
  auto run = find_run(tx, request.run);
  if (!run) {
    return run;
  }
  if (run->lineage.role != Role::root) {
    return fail(Fault::conflict,
                fmt::format("run {} belongs to the family of {}, which cannot be retried; "
                            "submit a new run, or use `troupe apply` and `troupe loop run`",
                            run->id.text, run->lineage.root.text));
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
      "counts_as_start = 0, layer_run = NULL, layer_attempt = NULL, changes = NULL, "
      "on_demand = $3 WHERE id = $1",
      run->id, tx.now, request.on_demand && !run->about);
  tx.db.run("UPDATE publications SET by_hand = 0 WHERE root_id = $1", run->id);
  announce(tx, run->id);
  tx.journal({.kind = EventKind::requeued, .run = run->id, .state = RunState::queued});
  return load_run(tx, run->id);
}

}  // namespace troupe
