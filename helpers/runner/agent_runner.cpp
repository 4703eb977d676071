#include "helpers/runner/agent_runner.hpp"

#include <algorithm>
#include <array>
#include <cerrno>

#include <poll.h>
#include <sys/wait.h>

#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/signals.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "helpers/runner/sessions.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_event_line = 64UL << 20;
constexpr std::size_t max_message = 1000;
constexpr Duration linger_limit = 3s;
constexpr Duration inbox_interval = 25ms;

}  // namespace

AgentRunner::AgentRunner(Conversation& conversation, const RunnerOrders& orders,
                         std::filesystem::path answer_file, SecretMask mask)
    : conversation_(conversation),
      orders_(orders),
      answer_file_(std::move(answer_file)),
      mask_(mask),
      error_mask_(std::move(mask)),
      lines_(max_event_line),
      error_lines_(max_event_line) {}

Result<int> AgentRunner::run(const Program& agent) {
  if (const auto started = start(agent); !started) {
    return failure_of(started);
  }
  take(conversation_.open());
  while (pump()) {
  }
  link_session();
  if (session_file_) {  // The agent may have replaced the file since it was linked.
    ::rename(session_file_->c_str(), orders_.conversation.c_str());
  }
  const auto& report = conversation_.report();
  if (!report.result) {
    last_errors_.erase(last_errors_.find_last_not_of(" \n") + 1);
    conversation_.on_exit(wait_status_.value_or(0), last_errors_);
    publish(linger_limit);
  }
  // An agent that lingers dies with the runner.
  return report.result ? agent_exit_code(*report.result) : 1;
}

Result<Done> AgentRunner::start(const Program& agent) {
  child_signals_ = signal_descriptor({SIGCHLD});
  auto input = make_pipe();
  auto events = make_pipe();
  auto errors = make_pipe();
  if (!child_signals_ || !input || !events || !errors) {
    return system_failure("make the agent's pipes");
  }
  const auto pid =
      start_tied_child(agent, {input->reader.get(), events->writer.get(), errors->writer.get()});
  if (!pid) {
    return failure_of(pid);
  }
  pid_ = *pid;
  input_ = std::move(input->writer);
  events_ = std::move(events->reader);
  errors_ = std::move(errors->reader);
  for (const Fd* fd : {&input_, &events_, &errors_}) {
    make_nonblocking(*fd);
  }
  return Done{};
}

// Waits for something to happen and deals with it. Returns false once there is nothing more to wait
// for.
bool AgentRunner::pump() {
  std::array<pollfd, 4> fds{{{.fd = child_signals_.get(), .events = POLLIN},
                             {.fd = events_.get(), .events = POLLIN},
                             {.fd = errors_.get(), .events = POLLIN},
                             {.fd = pending_.empty() ? -1 : input_.get(), .events = POLLOUT}}};
  const auto timeout = wake_at_ ? std::clamp(std::chrono::ceil<Duration>(*wake_at_ - Clock::now()),
                                             0ms, inbox_interval)
                                : inbox_interval;
  ::poll(fds.data(), fds.size(), static_cast<int>(timeout.count()));

  reap();
  if (wait_status_) {
    // The reading is bounded, since a tool that the agent left behind may still be writing.
    for (int chunk = 0; chunk < 64 && (read_errors() || read_events()); ++chunk) {
    }
    return false;
  }
  read_errors();  // Errors are read first, since an event may end the conversation.
  read_events();
  link_session();
  pass_messages();
  send_pending();
  if (wake_at_ && Clock::now() >= *wake_at_) {
    if (conversation_.report().result) {
      return false;
    }
    wake_at_.reset();
    take(conversation_.on_wake());
  }
  return true;
}

// Every orphan of the job passes to the runner, and is reaped here.
void AgentRunner::reap() {
  read_chunk(child_signals_);
  int status = 0;
  for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    if (pid == pid_) {
      wait_status_ = status;
    }
  }
}

bool AgentRunner::read_events() {
  const auto chunk = read_chunk(events_);
  if (chunk.empty()) {
    return false;
  }
  write_all(runner_fd::report, "\n");
  lines_.feed(chunk, [this](std::string_view line) {
    const auto turn = conversation_.on_line(line);
    if (turn.log) {
      write_all(STDOUT_FILENO, std::string(line) + '\n');
    }
    mark_taken_messages();
    take(turn);
  });
  return true;
}

void AgentRunner::mark_taken_messages() {
  while (marked_messages_ < conversation_.report().messages_taken) {
    const int number = sent_messages_.at(static_cast<std::size_t>(marked_messages_++));
    write_all(STDOUT_FILENO, std::string(message_mark) + std::to_string(number) + "}\n");
  }
}

bool AgentRunner::read_errors() {
  const auto chunk = read_chunk(errors_);
  write_all(STDERR_FILENO, chunk);
  // The text is masked before it is cut, since the cut could leave half a secret.
  const auto masked = error_mask_.feed(chunk);
  error_lines_.feed(masked, [this](std::string_view line) { conversation_.on_error_line(line); });
  last_errors_ += masked;
  last_errors_.erase(0, last_errors_.size() - std::min(last_errors_.size(), max_message / 2));
  return !chunk.empty();
}

void AgentRunner::send_pending() {
  if (pending_.empty()) {
    return;
  }
  const auto written = ::write(input_.get(), pending_.data(), pending_.size());
  if (written >= 0) {
    pending_.erase(0, static_cast<std::size_t>(written));
  } else if (errno != EAGAIN) {
    pending_.clear();  // The agent has gone, and its exit will say why.
  }
  if (pending_.empty() && input_ends_) {
    input_.close();
  }
}

void AgentRunner::pass_messages() {
  const AttemptFolder attempt(orders_.prompt.parent_path());
  while (next_message_) {
    const auto message = read_regular_file(attempt.message(*next_message_), SIZE_MAX);
    const auto turn = message ? conversation_.say(*message) : std::nullopt;
    if (!turn) {
      return;
    }
    take(*turn);
    sent_messages_.push_back((*next_message_)++);
  }
}

// The job's HOME is deleted at its end, and a runner that is killed can save nothing. So the
// conversation gets a second name outside HOME as soon as it exists.
void AgentRunner::link_session() {
  if (!session_file_ && orders_.sessions && !conversation_.session().empty()) {
    session_file_ = find_session(*orders_.sessions, conversation_.session());
    if (std::error_code ignored; session_file_) {
      std::filesystem::create_hard_link(*session_file_, orders_.conversation, ignored);
    }
  }
}

void AgentRunner::take(const Conversation::Turn& turn) {
  if (turn.alive) {
    write_all(runner_fd::report, "\n");
  }
  pending_ += turn.send;
  input_ends_ = input_ends_ || turn.ends_input;
  if (turn.wake_after) {
    wake_at_ = Clock::now() + *turn.wake_after;
  }
  if (turn.report_changed) {
    publish(turn.wake_after.value_or(linger_limit));
  }
}

void AgentRunner::publish(Duration linger) {
  auto report = conversation_.report();
  if (report.result) {
    // The answer is in place before anyone hears that the agent is done.
    if (const auto& answer = conversation_.answer(); !answer.empty()) {
      if (const auto saved = write_file(answer_file_, mask_.masked(answer)); !saved) {
        report.message += (report.message.empty() ? "" : "; ") + saved.error().message;
      }
    }
    pending_.clear();
    input_.close();
    wake_at_ = Clock::now() + linger;
  }
  report.message = mask_.masked(report.message).substr(0, max_message);
  tell_keeper({.agent = report});
}

}  // namespace troupe
