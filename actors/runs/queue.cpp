#include "actors/runs/queue.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "actors/runs/reservations.hpp"
#include "actors/runs/transitions.hpp"

namespace troupe::runs {
namespace {

// A hold does not cost a run its place in the queue.
Instant waiting_since(const auto& run) {
  return run.state == RunState::held ? run.created_at : run.ready_at;
}

Candidate as_candidate(const QueuedRun& run) {
  Candidate candidate{.id = run.id,
                      .workspace = run.workspace,
                      .needs_slot = run.kind != WorkerKind::manual,
                      .charge = claim_charge(run.charge, run.retrying, run.last_attempt_reason),
                      .repository = run.repository};
  if (run.retrying) {
    candidate.retry_at = run.ready_at;
  }
  if (run.state == RunState::held && run.reason) {
    candidate.hold = {run.id, run.message, *run.reason,
                      run.ready_at > run.created_at ? std::optional(run.ready_at) : std::nullopt};
  }
  return candidate;
}

bool holds_on_every_node(Reason reason) {
  return reason == Reason::over_budget || reason == Reason::issue_rate_limit;
}

}  // namespace

std::vector<Candidate> in_queue_order(std::vector<QueuedRun> queued) {
  std::ranges::sort(queued, {},
                    [](const QueuedRun& run) { return std::pair(waiting_since(run), run.seq); });
  std::vector<Candidate> candidates;
  candidates.reserve(queued.size());
  std::ranges::transform(queued, std::back_inserter(candidates), as_candidate);
  return candidates;
}

void hold(FamilyUpdate& update, const Hold& wanted) {
  auto& run = update.run(wanted.run);
  if (!next_state(run.state, RunEvent::hold) || run.retrying || run.role != Role::root) {
    return;
  }
  transition(run, RunEvent::hold, update.now,
             Verdict{RunState::held, wanted.reason, wanted.message});
  run.ready_at = wanted.until.value_or(run.created_at);
  update.journal({.kind = EventKind::held,
                  .run = run.id,
                  .state = run.state,
                  .reason = wanted.reason,
                  .message = wanted.message});
  update.announce(run);
}

void release(FamilyUpdate& update, const RunId& id) {
  auto& run = update.run(id);
  if (run.state != RunState::held ||
      !(update.node.empty() || (run.verdict && holds_on_every_node(run.verdict->reason)))) {
    return;
  }
  transition(run, RunEvent::release, update.now);
  run.ready_at = run.created_at;
  update.journal({.kind = EventKind::requeued,
                  .run = id,
                  .state = run.state,
                  .message = "it is no longer held, and waits for its turn"});
  update.announce(run);
}

void claim(FamilyUpdate& update, const RunId& id, const std::string& node_name,
           const std::string& boot_id) {
  auto& run = update.run(id);
  update.effects.queue_wait = update.now - waiting_since(run);
  reserve(update, run);
  transition(run, RunEvent::claim, update.now);
  run.home_node = update.node;
  auto& attempt = run.attempts.emplace_back();
  attempt.number = ++run.last_attempt;
  attempt.node = node_name;
  attempt.boot_id = boot_id;
  attempt.started_at = update.now;
  update.journal({id, attempt.number}, {.kind = EventKind::claimed, .state = run.state});
  update.announce(run);
}

Result<Done> check_dispatch_limit(int dispatched_within_the_hour, int per_hour) {
  if (dispatched_within_the_hour >= per_hour) {
    return fail(Fault::conflict,
                fmt::format("`dispatch.perHour` allows {} runs an hour, and those are used up; "
                            "try again later",
                            per_hour));
  }
  return Done{};
}

}  // namespace troupe::runs
