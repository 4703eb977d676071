#include "helpers/gateway/ledger.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "drivers/keeper/gateway_protocol.hpp"
#include "drivers/posix/fd.hpp"
#include "helpers/gateway/rules/limits.hpp"

namespace troupe::gateway {
namespace {

constexpr std::size_t max_noted_hosts = 12;
constexpr std::chrono::milliseconds heartbeat_interval{250};
constexpr std::chrono::seconds hang_up_check_interval{1};

const Usage& larger(const Usage& left, const Usage& right) {
  const auto size = [](const Usage& usage) { return std::pair(usage.cost_usd, usage.tokens()); };
  return size(left) < size(right) ? right : left;
}

template <class Host>
bool add_if_new(std::vector<Host>& hosts, const Host& host) {
  const bool adds = hosts.size() < max_noted_hosts && std::ranges::count(hosts, host) == 0;
  if (adds) {
    hosts.push_back(host);
  }
  return adds;
}

}  // namespace

Checked<Ledger::EntryId> Ledger::admit(const Usage& estimate, const Usage& ceiling,
                                       const std::function<bool()>& is_abandoned) {
  std::unique_lock lock(mutex_);
  while (true) {
    const auto in_flight = most_in_flight();
    const auto used = settled_usage();
    const Usage begun{.turns = in_flight.turns, .cost_usd = 0};
    if (const auto limit = limit_reached(allowance_, used + begun)) {
      stop_once(*limit);
    }
    if (meter_.stop) {
      // No agent tries again after a 400.
      return reject(400, "the attempt is being ended: " + meter_.message);
    }
    if (!could_use_up(allowance_, used, in_flight)) {
      break;
    }
    if (is_abandoned()) {
      return reject(408, "the job gave up on the call");
    }
    changed_.wait_for(lock, hang_up_check_interval);
  }
  open_[next_entry_] = {.usage = estimate, .ceiling = ceiling};
  report_change();
  return next_entry_++;
}

void Ledger::estimate(EntryId entry, const Usage& usage) {
  const std::scoped_lock lock(mutex_);
  open_.at(entry).usage = usage;
}

void Ledger::settle(EntryId entry, const Usage& usage) {
  const std::scoped_lock lock(mutex_);
  open_.at(entry) = {.usage = usage};
  largest_ = larger(largest_, usage);
  report_change();
}

void Ledger::close(EntryId entry) {
  const std::scoped_lock lock(mutex_);
  const auto closed = open_.extract(entry).mapped();
  closed_ = closed_ + closed.usage;
  if (closed.ceiling) {  // A settled entry has been reported as it is.
    report_change();
  }
}

void Ledger::set_waiting(int connection, const std::optional<ProviderFault>& fault) {
  const std::scoped_lock lock(mutex_);
  if (fault) {
    waiting_[connection] = *fault;
  } else if (waiting_.erase(connection) == 0) {
    return;
  }
  const auto* shown = waiting_.empty() ? nullptr : &waiting_.begin()->second;
  meter_.waiting = shown != nullptr ? shown->message : "";
  meter_.rate_limited = shown != nullptr && shown->kind == ProviderFault::Kind::rate_limit;
  report_change();
}

void Ledger::note_end(std::optional<CallFailure> failure) {
  const std::scoped_lock lock(mutex_);
  if (failure || meter_.failure) {
    meter_.failure = std::move(failure);
    report_change();
  }
}

bool Ledger::last_failure_was(const CallFailure& failure) {
  const std::scoped_lock lock(mutex_);
  return meter_.failure && meter_.failure->message == failure.message;
}

void Ledger::note_refusal(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  meter_.failure = {Reason::gateway_refused, "Troupe's gateway refused a call: " + message};
  if (meter_.refusal.empty()) {
    meter_.refusal = meter_.failure->message;
  }
  report_change();
}

void Ledger::stop(const CallFailure& failure) {
  const std::scoped_lock lock(mutex_);
  stop_once(failure);
}

void Ledger::note_refused_host(const RefusedHost& host) {
  const std::scoped_lock lock(mutex_);
  if (add_if_new(meter_.refused_hosts, host)) {
    report_change();
  }
}

void Ledger::note_reached_host(const std::string& host) {
  const std::scoped_lock lock(mutex_);
  if (add_if_new(meter_.reached_hosts, host)) {
    report_change();
  }
}

void Ledger::send_heartbeat() {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now - last_heartbeat_ >= heartbeat_interval) {
    last_heartbeat_ = now;
    report_change();
    write_all(meter_fd_, "\n");
  }
}

void Ledger::report_and_exit() {
  mutex_.lock();
  last_line_.clear();
  report_change();
  std::_Exit(0);
}

Usage Ledger::settled_usage() const {
  auto sum = closed_;
  for (const auto& [id, entry] : open_) {
    sum = entry.ceiling ? sum : sum + entry.usage;
  }
  return sum;
}

Usage Ledger::most_in_flight() const {
  Usage sum;
  for (const auto& [id, entry] : open_) {
    sum = entry.ceiling ? sum + larger(*entry.ceiling, largest_) : sum;
  }
  return sum;
}

void Ledger::stop_once(const CallFailure& failure) {
  if (!meter_.stop) {
    meter_.stop = failure.reason;
    meter_.message = failure.message;
    report_change();
  }
}

void Ledger::report_change() {
  changed_.notify_all();
  meter_.settled = settled_usage();
  meter_.usage = closed_;
  for (const auto& [id, entry] : open_) {
    meter_.usage = meter_.usage + entry.usage;
  }
  if (auto line = encode_meter(meter_) + "\n"; line != last_line_) {
    if (!write_all(meter_fd_, line)) {
      std::_Exit(1);  // Nothing may be spent when no keeper records it.
    }
    last_line_ = std::move(line);
  }
}

}  // namespace troupe::gateway
