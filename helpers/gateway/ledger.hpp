#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "helpers/gateway/rules/http.hpp"
#include "helpers/gateway/rules/provider_fault.hpp"
#include "messages/metering.hpp"

namespace troupe::gateway {

// The Ledger keeps the attempt's usage, and every connection shares it. A change has been written
// to the keeper by the time the function that made it returns.
class Ledger {
 public:
  using EntryId = std::uint64_t;

  Ledger(const Allowance& allowance, int meter_fd) : allowance_(allowance), meter_fd_(meter_fd) {}

  // Lets a request through, or stops the attempt. It first waits while the requests in flight could
  // use up what is left, unless the job gives up on it.
  Checked<EntryId> admit(const Usage& estimate, const Usage& ceiling,
                         const std::function<bool()>& is_abandoned);

  // Updates the estimate of a request in flight. To spare the keeper, this change alone is not
  // written until the next line is.
  void estimate(EntryId entry, const Usage& usage);

  // The usage counts against the limits from now on. It may still be revised.
  void settle(EntryId entry, const Usage& usage);

  void close(EntryId entry);

  // Records why a connection's call waits for the provider, or that it no longer does.
  void set_waiting(int connection, const std::optional<ProviderFault>& fault);

  // Records how the latest call ended, for the verdict.
  void note_end(std::optional<CallFailure> failure);
  bool last_failure_was(const CallFailure& failure);
  void note_refusal(const std::string& message);

  void stop(const CallFailure& failure);
  void note_refused_host(const RefusedHost& host);
  void note_reached_host(const std::string& host);
  void send_heartbeat();

  // Writes the last Meter. No call is admitted after it, since the lock is never released.
  [[noreturn]] void report_and_exit();

 private:
  struct Entry {
    Usage usage;
    std::optional<Usage> ceiling;  // An entry has a ceiling until it is settled.
  };

  [[nodiscard]] Usage settled_usage() const;
  [[nodiscard]] Usage most_in_flight() const;
  void stop_once(const CallFailure& failure);
  void report_change();

  Allowance allowance_;
  int meter_fd_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Meter meter_;
  Usage closed_;
  // The largest usage so far is kept, since a request can use more than it seems to, as when the
  // provider runs tools.
  Usage largest_;
  std::map<EntryId, Entry> open_;
  EntryId next_entry_ = 0;
  std::map<int, ProviderFault> waiting_;
  std::string last_line_;
  std::chrono::steady_clock::time_point last_heartbeat_;
};

}  // namespace troupe::gateway
