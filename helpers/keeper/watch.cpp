#include "helpers/keeper/watch.hpp"

#include <algorithm>

#include <sys/wait.h>

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr auto straggler_grace = 2s;
constexpr auto terminate_grace = 5s;
constexpr auto kill_timeout = 30s;
constexpr auto kill_interval = 20ms;  // A process may fork between the search and the signal.

}  // namespace

void Watch::stop(StopCause cause, Time now) {
  if (!decided_) {
    end_.stopped = cause;
    decided_ = true;
  }
  terminate_at_ = now;
}

void Watch::overused(const Overuse& overuse, Time now) {
  end_.overuse = end_.overuse.value_or(overuse);
  end_.stopped = end_.stopped.value_or(StopCause::overuse);
  job_ended(now);
}

void Watch::worker_ended(int wait_status, Time now) {
  if (end_.exit_code || end_.signal) {
    return;
  }
  if (WIFEXITED(wait_status)) {
    end_.exit_code = WEXITSTATUS(wait_status);
  } else {
    end_.signal = WTERMSIG(wait_status);
  }
  const bool clean = end_.exit_code == 0;
  if (terminate_at_ || (clean && kind_ == WorkerKind::detached)) {
    return;
  }
  decided_ = true;
  terminate_at_ = clean && kind_ == WorkerKind::plain ? now + straggler_grace : now;
}

void Watch::job_ended(Time now) {
  decided_ = true;
  terminate_at_ = now;
  terminated_ = terminated_.value_or(now);
}

Watch::Order Watch::order(Time now) {
  check_limits(now);
  if (!terminate_at_ || now < *terminate_at_) {
    return Order::wait;
  }
  if (!terminated_) {
    terminated_ = now;
    end_.left_running = !end_.stopped && (end_.exit_code || end_.signal);
    return Order::terminate;
  }
  if (now >= *terminated_ + terminate_grace + kill_timeout) {
    return Order::give_up;
  }
  if (now >= *terminated_ + terminate_grace) {
    return Order::kill;
  }
  return end_.overuse ? Order::kill_job : Order::wait;
}

std::optional<Watch::Time> Watch::next_deadline(Time now) const {
  if (end_.overuse) {
    return now + kill_interval;
  }
  if (terminated_) {
    return std::max(*terminated_ + terminate_grace, now + kill_interval);
  }
  if (terminate_at_) {
    return terminate_at_;
  }
  std::optional<Time> next;
  if (limits_.timeout) {
    next = started_ + *limits_.timeout;
  }
  if (limits_.silence) {
    next = std::min(next.value_or(Time::max()), last_sign_ + *limits_.silence);
  }
  return next;
}

void Watch::check_limits(Time now) {
  if (terminate_at_) {
    return;
  }
  if (limits_.timeout && now - started_ >= *limits_.timeout) {
    stop(StopCause::timeout, now);
  } else if (limits_.silence && now - last_sign_ >= *limits_.silence) {
    stop(StopCause::silence, now);
  }
}

}  // namespace troupe
