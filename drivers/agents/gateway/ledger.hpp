#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "drivers/agents/gateway/rules/http.hpp"
#include "drivers/agents/gateway/rules/limits.hpp"
#include "messages/metering.hpp"

namespace troupe::gateway {

// The attempt's account, shared by every connection. A change has been written to the keeper by the
// time the function that made it returns.
class Ledger {
 public:
  using CallId = std::uint64_t;

  Ledger(const Allowance& allowance, int meter_fd) : allowance_(allowance), meter_fd_(meter_fd) {}

  // Lets a call through, or stops the attempt.
  Checked<CallId> admit(const Usage& estimate);

  // The call is in flight. To spare the keeper, this alone waits for the next line to be written.
  void estimate(CallId call, const Usage& usage);

  // The call counts against the limits from now on. It may still be revised.
  void settle(CallId call, const Usage& usage);

  void close(CallId call);

  void stop(const Stop& stop);
  void set_rate_limited(bool limited);
  void note_refused_host(const std::string& host);
  void show_life();

  // Writes the last Meter. No call is admitted after it, since the lock is never released.
  [[noreturn]] void report_and_exit();

 private:
  struct Entry {
    Usage usage;
    bool settled = false;
  };

  [[nodiscard]] Usage settled_usage() const;
  void stop_once(const Stop& stop);
  void report_change();

  Allowance allowance_;
  int meter_fd_;
  std::mutex mutex_;
  Meter meter_;
  Usage closed_;
  std::map<CallId, Entry> open_;
  CallId next_call_ = 0;
  std::string last_line_;
  std::chrono::steady_clock::time_point last_sign_of_life_;
};

}  // namespace troupe::gateway
