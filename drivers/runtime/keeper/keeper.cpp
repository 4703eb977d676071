#include "drivers/runtime/keeper/keeper.hpp"

#include <algorithm>
#include <csignal>
#include <initializer_list>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "drivers/posix/files.hpp"
#include "drivers/posix/process_tree.hpp"
#include "drivers/runtime/attempt_folder.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_report_line = 64UL * 1024;

Watch::Time now() { return Watch::Clock::now(); }

Fd take_signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT}) {
    sigaddset(&set, number);
  }
  ::pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return Fd(::signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
}

void signal_tree(std::initializer_list<int> signals) {
  for (const pid_t pid : descendants_of(::getpid())) {
    for (const int number : signals) {
      ::kill(pid, number);
    }
  }
}

// The job wrote it, but Troupe keeps it and shows it.
void mask_report(const KeeperPlan& plan) {
  constexpr std::size_t max_bytes = 64UL << 20;
  const auto file = AttemptFolder(plan.folder).report();
  const auto text = plan.secrets.empty() ? std::nullopt : read_regular_file(file, max_bytes);
  if (const auto masked = SecretMask(plan.secrets).masked(text.value_or(""));
      text && masked != text) {
    // A new file, since the job's may be read-only or a hard link.
    ::unlink(file.c_str());
    static_cast<void>(write_file(file, masked));
  }
}

}  // namespace

Keeper::Keeper(KeeperPlan plan)
    : plan_(std::move(plan)),
      watch_(plan_.kind, {plan_.timeout, plan_.silence}, now()),
      record_{.kind = plan_.kind, .pids = {.keeper = ::getpid()}},
      signals_(take_signals()),
      report_lines_(max_report_line) {}

Result<Done> Keeper::begin() {
  if (!signals_ || ::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) {
    return system_failure("watch over child processes");
  }
  const auto streams = open_streams();
  if (!streams) {
    return failure_of(streams);
  }
  auto file = RecordFile::create(AttemptFolder(plan_.folder).record(), record_);
  if (!file) {
    return failure_of(file);
  }
  file_ = std::move(*file);

  std::vector<int> fds(streams->size());
  std::ranges::transform(*streams, fds.begin(), &Fd::get);
  if (const auto worker = start_tied_child(plan_.worker, fds)) {
    record_.pids.worker = *worker;
    save();
  } else {
    finish({.refusal = Refusal{Reason::launch_failed, worker.error().message}});
  }
  return Done{};
}

// Returns the worker's ends, in the order of its descriptors.
Result<std::vector<Fd>> Keeper::open_streams() {
  std::vector<Fd> ends;
  if (!ends.emplace_back(::open(plan_.input.c_str(), O_RDONLY | O_CLOEXEC))) {
    return system_failure("open " + plan_.input.string());
  }
  const auto add_pipe = [&](Pipe&& pipe) {
    ends.push_back(std::move(pipe.writer));
    make_nonblocking(pipe.reader);
    return std::move(pipe).reader;
  };
  for (const auto& file : {plan_.stdout_log, plan_.stderr_log}) {
    auto log = CappedLog::create(file, plan_.max_output_bytes);
    auto pipe = make_pipe().map(add_pipe);
    if (!log || !pipe) {
      return log ? failure_of(pipe) : failure_of(log);
    }
    outputs_.push_back({std::move(*pipe), SecretMask(plan_.secrets), std::move(*log)});
  }
  if (plan_.kind == WorkerKind::agent) {
    auto pipe = make_pipe().map(add_pipe);
    if (!pipe) {
      return failure_of(pipe);
    }
    reports_ = std::move(*pipe);
  }
  return ends;
}

void Keeper::see_through() {
  if (record_.end) {
    return;
  }
  while (reap()) {
    look_at_heartbeat();
    const auto order = watch_.order(now());
    if (order == Watch::Order::terminate) {
      signal_tree({SIGTERM, SIGCONT});  // A stopped process cannot act on the first.
    } else if (order == Watch::Order::kill) {
      signal_tree({SIGKILL});
    } else if (order == Watch::Order::give_up) {
      break;
    }
    await_events();
  }
  finish(watch_.end());
}

void Keeper::await_events() {
  std::vector<pollfd> fds;
  for (const Fd* fd : {&signals_, &control_, &reports_, &outputs_[0].pipe, &outputs_[1].pipe}) {
    fds.push_back({.fd = fd->get(), .events = POLLIN});
  }
  // A heartbeat is noticed only by looking, and should be dated close to when it came.
  const Duration longest = plan_.heartbeat && plan_.silence ? Duration(250ms) : Duration(1h);
  const auto deadline = watch_.next_deadline(now()).value_or(now() + longest);
  const auto patience = std::clamp(std::chrono::ceil<Duration>(deadline - now()), 0ms, longest);
  ::poll(fds.data(), fds.size(), static_cast<int>(patience.count()));

  for (auto& output : outputs_) {
    copy_output(output);
  }
  read_reports();
  if (fds[0].revents != 0 || fds[1].revents != 0) {
    read_stop_requests();
  }
}

bool Keeper::copy_output(Output& output) {
  const auto chunk = read_chunk(output.pipe);
  if (chunk.empty()) {
    return false;
  }
  if (plan_.output_is_life) {
    watch_.sign_of_life(now());
  }
  output.log.append(output.mask.feed(chunk));
  return true;
}

bool Keeper::read_reports() {
  const auto chunk = read_chunk(reports_);
  if (chunk.empty()) {
    return false;
  }
  watch_.sign_of_life(now());
  report_lines_.feed(chunk, [this](std::string_view line) {
    if (auto report = line.empty() ? std::nullopt : decode_report(line)) {
      record_.agent = std::move(*report);
      if (record_.agent.result) {
        watch_.agent_gave_result();
      }
      save();
    }
  });
  return true;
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
  // A worker that has ended by itself must be seen to have done so before a stop is taken.
  if (cause && reap()) {
    watch_.stop(*cause, now());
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

// Whether any descendant is left. Orphans come to the subreaper, so no child means no descendant.
bool Keeper::reap() {
  int status = 0;
  pid_t pid = 0;
  while ((pid = ::waitpid(-1, &status, WNOHANG)) > 0) {
    const auto& seen = watch_.end();
    if (pid == record_.pids.worker && !seen.exit_code && !seen.signal) {  // Its pid may be reused.
      watch_.worker_ended(status, now());
    }
  }
  return pid == 0;
}

void Keeper::finish(WorkerEnd end) {
  // Bounded, since a process outside the tree may have been handed a pipe.
  constexpr int max_chunks = 64;
  for (auto& output : outputs_) {
    for (int chunk = 0; chunk < max_chunks && copy_output(output); ++chunk) {
    }
    output.log.append(output.mask.finish());
    end.output_lost = end.output_lost || output.log.damaged();
  }
  for (int chunk = 0; chunk < max_chunks && read_reports(); ++chunk) {
  }
  mask_report(plan_);
  end.at = wall_time();
  record_.end = std::move(end);
  save();
}

// If this fails there is nobody to tell. The node then finds no end, and says so.
void Keeper::save() {
  if (file_) {
    static_cast<void>(file_->write(record_));
  }
}

}  // namespace troupe
