#include "actors/worker/worker_session.hpp"

#include <stdexcept>

#include <spdlog/spdlog.h>

#include "actors/worker/verdicts.hpp"

namespace troupe {

using namespace std::chrono_literals;

// A worker that ends sooner has its start stored with its verdict, which saves a commit.
constexpr Duration announcement_delay = 25ms;
constexpr Duration between_meter_readings = 500ms;

namespace {

std::optional<SetupRecord> setup_in(const AttemptStatus& status) {
  return std::visit(
      [](const auto& seen) -> std::optional<SetupRecord> {
        if constexpr (requires { seen.setup; }) {
          return seen.setup;
        }
        return std::nullopt;
      },
      status);
}

}  // namespace

WorkerSession::WorkerSession(caf::actor_config& config, NodeContext* node, AttemptId attempt)
    : Actor(config, node), attempt_(std::move(attempt)) {}

WorkerSessionActor::behavior_type WorkerSession::make_behavior() {
  load();
  return {
      [this](const StatusObserved& message) { on_observed(message.observed); },
      [this](KeeperDone) { start_or_adopt(); },
      [this](StopWorker) { stop_worker(); },
      [this](PassMessages) { load_messages(); },
      [this](const Announce& due) { announce(due.start); },
      [this](ReadMeter) { read_meter(); },
      [this](const MeterRead& read) { note_progress(read.meter); },
      [this](Wake) { load(); },
      [this](GetStatus) { return status(detail_); },
  };
}

void WorkerSession::load() {
  ask_store(LoadAssignment{attempt_}, [this](Result<std::optional<Assignment>> loaded) {
    if (!loaded) {
      start_over(loaded.error());
    } else if (auto& job = *loaded) {
      // This session may have heard more since the store was read.
      job->began = job->began || job_.began;
      job->cancel_requested = job->cancel_requested || job_.cancel_requested;
      job_ = std::move(*job);
      start_or_adopt();
    } else {
      quit();
    }
  });
}

void WorkerSession::start_or_adopt() {
  auto& node = node_context();
  node.runtime->start_or_adopt(job_, node.config.get(),
                               [self = WorkerSessionActor(this)](Result<AttemptStatus> observed) {
                                 caf::anon_send(self, StatusObserved{std::move(observed)});
                               });
}

void WorkerSession::on_observed(const Result<AttemptStatus>& observed) {
  if (!observed) {
    start_over(observed.error());
    return;
  }
  const auto setup = setup_in(*observed);
  if (!setup || setup == stored_setup_) {
    std::visit([this](const auto& seen) { act_on(seen); }, *observed);
    return;
  }
  ask_store(NoteSetup{attempt_, *setup}, [this, observed, setup](const Result<Done>& noted) {
    stored_setup_ = noted ? setup : stored_setup_;
    noted ? on_observed(observed) : start_over(noted.error());
  });
}

// Only the launch can stop a set-up, since it knows whether that is this attempt's own.
void WorkerSession::act_on(const SettingUp& wait) {
  detail_ = "waiting for its set-up";
  awaits_setup_ = true;
  if (job_.cancel_requested && !std::exchange(has_cancelled_setup_, true)) {
    start_or_adopt();
    return;
  }
  node_context().runtime->watch_setup(
      wait.build, [self = WorkerSessionActor(this)] { caf::anon_send(self, KeeperDone{}); });
}

void WorkerSession::act_on(const Running& work) {
  job_.began = true;
  awaits_setup_ = false;
  detail_ = fmt::format("{}, pid {}", job_.spec.driver, work.pids.worker);
  if (job_.cancel_requested) {
    stop_worker();
  }
  node_context().runtime->watch(
      attempt_, [self = WorkerSessionActor(this)] { caf::anon_send(self, KeeperDone{}); });
  pass_messages();
  if (!std::exchange(announcing_, true)) {
    const NoteStarted start{attempt_, work.pids, work.adopted};
    work.adopted ? announce(start) : delayed_send(this, announcement_delay, Announce{start});
    if (job_.spec.model) {
      delayed_send(this, between_meter_readings, ReadMeter{});
    }
  }
}

void WorkerSession::act_on(Transitioning /*unused*/) { wake_after(10ms); }

void WorkerSession::act_on(AwaitingPerson /*unused*/) {
  ask_store(NoteManualRequired{attempt_}, std::bind_front(&WorkerSession::quit_if_stored, this));
}

void WorkerSession::act_on(const Evidence& evidence) {
  job_.began = true;
  auto finish = conclude(job_, evidence, node_context().now());
  const auto then = std::bind_front(&WorkerSession::quit_if_stored, this);
  if (finish.verdict.state == RunState::unknown_exit) {
    ask(this, node_context().registry.find<WorkerSupervisorActor>(), RecordLoss{std::move(finish)},
        then);
  } else {
    ask_store(std::move(finish), then);
  }
}

void WorkerSession::announce(const NoteStarted& start) {
  ask_store(start, [this, start](const Result<Done>& noted) {
    if (!noted) {
      delayed_send(this, delay_after(noted.error()), Announce{start});
    }
  });
}

void WorkerSession::read_meter() {
  node_context().runtime->read_meter(attempt_, [self = WorkerSessionActor(this)](Meter meter) {
    caf::anon_send(self, MeterRead{std::move(meter)});
  });
}

// A reading with fewer tokens is ignored, since the keeper was just overwriting it.
void WorkerSession::note_progress(const Meter& meter) {
  const bool is_news =
      meter.settled != stored_progress_.usage || meter.waiting != stored_progress_.waiting;
  if (!is_news || meter.settled.tokens() < stored_progress_.usage.tokens()) {
    delayed_send(this, between_meter_readings, ReadMeter{});
    return;
  }
  const NoteProgress progress{attempt_, meter.settled, meter.waiting};
  ask_store(progress, [this, progress](const Result<Done>& noted) {
    if (noted) {
      stored_progress_ = progress;
    }
    delayed_send(this, between_meter_readings, ReadMeter{});
  });
}

void WorkerSession::load_messages() {
  ask_store(LoadAssignment{attempt_}, [this](Result<std::optional<Assignment>> loaded) {
    if (!loaded) {
      delayed_send(this, delay_after(loaded.error()), PassMessages{});
    } else if (auto& job = *loaded) {
      job_.messages = std::move(job->messages);
      pass_messages();
    }
  });
}

// A message that does not reach the inbox is given in a further attempt.
void WorkerSession::pass_messages() {
  if (!job_.messages.empty()) {
    node_context().runtime->pass_messages(
        attempt_, job_.messages, [run = attempt_.run](const Result<Done>& passed) {
          if (!passed) {
            spdlog::warn("run={} has a message that has to wait: {}", run.text,
                         passed.error().message);
          }
        });
  }
}

// A keeper that is still starting misses this request, and is told again once it is seen running.
void WorkerSession::stop_worker() {
  job_.cancel_requested = true;
  node_context().runtime->stop(attempt_);
  if (awaits_setup_ && !std::exchange(has_cancelled_setup_, true)) {
    start_or_adopt();
  }
}

void WorkerSession::quit_if_stored(const Result<Done>& stored) {
  stored ? quit() : start_over(stored.error());
}

void WorkerSession::start_over(const Failure& failure) {
  if (failure.fault == Fault::internal) {
    throw std::runtime_error(failure.message);  // Waiting will not help; the supervisor decides.
  }
  if (failure.fault == Fault::storage && detail_ != failure.message) {
    spdlog::error("run={} has to wait: {}", attempt_.run.text, failure.message);
  }
  detail_ = failure.message;
  wake_after(delay_after(failure));
}

}  // namespace troupe
