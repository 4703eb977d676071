#include "drivers/store/families.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/columns.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/queue_heads.hpp"
#include "drivers/store/runs.hpp"

namespace troupe {
namespace {

// A run has one row in the answer for each attempt that is loaded, or one row if there is none.
std::string select_runs_where(std::string_view condition) {
  return fmt::format(R"(
SELECT r.id, r.role, r.source, r.trigger_id IS NOT NULL, r.forge IS NOT NULL,
  r.subject_number IS NOT NULL, EXISTS (SELECT 1 FROM attempts WHERE run_id = r.id AND turns > 0),
  r.cost_cap, r.created_at, r.state, r.reason, r.message, r.exit_code, r.signal, r.attempts,
  r.earlier_attempts, r.cancel_requested, r.retrying, r.counts_as_start, r.on_demand,
  r.reserved_usd, r.home_node, r.follow_up, r.layer_run, r.layer_attempt, r.change_intent,
  r.ready_at, r.ended_at, r.max_attempts, r.messages, r.messages_given, r.awaits_answer,
  r.continued_by, r.workspace <> '',
  EXISTS (SELECT 1 FROM families WHERE families.root_id = r.id), a.number IS NOT NULL,
  a.boot_id, a.loss_state, a.kept_usd, {}
FROM runs AS r LEFT JOIN attempts AS a
  ON a.run_id = r.id AND (a.number = r.attempts OR a.loss_state IS NOT NULL)
WHERE {})",
                     attempt_columns, condition);
}

const std::string select_root =
    select_runs_where("r.id = (SELECT root_id FROM runs WHERE id = $1)");
const std::string select_members =
    select_runs_where("r.root_id = $1 AND r.parent_id IS NOT NULL ORDER BY r.seq");

std::optional<AttemptId> attempt_id(const std::optional<RunId>& run, std::optional<int> number) {
  return run && number ? std::optional(AttemptId{*run, *number}) : std::nullopt;
}

StoredRun read_run(sql::Cursor& cursor) {
  StoredRun run;
  VerdictColumns end;
  std::optional<RunId> layer_run;
  std::optional<int> layer_attempt;
  cursor.read(run.id, run.role, run.source, run.has_trigger, run.is_hosted, run.has_subject,
              run.has_called_a_model, run.cost_cap, run.created_at, run.state, end.reason,
              end.message, end.exit_code, end.signal, run.last_attempt, run.earlier_attempts,
              run.cancel_requested, run.retrying, run.counts_as_start, run.on_demand,
              run.reserved_usd, run.home_node, run.follow_up, layer_run, layer_attempt,
              run.change_intent, run.ready_at, run.ended_at, run.max_attempts, run.messages,
              run.messages_given, run.awaits_answer, run.continued_by, run.has_workspace);
  run.verdict = end.with(run.state);
  run.layer = attempt_id(layer_run, layer_attempt);
  return run;
}

// Returns whether one of these runs has a row in `families`.
bool add_runs(const sql::Rows& rows, std::vector<StoredRun>& runs) {
  bool has_progress = false;
  for (const auto& row : rows) {
    sql::Cursor cursor{row};
    if (auto run = read_run(cursor); runs.empty() || runs.back().id != run.id) {
      runs.push_back(std::move(run));
    }
    bool has_attempt = false;
    cursor.read(has_progress, has_attempt);
    if (has_attempt) {
      auto& attempts = runs.back().attempts;
      auto& attempt = attempts.emplace_back();
      cursor.read(attempt.boot_id, attempt.loss, attempt.kept_usd);
      read_attempt(cursor, attempt);
      std::ranges::sort(attempts, {}, &StoredAttempt::number);
    }
  }
  return has_progress;
}

FamilyProgress load_progress(Transaction& tx, const RunId& root) {
  FamilyProgress progress;
  std::optional<RunId> base_run;
  std::optional<int> base_attempt;
  std::string loop;
  tx.db
      .run(
          "SELECT is_open, halted, base_run, base_attempt, declared <> '[]', COALESCE(loop, ''), "
          "closed_at FROM families WHERE root_id = $1",
          root)
      .at(0)
      .read(progress.is_open, progress.halted, base_run, base_attempt, progress.has_declared, loop,
            progress.closed_at);
  progress.base = attempt_id(base_run, base_attempt);
  progress.loop = decode<LoopRecord>(loop);
  return progress;
}

std::pair<std::optional<RunId>, std::optional<int>> parts_of(const std::optional<AttemptId>& id) {
  if (!id) {
    return {};
  }
  return {id->run, id->number};
}

// Each of the three statements below takes the values of the function that follows it.

constexpr std::string_view write_run = R"(
UPDATE runs SET state = $2, reason = $3, message = $4, exit_code = $5, signal = $6, attempts = $7,
  earlier_attempts = $8, cancel_requested = $9, retrying = $10, counts_as_start = $11,
  on_demand = $12, reserved_usd = $13, home_node = $14, follow_up = $15, layer_run = $16,
  layer_attempt = $17, change_intent = $18, ready_at = $19, ended_at = $20, max_attempts = $21,
  messages = $22, messages_given = $23, awaits_answer = $24, continued_by = $25 WHERE id = $1)";

auto run_values(const StoredRun& run) {
  const auto end = columns_of(run.verdict);
  const auto [layer_run, layer_attempt] = parts_of(run.layer);
  return sql::to_values(run.id, run.state, end.reason, end.message, end.exit_code, end.signal,
                        run.last_attempt, run.earlier_attempts, run.cancel_requested, run.retrying,
                        run.counts_as_start, run.on_demand, run.reserved_usd, run.home_node,
                        run.follow_up, layer_run, layer_attempt, run.change_intent, run.ready_at,
                        run.ended_at, run.max_attempts, run.messages, run.messages_given,
                        run.awaits_answer, run.continued_by);
}

constexpr std::string_view write_attempt = R"(
INSERT INTO attempts (run_id, number, node, boot_id, started_at, state, reason, message, exit_code,
  signal, pid, keeper_pid, turns, input_tokens, output_tokens, cache_read_tokens,
  cache_write_tokens, cost_usd, estimated, refused_hosts, ended_at, loss_state, kept_usd)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20,
  $21, $22, $23)
ON CONFLICT (run_id, number) DO UPDATE SET state = $6, reason = $7, message = $8, exit_code = $9,
  signal = $10, pid = $11, keeper_pid = $12, turns = $13, input_tokens = $14, output_tokens = $15,
  cache_read_tokens = $16, cache_write_tokens = $17, cost_usd = $18, estimated = $19,
  refused_hosts = $20, ended_at = $21, loss_state = $22, kept_usd = $23)";

auto attempt_values(const RunId& run, const StoredAttempt& attempt) {
  const auto end = columns_of(attempt.verdict);
  const auto& usage = attempt.usage;
  const auto& pids = attempt.pids;
  return sql::to_values(
      run, attempt.number, attempt.node, attempt.boot_id, attempt.started_at, attempt.state,
      end.reason, end.message.value_or(attempt.waiting), end.exit_code, end.signal,
      pids ? std::optional(pids->worker) : std::nullopt,
      pids ? std::optional(pids->keeper) : std::nullopt, usage.turns, usage.input_tokens,
      usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens, usage.cost_usd,
      usage.estimated, column_of(attempt.refused_hosts), attempt.ended_at, attempt.loss,
      attempt.kept_usd);
}

constexpr std::string_view write_progress = R"(
INSERT INTO families (root_id, is_open, halted, base_run, base_attempt, loop, closed_at)
VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (root_id) DO UPDATE SET is_open = $2, halted = $3,
  base_run = $4, base_attempt = $5, loop = $6, closed_at = $7)";

auto progress_values(const RunId& root, const FamilyProgress& progress) {
  const auto [base_run, base_attempt] = parts_of(progress.base);
  return sql::to_values(root, progress.is_open, progress.halted, base_run, base_attempt,
                        progress.loop ? std::optional(encode(*progress.loop)) : std::nullopt,
                        progress.closed_at);
}

// Returns what decides a run's place among the heads of the queue, if it can have one.
std::optional<std::pair<Instant, bool>> place_in_queue(const StoredRun& run) {
  return run.has_workspace && run.state == RunState::queued && !run.retrying
             ? std::optional(std::pair(run.ready_at, run.on_demand))
             : std::nullopt;
}

void move_in_queue(Transaction& tx, const StoredRun& loaded, const StoredRun& changed) {
  const auto before = place_in_queue(loaded);
  const auto after = place_in_queue(changed);
  if (before && before != after) {
    leave_queue(tx, changed.id);
  }
  if (after && before != after) {
    enter_queue(tx, changed.id);
  }
}

void save_run(Transaction& tx, const StoredRun& loaded, const StoredRun& changed) {
  if (const auto values = run_values(changed); values != run_values(loaded)) {
    tx.db.execute(write_run, values);
    move_in_queue(tx, loaded, changed);
  }
  if (changed.state != loaded.state) {
    adjust_run_count(tx, loaded.state, -1);
    adjust_run_count(tx, changed.state, 1);
  }
  for (const auto& attempt : changed.attempts) {
    const auto known = std::ranges::find(loaded.attempts, attempt.number, &StoredAttempt::number);
    const auto values = attempt_values(changed.id, attempt);
    if (known == loaded.attempts.end() || values != attempt_values(changed.id, *known)) {
      tx.db.execute(write_attempt, values);
    }
  }
}

}  // namespace

std::optional<StoredFamily> load_family(Transaction& tx, const RunId& run) {
  StoredFamily family;
  const bool has_progress = add_runs(tx.db.run(select_root, run), family.runs);
  if (family.runs.empty()) {
    return std::nullopt;
  }
  if (has_progress) {  // A root has no members until it has a row in `families`.
    const auto root = family.runs.front().id;
    family.progress = load_progress(tx, root);
    add_runs(tx.db.run(select_members, root), family.runs);
  }
  return family;
}

void save_family(Transaction& tx, const StoredFamily& loaded, const StoredFamily& changed) {
  for (std::size_t index = 0; index < changed.runs.size(); ++index) {
    save_run(tx, loaded.runs.at(index), changed.runs[index]);
  }
  if (changed.progress) {
    const auto& root = changed.runs.front().id;
    const auto values = progress_values(root, *changed.progress);
    if (!loaded.progress || values != progress_values(root, *loaded.progress)) {
      tx.db.execute(write_progress, values);
    }
  }
}

void add_declarations(Transaction& tx, const RunId& root, const std::vector<Declaration>& more) {
  auto all = decode<std::vector<Declaration>>(
      sole_value<std::string>(tx, "SELECT declared FROM families WHERE root_id = $1", root));
  if (!all) {
    throw sql::Error(Fault::internal, "the family's stored events cannot be read");
  }
  all->insert(all->end(), more.begin(), more.end());
  tx.db.run("UPDATE families SET declared = $2 WHERE root_id = $1", root, encode(*all));
}

}  // namespace troupe
