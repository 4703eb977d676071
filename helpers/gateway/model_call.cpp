#include "helpers/gateway/model_call.hpp"

#include <utility>

#include "helpers/gateway/model_try.hpp"
#include "helpers/gateway/rules/retries.hpp"

namespace troupe::gateway {
namespace {

using Kind = ProviderFault::Kind;

constexpr Duration waiting_heartbeat_interval = std::chrono::seconds(1);

class RetryingCall {
 public:
  explicit RetryingCall(const ModelCall& call) : call_(call) {}
  RetryingCall(const RetryingCall&) = delete;
  RetryingCall& operator=(const RetryingCall&) = delete;
  ~RetryingCall() { call_.ledger.set_waiting(call_.job.socket(), std::nullopt); }

  std::optional<Rejection> run() {
    for (Duration delay{}; wait_out(delay);) {
      const auto entry = admit();
      if (!entry) {
        return entry.error();
      }
      ModelTry current(call_, *entry);
      const auto fault = current.receive();
      if (current.was_abandoned()) {
        break;
      }
      if (!fault) {
        note_answer(current.refusal());
        return current.deliver();
      }
      const auto next = next_try(current, *fault);
      if (!next) {
        give_up(current, next.error());
        return current.deliver(next.error());
      }
      current.discard();
      delay = *next;
    }
    return std::nullopt;
  }

 private:
  // A request to count tokens is free, and has no entry.
  [[nodiscard]] Checked<std::optional<Ledger::EntryId>> admit() const {
    if (!call_.route.metered) {
      return std::optional<Ledger::EntryId>();
    }
    const auto& [body, price, size] = call_.request;
    const auto estimate = priced(ReplyReader(call_.provider.upstream.api, size).usage(), {}, price);
    return call_.ledger.admit(estimate, ceiling_of(size, price, call_.provider.markup),
                              [this] { return call_.job.hangs_up_within({}); });
  }

  // Returns the delay before the next try, or the failure that ends the call.
  tl::expected<Duration, ProviderFault> next_try(const ModelTry& failed, ProviderFault fault) {
    if (failed.has_reached_job()) {
      return tl::unexpected(std::move(fault));
    }
    const bool had_new_key = std::exchange(has_new_key_, false);
    if (fault.kind == Kind::bad_key && !had_new_key) {
      const auto renewed = call_.provider.credentials.renew(failed.credentials());
      if (renewed.value_or(false)) {
        has_new_key_ = true;
        return Duration::zero();
      }
      if (!renewed) {
        fault = {Kind::outage,
                 fault.message + "; the key could not be renewed: " + renewed.error()};
      }
    }
    // Many providers cannot count tokens, and say so with any status.
    if (!call_.route.metered && fault.kind != Kind::rate_limit) {
      return tl::unexpected(std::move(fault));
    }
    auto delay = retries_.after({fault, failed.asked_delay(), failed.is_charged()},
                                std::chrono::steady_clock::now());
    if (delay) {
      call_.ledger.set_waiting(call_.job.socket(), fault);
    }
    return delay;
  }

  // An agent would only retry, for minutes, a call that cannot succeed or that the gateway has
  // already waited for.
  [[nodiscard]] bool ends_agent(const ModelTry& last, Kind kind) const {
    const auto& upstream = call_.provider.upstream;
    const bool is_left_to_it = kind == Kind::bad_request || last.has_reached_job() ||
                               (kind == Kind::outage && upstream.provider_wait == Duration::zero());
    return upstream.serves_agent && call_.route.metered && !is_left_to_it;
  }

  void give_up(const ModelTry& last, const ProviderFault& fault) const {
    const auto failure = failure_from(fault);
    if (fault.kind == Kind::no_quota || ends_agent(last, fault.kind)) {
      call_.ledger.stop(failure);
    }
    note_end(failure);
  }

  // Codex keeps resending a call that the provider's safeguards stopped, and each one is paid for.
  void note_answer(const std::optional<CallFailure>& refusal) const {
    if (refusal && call_.provider.upstream.serves_agent &&
        call_.ledger.last_failure_was(*refusal)) {
      call_.ledger.stop(*refusal);
    }
    note_end(refusal);
  }

  void note_end(std::optional<CallFailure> failure) const {
    if (call_.route.metered) {
      call_.ledger.note_end(std::move(failure));
    }
  }

  // Returns false if the job hangs up first.
  [[nodiscard]] bool wait_out(Duration delay) const {
    for (; delay > Duration::zero(); delay -= waiting_heartbeat_interval) {
      call_.ledger.send_heartbeat();
      if (call_.job.hangs_up_within(std::min(delay, waiting_heartbeat_interval))) {
        return false;
      }
    }
    return true;
  }

  const ModelCall& call_;
  RetryPolicy retries_{call_.provider.upstream.provider_wait};
  bool has_new_key_ = false;
};

}  // namespace

std::optional<Rejection> make_call(const ModelCall& call) { return RetryingCall(call).run(); }

}  // namespace troupe::gateway
