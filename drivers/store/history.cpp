#include "drivers/store/history.hpp"

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/columns.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/spending.hpp"

namespace troupe {
namespace {

const std::string select_attempts =
    fmt::format("SELECT {} FROM attempts AS a WHERE run_id = $1 ORDER BY number", attempt_columns);

std::vector<Event> load_timeline(Transaction& tx, const RunId& id) {
  std::vector<Event> timeline;
  for (const auto& row :
       tx.db.run("SELECT at, kind, attempt, state, reason, message, recorded_by, who "
                 "FROM journal WHERE run_id = $1 ORDER BY seq",
                 id)) {
    auto& event = timeline.emplace_back(Event{.run = id});
    row.read(event.at, event.kind, event.attempt, event.state, event.reason, event.message,
             event.by, event.who);
  }
  return timeline;
}

// A continuation that never got to work has no layer, and leaves the changes where they were.
bool has_passed_changes_on(Transaction& tx, const RunId& run) {
  return any_row(tx, R"(
WITH RECURSIVE later (id) AS (
  SELECT continued_by FROM runs WHERE id = $1
  UNION ALL SELECT continued_by FROM later JOIN runs ON runs.id = later.id)
SELECT 1 FROM later JOIN runs ON runs.id = later.id
WHERE layer_run IS NOT NULL AND state <> $2 LIMIT 1)",
                 run, RunState::refused);
}

void add_changes(Transaction& tx, RunRecord& run) {
  const auto& owner = changes_owner(run);
  std::optional<RunId> layer_run;
  std::optional<int> layer_attempt;
  bool unsettled = false;
  std::string changes;
  tx.db
      .run(
          "SELECT layer_run, layer_attempt, change_intent IS NOT NULL, COALESCE(changes, '') "
          "FROM runs WHERE id = $1",
          owner)
      .at(0)
      .read(layer_run, layer_attempt, unsettled, changes);
  if (layer_run && layer_attempt) {
    run.layer = {*layer_run, *layer_attempt};
  }
  if (!unsettled &&
      !any_row(tx, "SELECT 1 FROM families WHERE root_id = $1 AND is_open = 1", owner)) {
    run.changes = decode<Changes>(changes).value_or(Changes{.state = ChangeState::none});
  }
  const bool may_be_continued = run.continued_by || owner != run.id;
  if (run.changes.state == ChangeState::kept && may_be_continued &&
      has_passed_changes_on(tx, owner)) {
    run.changes.state = ChangeState::continued;
  }
  if (const auto& url = run.changes.pull_request) {
    run.changes.fate =
        first_value<PullFate>(tx, "SELECT fate FROM pull_requests WHERE url = $1", *url);
  }
}

// A Loop that had only a check to run, and let the changes through, has nothing more to tell.
void add_loop(std::optional<LoopRecord> loop, RunRecord& run) {
  run.checks = loop ? loop->checks : std::nullopt;
  if (loop && (loop->state != LoopState::passed || loop->has_reviews())) {
    run.loop = std::move(loop);
  }
}

void add_family(Transaction& tx, RunRecord& run) {
  const auto& root = run.lineage.root;
  for (const auto& row :
       tx.db.run("SELECT COALESCE(loop, '') FROM families WHERE root_id = $1", root)) {
    run.children = all_values<RunId>(
        tx, "SELECT id FROM runs WHERE root_id = $1 AND parent_id = $2 AND role = $3 ORDER BY seq",
        root, run.id, Role::child);
    if (run.id == root) {
      add_loop(decode<LoopRecord>(row.first<std::string>()), run);
      run.family_usage = family_usage(tx, root);
    }
  }
}

std::optional<RunId> family_ahead_of(Transaction& tx, const RunRecord& run) {
  if (run.state != RunState::queued) {
    return std::nullopt;
  }
  return first_value<RunId>(
      tx,
      "SELECT theirs.id FROM families CROSS JOIN runs AS theirs CROSS JOIN runs AS own "
      "WHERE is_open = 1 AND theirs.id = families.root_id AND own.id = $1 "
      "AND own.workspace <> '' AND theirs.workspace <> '' "
      "AND SUBSTR(own.workspace || '/', 1, LENGTH(theirs.workspace) + 1) = "
      "SUBSTR(theirs.workspace || '/', 1, LENGTH(own.workspace) + 1) LIMIT 1",
      run.id);
}

}  // namespace

std::vector<AttemptRecord> load_attempts(Transaction& tx, const RunId& id) {
  std::vector<AttemptRecord> attempts;
  for (const auto& row : tx.db.run(select_attempts, id)) {
    sql::Cursor cursor{row};
    read_attempt(cursor, attempts.emplace_back());
  }
  return attempts;
}

RunRecord load_run(Transaction& tx, const RunId& id) {
  const auto rows = tx.db.run(
      "SELECT dedup_key, source, trigger_id, pattern, scheduled_for, role, root_id, parent_id, "
      "depth, prompt, driver, flow, command, folder, state, reason, message, exit_code, signal, "
      "created_at, ended_at, retrying, ready_at, COALESCE(refusals, ''), forge, "
      "COALESCE(repository, ''), subject_kind, subject_number, COALESCE(setup, ''), "
      "continues, continued_by, awaits_answer, title, model, "
      "COALESCE(dismissed_at >= ended_at, FALSE) FROM runs WHERE id = $1",
      id);
  RunRecord run{.id = id};
  auto& [source, trigger, pattern, scheduled_for] = run.origin;
  auto& [role, root, parent, depth, prompt] = run.lineage;
  VerdictColumns end;
  bool retrying = false;
  Instant ready_at;
  std::string refusals;
  std::string setup;
  std::optional<ForgeName> forge;
  std::string repository;
  std::optional<SubjectKind> subject_kind;
  std::optional<std::int64_t> subject_number;
  rows.at(0).read(run.key, source, trigger, pattern, scheduled_for, role, root, parent, depth,
                  prompt, run.driver, run.flow, run.command, run.folder, run.state, end.reason,
                  end.message, end.exit_code, end.signal, run.created_at, run.ended_at, retrying,
                  ready_at, refusals, forge, repository, subject_kind, subject_number, setup,
                  run.continues, run.continued_by, run.awaits_answer, run.title, run.model,
                  run.is_dismissed);
  run.setup = decode<SetupRecord>(setup);
  if (retrying) {
    run.retry_at = ready_at;
  }
  if (run.state == RunState::held && ready_at > run.created_at) {
    run.held_until = ready_at;
  }
  if (forge) {
    run.hosted = {*forge, repository};
  }
  if (subject_kind && subject_number) {
    run.about = {*subject_kind, *subject_number};
  }
  run.verdict = end.with(run.state);
  run.attempts = load_attempts(tx, id);
  if (!refused_hosts(run).empty()) {
    run.network = load_spec(tx, id).value_or(RunSpec{}).network;
  }
  run.refusals = decode<std::vector<ChainRefusal>>(refusals).value_or(run.refusals);
  if (has_ended(run.state)) {
    add_changes(tx, run);
  }
  if (run.state == RunState::completed) {
    add_family(tx, run);
  }
  return run;
}

std::vector<RunRecord> load_runs(Transaction& tx, const std::vector<RunId>& ids) {
  std::vector<RunRecord> runs;
  runs.reserve(ids.size());
  for (const auto& id : ids) {
    runs.push_back(load_run(tx, id));
  }
  return runs;
}

std::vector<RunId> members_of(Transaction& tx, const RunId& root) {
  return all_values<RunId>(
      tx, "SELECT id FROM runs WHERE root_id = $1 AND parent_id IS NOT NULL ORDER BY seq", root);
}

AttemptId first_attempt(Transaction& tx, const RunId& root) {
  return {root, sole_value<int>(tx, "SELECT earlier_attempts + 1 FROM runs WHERE id = $1", root)};
}

Usage family_usage(Transaction& tx, const RunId& root) {
  Usage total;
  const int first = first_attempt(tx, root).number;
  for (const auto& attempt : load_attempts(tx, root)) {
    total = attempt.number < first ? total : total + attempt.usage;
  }
  for (const auto& member : members_of(tx, root)) {
    for (const auto& attempt : load_attempts(tx, member)) {
      total = total + attempt.usage;
    }
  }
  return total;
}

tl::unexpected<Failure> no_such_run(const RunPrefix& prefix) {
  return fail(Fault::not_found,
              fmt::format("no run's id starts with \"{}\"; `troupe runs` lists them", prefix.text));
}

Result<RunRecord> find_run(Transaction& tx, const RunPrefix& prefix) {
  // Ids are hexadecimal, so all that start with the prefix sort below prefix + "g".
  const auto rows = tx.db.run("SELECT id FROM runs WHERE id >= $1 AND id < $2 ORDER BY id LIMIT 2",
                              prefix.text, prefix.text + 'g');
  if (rows.empty() || prefix.text.empty()) {
    return no_such_run(prefix);
  }
  if (rows.size() > 1) {
    return fail(
        Fault::invalid,
        fmt::format("\"{}\" is ambiguous: it could be {} or {}; give more of the id", prefix.text,
                    rows[0].first<std::string>(), rows[1].first<std::string>()));
  }
  return load_run(tx, rows[0].first<RunId>());
}

Result<RunSpec> perform(Transaction& tx, const FindSpec& request) {
  return load_spec(tx, request.run);
}

Result<RunHistory> perform(Transaction& tx, const FindRun& request) {
  return find_run(tx, request.run).map([&](const RunRecord& run) {
    return RunHistory{run, load_timeline(tx, run.id), load_runs(tx, members_of(tx, run.id)),
                      family_ahead_of(tx, run)};
  });
}

Result<RunCounts> perform(Transaction& tx, const CountRuns& request) {
  RunCounts census{.paused = sole_value<bool>(tx, "SELECT paused FROM node_state"),
                   .today = spent_since(tx, request.day_start)};
  for (const auto& entry : names(RunState{})) {
    census.runs[entry.value] = 0;
  }
  for (const auto& row : tx.db.run("SELECT state, total FROM run_counts")) {
    RunState state{};
    std::int64_t total = 0;
    row.read(state, total);
    census.runs[state] = total;
  }
  return census;
}

}  // namespace troupe
