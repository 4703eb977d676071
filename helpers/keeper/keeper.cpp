#include "helpers/keeper/keeper.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "drivers/keeper/gateway_protocol.hpp"
#include "drivers/posix/fd_passing.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/process_tree.hpp"
#include "drivers/posix/signals.hpp"
#include "drivers/state/attempt_folder.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

Watch::Time now() { return Watch::Clock::now(); }

Watch::Limits limits_of(const KeeperPlan& plan) { return {plan.timeout, plan.silence}; }

// The time that Podman takes to start a container is not the job's.
constexpr Watch::Limits container_start{.timeout = 5min};

Result<Fd> open_input(const std::filesystem::path& file) {
  Fd fd(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) {
    return system_failure("open " + file.string());
  }
  return fd;
}

}  // namespace

Keeper::Keeper(KeeperPlan plan)
    : plan_(std::move(plan)),
      watch_(plan_.kind, plan_.in_container ? container_start : limits_of(plan_), now()),
      record_{.kind = plan_.kind,
              .pids = {.keeper = ::getpid()},
              .sandboxed = plan_.sandbox_options.has_value()},
      signals_(signal_descriptor({SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT})) {}

Result<Done> Keeper::begin() {
  if (!signals_ || ::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) {
    return system_failure("watch over child processes");
  }
  auto streams = open_streams();
  if (!streams) {
    return failure_of(streams);
  }
  auto file = RecordFile::create(AttemptFolder(plan_.folder).record(), record_);
  if (!file) {
    return failure_of(file);
  }
  file_ = std::move(*file);
  if (!hold_lifeline()) {
    watch_.stop(StopCause::cancel, now());
    finish();
    return Done{};
  }

  const auto child = start_gateway().and_then([&](Fd gateway) {
    std::vector<int> fds(streams->size());
    std::ranges::transform(*streams, fds.begin(), &Fd::get);
    if (gateway) {
      fds.at(runner_fd::gateway) = gateway.get();
    }
    // Podman must live to remove the container, which the tether ends.
    return (plan_.in_container ? start_loose_child : start_tied_child)(plan_.worker, fds);
  });
  if (child) {
    record_.pids.worker = child_ = *child;
    save();
  } else if (errno == EAGAIN || errno == ENOMEM || errno == ENFILE) {
    // The machine is short of something, which is no fault of the run's.
    ::unlink(AttemptFolder(plan_.folder).record().c_str());
    return failure_of(child);
  } else {
    refusal_ = {Reason::launch_failed, child.error().message};
    finish();
  }
  return Done{};
}

// Returns the child's ends, in the order of its descriptors.
Result<std::vector<Fd>> Keeper::open_streams() {
  std::vector<Result<Fd>> opened;
  opened.push_back(open_input(plan_.input));
  opened.push_back(open_log(stdout_, plan_.stdout_log));
  opened.push_back(open_log(stderr_, plan_.stderr_log));
  if (plan_.has_runner) {
    opened.push_back(reports_.open(by_lines(std::bind_front(&Keeper::on_report, this))));
    opened.push_back(open_input("/dev/null"));  // This holds the place of the gateway's socket.
  }
  if (plan_.sandbox_options) {
    opened.push_back(memory_file(*plan_.sandbox_options));
  }
  if (plan_.in_container) {
    opened.push_back(make_pipe().map([&](Pipe pipe) {
      tether_ = std::move(pipe.writer);
      return std::move(pipe.reader);
    }));
  }
  std::vector<Fd> ends;
  for (auto& end : opened) {
    if (!end) {
      return failure_of(end);
    }
    ends.push_back(std::move(*end));
  }
  return ends;
}

Result<Fd> Keeper::open_log(ChildPipe& inlet, const std::filesystem::path& file) {
  return CappedLog::create(file, plan_.max_output_bytes, plan_.overflow)
      .and_then([&](CappedLog log) {
        logs_.push_back({SecretMask(plan_.secrets), std::move(log)});
        return inlet.open([this, index = logs_.size() - 1](std::string_view chunk) {
          if (plan_.output_is_life) {
            watch_.sign_of_life(now());
          }
          logs_[index].log.append(logs_[index].mask.feed(chunk));
        });
      });
}

// Returns the runner's end of the socket between the two, if there is to be a gateway.
Result<Fd> Keeper::start_gateway() {
  if (!plan_.gateway) {
    return Fd();
  }
  const auto plan = memory_file(plan_.gateway_plan);
  const auto meters = meters_.open(by_lines(std::bind_front(&Keeper::on_meter, this)));
  const auto null = open_input("/dev/null");
  auto sockets = make_socket_pair();
  if (!plan || !meters || !null || !sockets) {
    return system_failure("start the gateway");
  }
  static_assert(gateway_fd::plan == 0 && gateway_fd::meter == 1 && gateway_fd::runner == 3);
  return start_tied_child(*plan_.gateway,
                          {plan->get(), meters->get(), null->get(), sockets->reader.get()})
      .map([&](pid_t pid) {
        gateway_ = pid;
        return std::move(sockets->writer);
      });
}

bool Keeper::hold_lifeline() {
  if (plan_.lifeline) {
    lifeline_ = open_keeper_control(*plan_.lifeline);
  }
  return !plan_.lifeline || lifeline_;
}

void Keeper::run_to_end() {
  if (record_.end) {
    return;
  }
  while (reap()) {
    look_at_heartbeat();
    look_at_usage();
    const auto order = watch_.order(now());
    if (order != Watch::Order::wait) {
      signal_tree(order);
    }
    if (order == Watch::Order::give_up) {
      break;
    }
    await_events();
  }
  const auto& end = watch_.end();
  const auto remains = guard_.look_at_remains(end.exit_code == 0 && !end.stopped);
  if (remains.overuse) {
    watch_.overused(*remains.overuse, now());
  }
  finish(remains);
  guard_.await_relief();
}

void Keeper::await_events() {
  std::vector<pollfd> fds;
  for (const int fd : {signals_.get(), control_.get(), lifeline_.get(), stdout_.fd(), stderr_.fd(),
                       reports_.fd(), meters_.fd()}) {
    fds.push_back({.fd = fd, .events = POLLIN});
  }
  // A heartbeat is noticed only by looking, and should be dated close to when it came.
  const Duration longest = plan_.heartbeat && plan_.silence ? Duration(250ms) : Duration(1h);
  const auto deadline =
      std::min(watch_.next_deadline(now()).value_or(now() + longest), guard_.next_look());
  const auto timeout = std::clamp(std::chrono::ceil<Duration>(deadline - now()), 0ms, longest);
  ::poll(fds.data(), fds.size(), static_cast<int>(timeout.count()));

  for (ChildPipe* inlet : {&stdout_, &stderr_, &meters_, &reports_}) {
    inlet->read();
  }
  if (fds[0].revents != 0 || fds[1].revents != 0) {
    read_stop_requests();
  }
  if (fds[2].revents != 0) {
    lifeline_.close();
    stop(StopCause::cancel);
  }
}

void Keeper::on_report(std::string_view line) {
  watch_.sign_of_life(now());
  const auto report = line.empty() ? std::nullopt : decode_report(line);
  if (!report) {
    return;
  }
  if (!std::exchange(runner_started_, true) && plan_.in_container) {
    watch_.start_over(limits_of(plan_), now());
  }
  if (report->launch_error) {
    refusal_ = {Reason::launch_failed, *report->launch_error};
  }
  if (report->when || report->when_passed) {
    on_when_ended(*report);
  }
  if (report->mcp_tried) {
    on_mcp_tried(*report);
  }
  if (report->wait_status) {
    watch_.worker_ended(*report->wait_status, now());
  }
  if (report->all_ended) {
    job_has_ended_ = true;
    watch_.job_ended(now());
  }
  if (report->evicted) {
    watch_.stop(StopCause::cancel, now());
  }
  if (report->agent) {
    record_.agent = *report->agent;
    if (record_.agent.result) {
      watch_.agent_gave_result();
    }
    save();
  }
}

// Only the first report counts, since it comes before the worker has started. A command that was
// told to stop decides nothing, and its worker must not run on through the grace period.
void Keeper::on_when_ended(const RunnerReport& report) {
  if (std::exchange(when_has_ended_, true)) {
    return;
  }
  if (watch_.end().stopped) {
    signal_tree(Watch::Order::kill_job);
  } else if (report.when) {
    record_.when = report.when;
    record_.when->errors = SecretMask(plan_.secrets).masked(report.when->errors);
    job_has_ended_ = true;
    watch_.job_ended(now());
    save();
  }
}

// A server that was told to stop with its job has not failed, and the agent must not start then.
void Keeper::on_mcp_tried(const RunnerReport& report) {
  if (watch_.end().stopped) {
    signal_tree(Watch::Order::kill_job);
  } else if (report.mcp_failure) {
    refusal_ = {Reason::mcp_failed, SecretMask(plan_.secrets).masked(*report.mcp_failure)};
    job_has_ended_ = true;
    watch_.job_ended(now());
  }
}

void Keeper::on_meter(std::string_view line) {
  watch_.sign_of_life(now());
  if (auto meter = line.empty() ? std::nullopt : decode_meter(line)) {
    if (meter->stop) {
      watch_.stop(StopCause::gateway, now());
    }
    // A call that still waited when the job was stopped is why the time ran out.
    if (watch_.end().stopped && record_.meter) {
      meter->rate_limited = record_.meter->rate_limited;
      meter->waiting = record_.meter->waiting;
    }
    record_.meter = std::move(meter);
    save();
  }
}

void Keeper::read_stop_requests() {
  std::optional<StopCause> cause;
  signalfd_siginfo received{};
  while (::read(signals_.get(), &received, sizeof received) > 0) {
    if (received.ssi_signo != SIGCHLD) {
      cause = StopCause::interrupted;
    }
  }
  if (!read_chunk(control_).empty()) {
    cause = StopCause::cancel;
  }
  if (cause) {
    stop(*cause);
  }
}

// A worker that has ended by itself must be seen to have done so before a stop is taken.
void Keeper::stop(StopCause cause) {
  if (reap()) {
    watch_.stop(cause, now());
  }
}

void Keeper::look_at_heartbeat() {
  struct stat facts{};
  if (!plan_.heartbeat || !plan_.silence || ::lstat(plan_.heartbeat->c_str(), &facts) != 0) {
    return;
  }
  if (facts.st_ctim.tv_sec != last_beat_.tv_sec || facts.st_ctim.tv_nsec != last_beat_.tv_nsec) {
    last_beat_ = facts.st_ctim;
    watch_.sign_of_life(now());
  }
}

void Keeper::look_at_usage() {
  const auto overuse = guard_.look();
  if (!overuse) {
    return;
  }
  // The job may have ended by itself during the look, and then it is judged by what it has left.
  reports_.drain();
  if (overuse->resource == Resource::disk && (!reap() || job_has_ended_)) {
    return;
  }
  watch_.overused(*overuse, now());
  // A search for processes can lose the race with a fork bomb, and a signal to a group cannot.
  // The end of bubblewrap takes all processes in its sandbox with it.
  if (child_ != 0 && !plan_.in_container && !plan_.lifeline) {
    ::kill(-child_, SIGKILL);
  }
}

// Podman's own processes are outside the container, except for those that set it up.
Processes Keeper::job_processes() const {
  if (plan_.in_container && !runner_started_) {
    return {};
  }
  auto processes = descendants_of(::getpid());
  std::erase_if(processes, [&](pid_t pid) {
    return pid == gateway_ || (plan_.in_container && !inner_pid(pid));
  });
  return processes;
}

// Reaps children, and says whether any descendant is left. Orphans pass to the subreaper, so no
// child means no descendant.
bool Keeper::reap() {
  int status = 0;
  pid_t pid = 0;
  while ((pid = ::waitpid(-1, &status, WNOHANG)) > 0) {
    if (pid == gateway_) {
      gateway_ = 0;
    } else if (pid == child_) {
      child_ = 0;
      on_child_ended(status);
    }
  }
  return pid == 0;
}

void Keeper::on_child_ended(int wait_status) {
  reports_.drain();  // What the runner said about the worker counts for more than its own end.
  const int code = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 0;
  const bool exited_early = !runner_started_ && WIFEXITED(wait_status) && !watch_.end().stopped;
  if (plan_.sandbox_options && code > 128) {
    wait_status = W_EXITCODE(0, code - 128);  // The runner never exits so; it was killed.
  } else if (plan_.sandbox_options && exited_early) {
    stderr_.drain();
    auto complaint = read_regular_file(plan_.stderr_log, 1000).value_or("");
    complaint.erase(complaint.find_last_not_of('\n') + 1);
    refusal_ = {Reason::sandbox_unavailable, "the sandbox could not be built: " + complaint};
  } else if (plan_.in_container && plan_.kind != WorkerKind::agent && WIFEXITED(wait_status)) {
    // Podman has exit codes of its own. If it leaves a worker running, that is killed now.
    wait_status = W_EXITCODE(0, SIGKILL);
  }
  watch_.worker_ended(wait_status, now());
}

void Keeper::signal_tree(Watch::Order order) {
  if (!runner_started_) {
    tether_.close();  // No signal can reach a container that is still to come.
  }
  for (const pid_t pid : descendants_of(::getpid())) {
    if (is_spared(pid, order)) {
      continue;
    }
    if (order == Watch::Order::terminate) {
      ::kill(pid, SIGTERM);
      ::kill(pid, SIGCONT);  // A stopped process cannot act on the first.
    } else {
      ::kill(pid, SIGKILL);
    }
  }
}

// The helpers end by themselves once the job has, and the job would die at once without them.
// Podman's processes are those outside the container, and have yet to remove it.
bool Keeper::is_spared(pid_t pid, Watch::Order order) const {
  const bool asking = order == Watch::Order::terminate;
  if (pid == gateway_) {
    return asking || order == Watch::Order::kill_job;
  }
  if (plan_.in_container) {
    const auto inner = inner_pid(pid);
    return inner ? asking && inner == 1 : order != Watch::Order::give_up;
  }
  return asking && pid == child_ && plan_.has_runner;
}

void Keeper::finish(const Guard::Remains& remains) {
  for (ChildPipe* inlet : {&stdout_, &stderr_, &meters_, &reports_}) {
    inlet->drain();
  }
  auto end = watch_.end();
  // Where something else has ended the job, an overuse of the disk tells the node of a deletion.
  const bool ended_otherwise =
      end.stopped != StopCause::overuse || (record_.meter && record_.meter->stop);
  if (!remains.deleted.empty()) {
    end.overuse = remains.overuse;
    auto& [mask, log] = logs_.back();
    log.append(mask.feed('\n' + remains.deleted));
  } else if (ended_otherwise && end.overuse && end.overuse->resource == Resource::disk) {
    end.overuse.reset();
  }
  for (auto& [mask, log] : logs_) {
    log.append(mask.finish());
    if (plan_.overflow == Overflow::drop_end) {
      log.sync();
    }
    end.output_lost = end.output_lost || log.damaged();
  }
  mask_file(AttemptFolder(plan_.folder).report(), plan_.secrets);
  if (when_has_ended_) {
    mask_file(AttemptFolder(plan_.folder).when_output(), plan_.secrets);
  }
  end.refusal = refusal_;
  end.at = wall_time();
  record_.end = std::move(end);
  if (file_ && file_->write(record_)) {
    // This wakes the node, whose own commit is synced. The sync here is for when there is no node.
    control_.close();
    static_cast<void>(file_->sync());
  }
}

// If this fails there is nobody to tell. The node then finds no end, and says so.
void Keeper::save() {
  if (file_) {
    static_cast<void>(file_->write(record_));
  }
}

}  // namespace troupe
