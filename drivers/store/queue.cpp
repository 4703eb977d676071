// The queue, as the dispatcher reads it and claims from it.

#include <map>
#include <utility>

#include <fmt/core.h>

#include "drivers/state/checkout_folder.hpp"
#include "drivers/store/codecs.hpp"
#include "drivers/store/counters.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

// Manual runs need no slot, so nothing else bounds how many of them start at once.
constexpr int manual_batch = 32;

constexpr int held_batch = 200;

// An on-demand node stays for a notification's first few tries, which follow each other closely.
constexpr Duration notification_wait = std::chrono::seconds(5);

// Only a forge's root makes a checkout, and the rest of its family works on that.
const std::string repository_column =
    "CASE WHEN forge IS NOT NULL AND parent_id IS NULL THEN forge || ':' || repository ELSE '' END";

// In the order in which `add_candidates` reads them.
std::string with_candidate_columns(fmt::format_string<std::string_view> statement) {
  return fmt::format(statement,
                     std::string_view("id, workspace, worker_kind, state, counts_as_start, "
                                      "cost_cap, retrying, ready_at, seq, placement, "
                                      "reason, COALESCE(message, ''), created_at, " +
                                      repository_column));
}

// In these statements, $1 is whether the node is on demand, and $2 is its name.

// Hops through the index from one folder to the next, so a long queue for one costs nothing more.
const std::string first_of_each_folder = with_candidate_columns(R"(
WITH RECURSIVE folders (path) AS (
  SELECT MIN(workspace) FROM runs WHERE state = 'queued' AND workspace <> ''
  UNION ALL
  SELECT (SELECT MIN(workspace) FROM runs
          WHERE state = 'queued' AND workspace <> '' AND workspace > path)
  FROM folders WHERE path IS NOT NULL)
SELECT {} FROM folders JOIN runs ON seq = (
  SELECT seq FROM runs WHERE state = 'queued' AND workspace <> '' AND workspace = path
  AND on_demand >= $1
  AND (placement = '' OR placement IN (SELECT placement FROM placements WHERE node = $2))
  ORDER BY retrying DESC, ready_at, seq LIMIT 1))");

// Here $2 is one of its placements.
const std::string first_without_folder = with_candidate_columns(R"(
SELECT {} FROM runs WHERE state = 'queued' AND workspace = '' AND parent_id IS NULL
AND on_demand >= $1 AND placement = $2 AND worker_kind = $3 ORDER BY ready_at, seq LIMIT $4)");

// A family's runs go one at a time, so only the oldest that has not ended can be next.
const std::string next_of_each_family = with_candidate_columns(R"(
SELECT {} FROM families CROSS JOIN runs WHERE is_open = 1 AND state = 'queued' AND on_demand >= $1
AND home_node = $2 AND seq = (
  SELECT MIN(seq) FROM runs AS member WHERE member.root_id = families.root_id
  AND member.parent_id IS NOT NULL AND member.ended_at IS NULL))");

const std::string first_held = with_candidate_columns(R"(
SELECT {} FROM runs WHERE state = 'held' AND on_demand >= $1
AND (placement = '' OR placement IN (SELECT placement FROM placements WHERE node = $2))
ORDER BY ready_at, seq LIMIT $3)");

// A lost node holds nothing. An issue stays held between two attempts that only others can make,
// and a folder until a superseded worker has left it.
constexpr std::string_view held_workspaces = R"(
SELECT workspace FROM (
  SELECT workspace, home_node FROM runs WHERE change_intent IS NOT NULL UNION ALL
  SELECT workspace, home_node FROM families CROSS JOIN runs WHERE is_open = 1 AND id = families.root_id
) AS holders WHERE home_node NOT IN (SELECT name FROM nodes WHERE lost = 1)
UNION ALL SELECT workspace FROM runs WHERE retrying = 1 AND forge IS NOT NULL AND placement <> ''
AND placement NOT IN (SELECT placement FROM placements WHERE node = $1)
UNION ALL SELECT workspace FROM attempts JOIN runs ON id = run_id
WHERE loss_state = 'superseded' AND node = $1)";

// The last column is the repository of a run whose worker has yet to start.
const std::string running_runs = fmt::format(R"(
SELECT workspace, home_node = $1, CASE WHEN forge IS NOT NULL AND parent_id IS NULL AND EXISTS (
  SELECT 1 FROM attempts WHERE run_id = id AND number = runs.attempts AND pid IS NULL)
  THEN {} END
FROM runs WHERE state = 'running' AND worker_kind <> 'manual' AND (home_node = $1 OR workspace <> ''))",
                                             repository_column);

using CandidatesByAge = std::map<std::pair<Instant, std::int64_t>, Candidate>;

// A run that only this node can take is let through, to be refused.
bool is_for_another_node(const Transaction& tx, const std::filesystem::path& workspace,
                         const std::string& placement) {
  std::error_code missing;
  return !tx.node.empty() && placement != tx.node && workspace.is_absolute() &&
         !std::filesystem::is_directory(workspace, missing);
}

bool follows_a_lost_attempt(Transaction& tx, const RunId& run) {
  return !tx.node.empty() &&
         any_row(tx,
                 "SELECT 1 FROM attempts WHERE run_id = $1 AND reason = 'node-lost' "
                 "AND number = (SELECT MAX(number) FROM attempts WHERE run_id = $1)",
                 run);
}

void add_candidates(Transaction& tx, const sql::Rows& rows, CandidatesByAge& candidates) {
  for (const auto& row : rows) {
    Candidate candidate;
    WorkerKind kind{};
    RunState state{};
    std::optional<Reason> reason;
    std::string message;
    bool retrying = false;
    Instant created_at;
    Instant ready_at;
    std::int64_t seq = 0;
    std::string placement;
    row.read(candidate.id, candidate.workspace, kind, state, candidate.charge.starts,
             candidate.charge.usd, retrying, ready_at, seq, placement, reason, message, created_at,
             candidate.repository);
    if (is_for_another_node(tx, candidate.workspace, placement)) {
      continue;
    }
    candidate.needs_slot = kind != WorkerKind::manual;
    if (state == RunState::held && reason) {
      candidate.hold = {candidate.id, std::move(message), *reason,
                        ready_at > created_at ? std::optional(ready_at) : std::nullopt};
      ready_at = created_at;  // A hold does not cost a run its place in the queue.
    }
    if (retrying) {
      candidate.retry_at = ready_at;
      candidate.charge = {.usd =
                              follows_a_lost_attempt(tx, candidate.id) ? candidate.charge.usd : 0};
    }
    candidates.emplace(std::pair(ready_at, seq), std::move(candidate));
  }
}

QueueView read_load(Transaction& tx) {
  // A node that was given up first has to learn what has become of its work.
  QueueView view{.paused = any_row(tx,
                                   "SELECT 1 FROM node_state WHERE paused = 1 UNION ALL "
                                   "SELECT 1 FROM nodes WHERE name = $1 AND lost = 1",
                                   tx.node)};
  for (const auto& row : tx.db.run(running_runs, tx.node)) {
    bool is_own = false;
    std::optional<std::string> checking_out;
    row.read(view.busy.emplace_back(), is_own, checking_out);
    view.running += is_own ? 1 : 0;
    if (is_own && checking_out) {
      view.checking_out.insert(std::move(*checking_out));
    }
  }
  return view;
}

// None where the node takes no new roots, since it drains or its lease has run out.
std::vector<std::string> placements_of(Transaction& tx) {
  if (tx.node.empty()) {
    return {""};
  }
  std::vector<std::string> placements;
  for (const auto& row : tx.db.run("SELECT placement FROM placements JOIN nodes ON name = node "
                                   "WHERE name = $1 AND draining = 0 AND lease_until > now_ms()",
                                   tx.node)) {
    placements.push_back(row.first<std::string>());
  }
  return placements;
}

CandidatesByAge waiting_roots(Transaction& tx, const ClaimRuns& request, int free_slots) {
  const auto placements = placements_of(tx);
  const bool on_demand = request.on_demand_only;
  CandidatesByAge roots;
  if (free_slots > 0 && !placements.empty()) {
    add_candidates(tx, tx.db.run(first_of_each_folder, on_demand, tx.node), roots);
  }
  if (!placements.empty()) {  // Also without a free slot, so that each hold stays true.
    add_candidates(tx, tx.db.run(first_held, on_demand, tx.node, held_batch), roots);
  }
  for (const auto& placement : placements) {
    for (const auto& [kind, name] : names(WorkerKind{})) {
      if (const int wanted = kind == WorkerKind::manual ? manual_batch : free_slots; wanted > 0) {
        add_candidates(tx, tx.db.run(first_without_folder, on_demand, placement, kind, wanted),
                       roots);
      }
    }
  }
  return roots;
}

QueueView read_queue(Transaction& tx, const ClaimRuns& request) {
  auto view = read_load(tx);
  for (const auto& row : tx.db.run(held_workspaces, tx.node)) {
    view.busy.push_back(row.first<std::filesystem::path>());
  }
  CandidatesByAge members;
  add_candidates(tx, tx.db.run(next_of_each_family, request.on_demand_only, tx.node), members);
  for (auto& [age, member] : members) {
    view.candidates.push_back(std::move(member));
  }
  bool charges = false;
  for (auto& [age, root] : waiting_roots(tx, request, request.slots - view.running)) {
    charges = charges || root.charge.starts > 0 || root.charge.usd > 0;
    view.candidates.push_back(std::move(root));
  }
  for (const auto& [window, start] : request.window_starts) {
    view.charged[window] = charges ? charged_since(tx, start) : BudgetCharge{};
  }
  return view;
}

// It is made on the node that takes the run. A spec that cannot be read is for the session to
// report.
void place_checkout(Transaction& tx, const RunId& root, const std::filesystem::path& state) {
  if (auto spec = load_spec(tx, root)) {
    spec->folder = CheckoutFolder(state, root).work();
    tx.db.run("UPDATE run_specs SET spec = $2 WHERE run_id = $1", root, encode(*spec));
  }
}

void open_attempt(Transaction& tx, const RunId& run, const ClaimRuns& claim) {
  RunState from{};
  bool retrying = false;
  bool checks_out = false;
  int number = 0;
  Instant ready_at;
  tx.db
      .run(
          "UPDATE runs SET attempts = attempts + 1, home_node = $2 WHERE id = $1 "
          "RETURNING state, retrying, forge IS NOT NULL AND parent_id IS NULL, attempts, "
          "CASE WHEN state = 'held' THEN created_at ELSE ready_at END",
          run, tx.node)
      .at(0)
      .read(from, retrying, checks_out, number, ready_at);
  if (!retrying) {
    book_admission(tx, run);
  } else if (follows_a_lost_attempt(tx, run)) {
    tx.db.run("UPDATE runs SET reserved_usd = cost_cap WHERE id = $1", run);
  }
  tx.move_run(run, from, RunState::running);
  tally_queue_wait(tx, tx.now - ready_at);
  tx.db.run(
      "INSERT INTO attempts (run_id, number, node, boot_id, state, started_at) "
      "VALUES ($1, $2, $3, $4, 'running', $5)",
      run, number, claim.node, claim.boot_id, tx.now);
  tx.journal(
      {.kind = EventKind::claimed, .run = run, .attempt = number, .state = RunState::running});
  if (checks_out) {
    place_checkout(tx, run, claim.state);
    announce(tx, run);
  }
}

}  // namespace

Result<Census> perform(Transaction& tx, const SetPaused& request) {
  if (any_row(tx, "UPDATE node_state SET paused = $1 WHERE paused <> $1 RETURNING 1",
              request.paused)) {
    tx.journal({.kind = request.paused ? EventKind::paused : EventKind::resumed});
  }
  return perform(tx, CountRuns{request.day_start});
}

Result<bool> perform(Transaction& tx, const HasOnDemandWork& /*request*/) {
  return any_row(tx,
                 "SELECT 1 FROM runs WHERE state = 'running' "
                 "UNION ALL SELECT 1 FROM runs WHERE change_intent IS NOT NULL "
                 "AND (forge IS NULL OR parent_id IS NOT NULL OR on_demand = 1) "
                 "UNION ALL SELECT 1 FROM runs WHERE follow_up IS NOT NULL "
                 "UNION ALL SELECT 1 FROM execs WHERE ended_at IS NULL "
                 "UNION ALL SELECT 1 FROM notifications "
                 "WHERE seq = (SELECT MIN(seq) FROM notifications) AND due_at <= $1 "
                 "UNION ALL SELECT 1 FROM runs, node_state "
                 "WHERE state IN ('queued', 'held') AND on_demand = 1 AND paused = 0 LIMIT 1",
                 tx.now + notification_wait);
}

Result<Claimed> perform(Transaction& tx, const ClaimRuns& request) {
  const auto queue = read_queue(tx, request);
  Claimed claimed{request.choose(queue), queue.running, queue.paused};
  for (const auto& wish : claimed.admission.holds) {
    hold(tx, wish);
  }
  for (const auto& run : claimed.admission.runs) {
    open_attempt(tx, run, request);
  }
  for (const auto& run : claimed.admission.released) {
    release(tx, run);  // This leaves alone a run that has just started.
  }
  return claimed;
}

}  // namespace troupe
