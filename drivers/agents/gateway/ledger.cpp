#include "drivers/agents/gateway/ledger.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "drivers/agents/gateway_protocol.hpp"
#include "drivers/posix/fd.hpp"

namespace troupe::gateway {
namespace {

constexpr std::size_t max_refused_hosts = 12;
constexpr std::chrono::milliseconds between_signs_of_life{250};

}  // namespace

Checked<Ledger::CallId> Ledger::admit(const Usage& estimate) {
  const std::scoped_lock lock(mutex_);
  if (const auto limit = limit_reached(allowance_, settled_usage())) {
    stop_once(*limit);
  }
  if (meter_.stop) {
    // No agent tries again after a 400, and pi knows these words as final.
    return reject(400, "out of budget: " + meter_.message);
  }
  open_[next_call_] = {.usage = estimate};
  report_change();
  return next_call_++;
}

void Ledger::estimate(CallId call, const Usage& usage) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(open_.at(call), {.usage = usage}).settled) {
    report_change();  // It starts anew, after a 429.
  }
}

void Ledger::settle(CallId call, const Usage& usage) {
  const std::scoped_lock lock(mutex_);
  open_.at(call) = {.usage = usage, .settled = true};
  report_change();
}

void Ledger::close(CallId call) {
  const std::scoped_lock lock(mutex_);
  closed_ = closed_ + open_.at(call).usage;
  open_.erase(call);
  report_change();
}

void Ledger::stop(const Stop& stop) {
  const std::scoped_lock lock(mutex_);
  stop_once(stop);
}

void Ledger::set_rate_limited(bool limited) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(meter_.rate_limited, limited) != limited) {
    report_change();
  }
}

void Ledger::note_refused_host(const std::string& host) {
  const std::scoped_lock lock(mutex_);
  auto& hosts = meter_.refused_hosts;
  if (hosts.size() < max_refused_hosts && std::ranges::find(hosts, host) == hosts.end()) {
    hosts.push_back(host);
    report_change();
  }
}

void Ledger::show_life() {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now - last_sign_of_life_ >= between_signs_of_life) {
    last_sign_of_life_ = now;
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
  for (const auto& [call, entry] : open_) {
    sum = sum + (entry.settled ? entry.usage : Usage{.turns = 1, .cost_usd = 0});
  }
  return sum;
}

void Ledger::stop_once(const Stop& stop) {
  if (!meter_.stop) {
    meter_.stop = stop.reason;
    meter_.message = stop.message;
    report_change();
  }
}

void Ledger::report_change() {
  meter_.usage = closed_;
  for (const auto& [call, entry] : open_) {
    meter_.usage = meter_.usage + entry.usage;
  }
  if (auto line = encode_meter(meter_) + "\n"; line != last_line_) {
    if (!write_all(meter_fd_, line)) {
      std::_Exit(1);  // With no keeper to hear of it, nothing may be spent.
    }
    last_line_ = std::move(line);
  }
}

}  // namespace troupe::gateway
