#include "actors/worker/worker_supervisor.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "actors/worker/verdicts.hpp"
#include "actors/worker/worker_session.hpp"

namespace troupe {
namespace {

constexpr const char* session_kind = "worker-session";

std::string session_name(const AttemptId& attempt) { return "worker-" + label(attempt); }

// Only the store can say which of this node's attempts such an event concerns.
bool affects_running_attempts(const Event& event) {
  using enum EventKind;
  return event.kind == cancel_requested || event.kind == node_joined || event.kind == node_lost;
}

}  // namespace

WorkerSupervisorActor::behavior_type WorkerSupervisor::make_behavior() {
  register_self();
  subscribe_to({EventKind::claimed, EventKind::cancel_requested, EventKind::node_joined,
                EventKind::node_lost, EventKind::message});
  set_down_handler([this](const caf::down_msg& down) { on_down(down); });
  adopt_all();
  return {
      [this](const Committed& committed) { on_committed(committed); },
      [this](RecordLoss& loss) { return record_loss(std::move(loss.finish)); },
      [this](Wake) { adopt_all(); },
      [this](GetStatus) {
        return status(fmt::format("sessions: {}", sessions_.size()), list_sessions());
      },
  };
}

// Only the sessions end. Their workers go on, and are adopted later.
void WorkerSupervisor::on_exit() {
  for (const auto& [attempt, session] : std::exchange(sessions_, {})) {
    caf::anon_send_exit(session.handle, caf::exit_reason::kill);
  }
}

void WorkerSupervisor::adopt_all() {
  ask_store(ListRunning{}, [this](const Result<RunningAttempts>& running) {
    if (!running) {
      wake_after(delay_after(running.error()));
      return;
    }
    for (const auto& attempt : running->own) {
      session_for(attempt);
    }
    for (const auto& attempt : running->unwanted) {
      send(session_for(attempt).handle, StopWorker{});
    }
    for (const auto& attempt : running->orphaned) {
      record_orphan(attempt);
    }
  });
}

// Only a root can start over on another node. What fails here is found again by the next look.
void WorkerSupervisor::record_orphan(const AttemptId& attempt) {
  ask_store(
      LoadAssignment{attempt}, [this, attempt](const Result<std::optional<Assignment>>& found) {
        if (!found && found.error().fault != Fault::internal) {
          return;
        }
        LoseAttempt loss{attempt};
        if (const auto job = found.value_or(std::nullopt); job && job->lineage.role == Role::root) {
          loss.retry_at =
              retry_time({RunState::unknown_exit, Reason::node_lost}, *job, node_context().now());
        }
        ask_store(std::move(loss), [](const Result<Done>& /*stored*/) {});
      });
}

void WorkerSupervisor::on_committed(const Committed& committed) {
  if (std::ranges::any_of(committed.events, affects_running_attempts)) {
    adopt_all();
  }
  for (const auto& event : committed.events) {
    if (event.kind == EventKind::claimed && event.run && event.attempt) {
      session_for({*event.run, *event.attempt});
    } else if (event.kind == EventKind::message) {
      tell_of_message(event.run);
    }
  }
}

// Another node's event does not name its run.
void WorkerSupervisor::tell_of_message(const std::optional<RunId>& run) {
  for (const auto& [attempt, session] : sessions_) {
    if (!run || attempt.run == *run) {
      send(session.handle, PassMessages{});
    }
  }
}

WorkerSupervisor::Session& WorkerSupervisor::session_for(const AttemptId& attempt) {
  auto& session = sessions_[attempt];
  if (!session.handle) {
    auto& node = node_context();
    node.tracer.enrol(
        session_name(attempt),
        [&] { return session.handle = spawn<WorkerSession, caf::monitored>(&node, attempt); },
        attempt.run);
  }
  return session;
}

void WorkerSupervisor::on_down(const caf::down_msg& down) {
  const auto entry = std::ranges::find_if(
      sessions_, [&](const auto& candidate) { return candidate.second.handle == down.source; });
  if (entry == sessions_.end()) {
    return;
  }
  auto& [attempt, session] = *entry;
  if (!down.reason) {
    sessions_.erase(entry);
    return;
  }
  spdlog::warn("run={} {} is down: {}", attempt.run.text, session_name(attempt),
               describe(down.reason));
  session.handle = nullptr;
  if (!was_killed(down.reason) && ++session.crashes >= max_crashes) {
    set_aside(attempt, describe(down.reason));
    sessions_.erase(entry);
  } else {
    ++session.restarts;
    node_context().restarts.update([](auto& counts) { ++counts[session_kind]; });
    session_for(attempt);
  }
}

// Fails the attempt, so that one bad record cannot hold a slot or take the node down.
void WorkerSupervisor::set_aside(const AttemptId& attempt, const std::string& cause) {
  node_context().runtime->stop(attempt);
  ask_store(FinishAttempt{attempt,
                          {RunState::failed, Reason::internal_error, cause},
                          Recorder::worker_supervisor,
                          node_context().now()},
            [this](const Result<Done>& stored) {
              if (!stored) {
                wake_after(delay_after(stored.error()));
              }
            });
}

caf::typed_response_promise<Result<Done>> WorkerSupervisor::record_loss(FinishAttempt finish) {
  auto promise = make_response_promise<Result<Done>>();
  finish.by = Recorder::worker_supervisor;
  ask_store(std::move(finish),
            [promise](Result<Done> stored) mutable { promise.deliver(std::move(stored)); });
  return promise;
}

std::vector<ChildInfo> WorkerSupervisor::list_sessions() const {
  std::vector<ChildInfo> list;
  list.reserve(sessions_.size());
  for (const auto& [attempt, session] : sessions_) {
    list.push_back({.name = session_name(attempt),
                    .kind = session_kind,
                    .restarts = session.restarts,
                    .handle = session.handle,
                    .temporary = true});
  }
  return list;
}

}  // namespace troupe
