// Reading runs back.

#include <iterator>
#include <limits>
#include <map>
#include <sstream>

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

// The columns that runs and attempts have in common.
struct StoredVerdict {
  std::optional<Reason> reason;
  std::optional<std::string> message;
  std::optional<int> exit_code;
  std::optional<int> signal;

  [[nodiscard]] std::optional<Verdict> with(RunState state) const {
    if (!reason) {
      return std::nullopt;
    }
    return Verdict{state, *reason, message.value_or(""), exit_code, signal};
  }
};

std::vector<Event> load_timeline(Transaction& tx, const RunId& id) {
  std::vector<Event> timeline;
  for (const auto& row : tx.db.run("SELECT at, kind, attempt, state, reason, message, recorded_by "
                                   "FROM journal WHERE run_id = $1 ORDER BY seq",
                                   id)) {
    auto& event = timeline.emplace_back(Event{.run = id});
    row.read(event.at, event.kind, event.attempt, event.state, event.reason, event.message,
             event.by);
  }
  return timeline;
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
  if (!unsettled && !is_family_open(tx, owner)) {
    run.changes = decode<Changes>(changes).value_or(Changes{.state = ChangeState::none});
  }
}

void add_family(Transaction& tx, RunRecord& run) {
  const auto& root = run.lineage.root;
  for (const auto& row :
       tx.db.run("SELECT COALESCE(loop, '') FROM families WHERE root_id = $1", root)) {
    run.children = run_ids(tx.db.run(
        "SELECT id FROM runs WHERE root_id = $1 AND parent_id = $2 AND role = 'child' ORDER BY seq",
        root, run.id));
    if (run.id == root) {
      run.loop = decode<LoopRecord>(row.first<std::string>());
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

std::vector<RunRecord> load_runs(Transaction& tx, const std::vector<RunId>& ids) {
  std::vector<RunRecord> runs;
  runs.reserve(ids.size());
  for (const auto& id : ids) {
    runs.push_back(load_run(tx, id));
  }
  return runs;
}

// One state at a time, since only then is the index sure to give the order.
std::vector<RunId> newest_ids(Transaction& tx, const ListRuns& request, std::int64_t before) {
  if (!request.state && !request.only_open) {
    return run_ids(tx.db.run("SELECT id FROM runs WHERE seq < $1 ORDER BY seq DESC LIMIT $2",
                             before, request.limit));
  }
  std::map<std::int64_t, RunId, std::greater<>> found;
  for (const auto& [state, name] : names(RunState{})) {
    if (request.only_open ? !has_ended(state) : state == request.state) {
      for (const auto& row : tx.db.run(
               "SELECT seq, id FROM runs WHERE state = $1 AND seq < $2 ORDER BY seq DESC LIMIT $3",
               state, before, request.limit)) {
        std::int64_t seq = 0;
        RunId id;
        row.read(seq, id);
        found.emplace(seq, std::move(id));
      }
    }
  }
  std::vector<RunId> ids;
  for (auto next = found.begin(); next != found.end() && std::ssize(ids) < request.limit; ++next) {
    ids.push_back(next->second);
  }
  return ids;
}

}  // namespace

std::vector<AttemptRecord> load_attempts(Transaction& tx, const RunId& id) {
  std::vector<AttemptRecord> attempts;
  for (const auto& row : tx.db.run(
           "SELECT number, node, state, reason, message, exit_code, signal, pid, keeper_pid, "
           "turns, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cost_usd, "
           "estimated, refused_hosts, started_at, ended_at FROM attempts "
           "WHERE run_id = $1 ORDER BY number",
           id)) {
    auto& attempt = attempts.emplace_back();
    auto& usage = attempt.usage;
    StoredVerdict end;
    std::optional<int> pid;
    std::optional<int> keeper_pid;
    std::string hosts;
    row.read(attempt.number, attempt.node, attempt.state, end.reason, end.message, end.exit_code,
             end.signal, pid, keeper_pid, usage.turns, usage.input_tokens, usage.output_tokens,
             usage.cache_read_tokens, usage.cache_write_tokens, usage.cost_usd, usage.estimated,
             hosts, attempt.started_at, attempt.ended_at);
    std::istringstream words(hosts);
    attempt.refused_hosts.assign(std::istream_iterator<std::string>(words), {});
    attempt.verdict = end.with(attempt.state);
    attempt.waiting = attempt.verdict ? "" : end.message.value_or("");
    if (pid && keeper_pid) {
      attempt.pids = Pids{*pid, *keeper_pid};
    }
  }
  return attempts;
}

RunRecord load_run(Transaction& tx, const RunId& id) {
  const auto rows = tx.db.run(
      "SELECT dedup_key, source, trigger_id, pattern, scheduled_for, role, root_id, parent_id, "
      "depth, prompt, driver, flow, command, folder, state, reason, message, exit_code, signal, "
      "created_at, CASE WHEN retrying = 1 THEN ready_at END, ended_at, COALESCE(refusals, ''), "
      "forge, CASE WHEN state = 'held' AND ready_at > created_at THEN ready_at END "
      "FROM runs WHERE id = $1",
      id);
  RunRecord run{.id = id};
  auto& [source, trigger, pattern, scheduled_for] = run.origin;
  auto& [role, root, parent, depth, prompt] = run.lineage;
  StoredVerdict end;
  std::string refusals;
  std::optional<ForgeName> forge;
  rows.at(0).read(run.key, source, trigger, pattern, scheduled_for, role, root, parent, depth,
                  prompt, run.driver, run.flow, run.command, run.folder, run.state, end.reason,
                  end.message, end.exit_code, end.signal, run.created_at, run.retry_at,
                  run.ended_at, refusals, forge, run.held_until);
  if (forge) {
    std::optional<SubjectKind> kind;
    std::optional<std::int64_t> number;
    tx.db.run("SELECT repository, subject_kind, subject_number FROM runs WHERE id = $1", id)
        .at(0)
        .read(run.hosted.emplace(RepositoryName{*forge}).repository, kind, number);
    if (kind && number) {
      run.about = {*kind, *number};
    }
  }
  run.verdict = end.with(run.state);
  run.attempts = load_attempts(tx, id);
  run.refusals = decode<std::vector<ChainRefusal>>(refusals).value_or(run.refusals);
  if (has_ended(run.state)) {
    add_changes(tx, run);
  }
  if (run.state == RunState::completed) {
    add_family(tx, run);
  }
  return run;
}

std::vector<RunId> run_ids(const sql::Rows& rows) {
  std::vector<RunId> ids;
  ids.reserve(rows.size());
  for (const auto& row : rows) {
    ids.push_back(row.first<RunId>());
  }
  return ids;
}

Result<RunRecord> find_run(Transaction& tx, const RunPrefix& prefix) {
  // Ids are hexadecimal, so all that start with the prefix sort below prefix + "g".
  const auto rows = tx.db.run("SELECT id FROM runs WHERE id >= $1 AND id < $2 ORDER BY id LIMIT 2",
                              prefix.text, prefix.text + 'g');
  if (rows.empty() || prefix.text.empty()) {
    return fail(
        Fault::not_found,
        fmt::format("no run's id starts with \"{}\"; `troupe runs` lists them", prefix.text));
  }
  if (rows.size() > 1) {
    return fail(
        Fault::invalid,
        fmt::format("\"{}\" is ambiguous: it could be {} or {}; give more of the id", prefix.text,
                    rows[0].first<std::string>(), rows[1].first<std::string>()));
  }
  return load_run(tx, rows[0].first<RunId>());
}

Result<RunHistory> perform(Transaction& tx, const FindRun& request) {
  return find_run(tx, request.run).map([&](const RunRecord& run) {
    return RunHistory{run, load_timeline(tx, run.id), load_runs(tx, members_of(tx, run.id)),
                      family_ahead_of(tx, run)};
  });
}

Result<std::vector<RunRecord>> perform(Transaction& tx, const ListRuns& request) {
  auto before = std::numeric_limits<std::int64_t>::max();
  if (request.before) {
    const auto last = find_run(tx, *request.before);
    if (!last) {
      return failure_of(last);
    }
    before = sole_value<std::int64_t>(tx, "SELECT seq FROM runs WHERE id = $1", last->id);
  }
  return load_runs(tx, newest_ids(tx, request, before));
}

Result<Census> perform(Transaction& tx, const CountRuns& request) {
  Census census{.paused = sole_value<bool>(tx, "SELECT paused FROM node_state"),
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
