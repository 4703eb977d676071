// The queue, as the dispatcher reads it and claims from it.

#include <map>
#include <utility>

#include "drivers/store/counters.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

// Manual runs need no slot, so nothing else bounds how many of them start at once.
constexpr int manual_batch = 32;

constexpr int held_batch = 200;

// An on-demand node stays for a notification's first few tries, which follow each other closely.
constexpr Duration notification_wait = std::chrono::seconds(5);

// Hops through the index from one folder to the next, so a long queue for one costs nothing more.
constexpr std::string_view first_of_each_folder = R"(
WITH RECURSIVE folders (path) AS (
  SELECT MIN(workspace) FROM runs WHERE state = 'queued' AND workspace <> ''
  UNION ALL
  SELECT (SELECT MIN(workspace) FROM runs
          WHERE state = 'queued' AND workspace <> '' AND workspace > path)
  FROM folders WHERE path IS NOT NULL)
SELECT id, workspace, worker_kind, state, counts_as_start, cost_cap, retrying, ready_at, seq
FROM folders JOIN runs ON seq = (
  SELECT seq FROM runs WHERE state = 'queued' AND workspace <> '' AND workspace = path
  AND on_demand >= $1
  ORDER BY retrying DESC, ready_at, seq LIMIT 1))";

constexpr std::string_view first_without_folder = R"(
SELECT id, workspace, worker_kind, state, counts_as_start, cost_cap, retrying, ready_at, seq FROM runs
WHERE state = 'queued' AND workspace = '' AND parent_id IS NULL AND worker_kind = $2
AND on_demand >= $1
ORDER BY ready_at, seq LIMIT $3)";

// A family's runs go one at a time, so only the oldest that has not ended can be next.
constexpr std::string_view next_of_each_family = R"(
SELECT id, workspace, worker_kind, state, counts_as_start, cost_cap, retrying, ready_at, seq
FROM families CROSS JOIN runs WHERE is_open = 1 AND state = 'queued' AND on_demand >= $1 AND seq = (
  SELECT MIN(seq) FROM runs AS member WHERE member.root_id = families.root_id
  AND member.parent_id IS NOT NULL AND member.ended_at IS NULL))";

constexpr std::string_view held_workspaces = R"(
SELECT workspace FROM runs WHERE change_intent IS NOT NULL
UNION ALL SELECT workspace FROM families CROSS JOIN runs WHERE is_open = 1 AND id = families.root_id)";

constexpr std::string_view first_held = R"(
SELECT id, workspace, worker_kind, state, counts_as_start, cost_cap, retrying, ready_at, seq FROM runs
WHERE state = 'held' AND on_demand >= $1 ORDER BY ready_at, seq LIMIT $2)";

using CandidatesByAge = std::map<std::pair<Instant, std::int64_t>, Candidate>;

void add_candidates(const sql::Rows& rows, CandidatesByAge& candidates) {
  for (const auto& row : rows) {
    Candidate candidate;
    WorkerKind kind{};
    RunState state{};
    bool retrying = false;
    Instant ready_at;
    std::int64_t seq = 0;
    row.read(candidate.id, candidate.workspace, kind, state, candidate.draw.starts,
             candidate.draw.usd, retrying, ready_at, seq);
    candidate.needs_slot = kind != WorkerKind::manual;
    candidate.held = state == RunState::held;
    if (candidate.held) {
      candidate.held_until = ready_at;
    }
    if (retrying) {
      candidate.retry_at = ready_at;
      candidate.draw = {};
    }
    candidates.emplace(std::pair(ready_at, seq), std::move(candidate));
  }
}

QueueView read_load(Transaction& tx) {
  QueueView view{.paused = tx.db.run("SELECT paused FROM node_state").at(0).first<bool>()};
  for (const auto& row : tx.db.run(
           "SELECT workspace FROM runs WHERE state = 'running' AND worker_kind <> 'manual'")) {
    ++view.running;
    if (auto workspace = row.first<std::filesystem::path>(); !workspace.empty()) {
      view.busy.push_back(std::move(workspace));
    }
  }
  return view;
}

void open_attempt(Transaction& tx, const RunId& run, RunState from, const ClaimRuns& claim) {
  tx.move_run(run, from, RunState::running);
  int number = 0;
  Instant ready_at;
  tx.db
      .run("UPDATE runs SET attempts = attempts + 1 WHERE id = $1 RETURNING attempts, ready_at",
           run)
      .at(0)
      .read(number, ready_at);
  tally_queue_wait(tx, tx.now - ready_at);
  tx.db.run(
      "INSERT INTO attempts (run_id, number, node, boot_id, state, started_at) "
      "VALUES ($1, $2, $3, $4, 'running', $5)",
      run, number, claim.node, claim.boot_id, tx.now);
  tx.journal(
      {.kind = EventKind::claimed, .run = run, .attempt = number, .state = RunState::running});
}

}  // namespace

void hold(Transaction& tx, const RunId& run, Reason reason, const std::string& message) {
  if (!tx.db.run("SELECT 1 FROM runs WHERE id = $1 AND state = 'queued'", run).empty()) {
    tx.move_run(run, RunState::queued, RunState::held, Verdict{RunState::held, reason, message});
    tx.journal({.kind = EventKind::held,
                .run = run,
                .state = RunState::held,
                .reason = reason,
                .message = message});
    announce(tx, run);
  }
}

Result<Census> perform(Transaction& tx, const SetPaused& request) {
  if (!tx.db.run("UPDATE node_state SET paused = $1 WHERE paused <> $1 RETURNING 1", request.paused)
           .empty()) {
    tx.journal({.kind = request.paused ? EventKind::paused : EventKind::resumed});
  }
  return perform(tx, CountRuns{request.day_start});
}

Result<bool> perform(Transaction& tx, const HasOnDemandWork& /*request*/) {
  return !tx.db
              .run(
                  "SELECT 1 FROM runs WHERE state = 'running' "
                  "UNION ALL SELECT 1 FROM runs WHERE change_intent IS NOT NULL AND source <> "
                  "'forge' "
                  "UNION ALL SELECT 1 FROM runs WHERE follow_up IS NOT NULL "
                  "UNION ALL SELECT 1 FROM execs WHERE ended_at IS NULL "
                  "UNION ALL SELECT 1 FROM notifications "
                  "WHERE seq = (SELECT MIN(seq) FROM notifications) AND due_at <= $1 "
                  "UNION ALL SELECT 1 FROM runs, node_state "
                  "WHERE state IN ('queued', 'held') AND on_demand = 1 AND paused = 0 LIMIT 1",
                  tx.now + notification_wait)
              .empty();
}

Result<QueueView> perform(Transaction& tx, const ReadQueue& request) {
  auto view = read_load(tx);
  for (const auto& row : tx.db.run(held_workspaces)) {
    view.busy.push_back(row.first<std::filesystem::path>());
  }
  CandidatesByAge members;
  add_candidates(tx.db.run(next_of_each_family, request.on_demand_only), members);
  for (auto& [age, member] : members) {
    view.candidates.push_back(std::move(member));
  }
  CandidatesByAge candidates;
  const int free_slots = request.slots - view.running;
  if (free_slots > 0) {
    add_candidates(tx.db.run(first_of_each_folder, request.on_demand_only), candidates);
    add_candidates(tx.db.run(first_held, request.on_demand_only, held_batch), candidates);
  }
  for (const auto& entry : names(WorkerKind{})) {
    const int wanted = entry.value == WorkerKind::manual ? manual_batch : free_slots;
    if (wanted > 0) {
      add_candidates(tx.db.run(first_without_folder, request.on_demand_only, entry.value, wanted),
                     candidates);
    }
  }
  bool draws = false;
  for (auto& [age, candidate] : candidates) {
    draws = draws || candidate.draw.starts > 0 || candidate.draw.usd > 0;
    view.candidates.push_back(std::move(candidate));
  }
  for (const auto& [window, start] : request.window_starts) {
    view.drawn[window] = draws ? drawn_since(tx, start) : Draw{};
  }
  return view;
}

// The dispatcher chose from an earlier view, so what may have changed since is checked again.
Result<Done> perform(Transaction& tx, const ClaimRuns& request) {
  auto load = read_load(tx);
  if (load.paused) {
    return Done{};
  }
  for (const auto& wish : request.holds) {
    hold(tx, wish.run, Reason::over_budget, wish.message);
  }
  for (const auto& run : request.runs) {
    for (const auto& row : tx.db.run("SELECT worker_kind, state, retrying, source FROM runs "
                                     "WHERE id = $1 AND state IN ('queued', 'held')",
                                     run)) {
      WorkerKind kind{};
      RunState state{};
      bool retrying = false;
      Source source{};
      row.read(kind, state, retrying, source);
      if (kind != WorkerKind::manual && ++load.running > request.slots) {
        continue;
      }
      if (!retrying) {
        book_admission(tx, run);
      }
      open_attempt(tx, run, state, request);
      if (source == Source::forge) {
        announce(tx, run);
      }
    }
  }
  return Done{};
}

}  // namespace troupe
