// Calls begin, settle and close in any order, beside an account that is kept in whole numbers.

#include <cmath>

#include "drivers/keeper/gateway_protocol.hpp"
#include "drivers/posix/fd.hpp"
#include "helpers/gateway/ledger.hpp"
#include "helpers/gateway/rules/limits.hpp"
#include "tests/unit/properties/choices.hpp"

namespace troupe::properties {
namespace {

using gateway::Ledger;

// A token costs a cent, and sums of cents are not exact as doubles.
Usage call_of(int tokens) {
  return {.turns = 1, .output_tokens = tokens, .cost_usd = tokens / 100.0};
}

class Attempt {
 public:
  void begin_call() {
    stopped_ = stopped_ || (max_turns_ && turns_ >= *max_turns_) || uses_up(tokens_);
    const bool must_wait = uses_up(tokens_ + ceiling * static_cast<int>(in_flight_.size()));
    const auto call = ledger_.admit(call_of(estimate), call_of(ceiling), [] { return true; });
    RC_ASSERT(call.has_value() == (!stopped_ && !must_wait));
    if (call) {
      ++turns_;
      in_flight_.push_back(*call);
    }
  }

  void settle_call() {
    if (const auto call = take_one(in_flight_)) {
      const int tokens = between(0, ceiling);
      RC_ASSERT(!uses_up(tokens_));  // At most one call ends past a limit.
      ledger_.settle(*call, call_of(tokens));
      tokens_ += tokens;
      settled_.push_back(*call);
    }
  }

  void close_call() {
    if (const auto call = take_one(settled_)) {
      ledger_.close(*call);
    }
  }

  // The gateway may be killed at any moment, and then this is what the attempt has cost.
  void check_what_the_keeper_heard() const {
    ::lseek(keeper_.get(), 0, SEEK_SET);
    auto lines = read_up_to(keeper_.get(), 1 << 20);
    lines.pop_back();
    const auto meter = decode_meter(lines.substr(lines.rfind('\n') + 1)).value();
    const auto tokens = tokens_ + estimate * std::ssize(in_flight_);
    RC_ASSERT(meter.stop.has_value() == stopped_);
    RC_ASSERT(meter.usage.turns == turns_);
    RC_ASSERT(meter.usage.tokens() == tokens);
    RC_ASSERT(meter.settled.tokens() == tokens_);
    RC_ASSERT(std::lround(meter.usage.cost_usd.value_or(0) * 100) == tokens);
  }

 private:
  static constexpr int estimate = 7;
  static constexpr int ceiling = 3;

  [[nodiscard]] bool uses_up(int tokens) const {
    return (max_tokens_ && tokens >= *max_tokens_) || (max_cents_ && tokens >= *max_cents_);
  }

  static std::optional<Ledger::EntryId> take_one(std::vector<Ledger::EntryId>& calls) {
    if (calls.empty()) {
      return std::nullopt;
    }
    const auto call = one_of(calls);
    std::erase(calls, call);
    return call;
  }

  // Earlier attempts may have left nothing, or overshot.
  std::optional<int> max_turns_ = sometimes(3, between(-1, 12));
  std::optional<int> max_tokens_ = sometimes(3, between(-1, 20));
  std::optional<int> max_cents_ = sometimes(2, between(-1, 20));
  Fd keeper_ = memory_file("").value();
  Ledger ledger_{
      {max_turns_, max_tokens_, max_cents_ ? std::optional(*max_cents_ / 100.0) : std::nullopt},
      keeper_.get()};
  int turns_ = 0;
  int tokens_ = 0;
  bool stopped_ = false;
  std::vector<Ledger::EntryId> in_flight_;
  std::vector<Ledger::EntryId> settled_;
};

RC_GTEST_PROP(GatewayLimitProperty, CallsPassUntilALimitIsReachedAndAllAreCounted, ()) {
  Attempt attempt;
  attempt.begin_call();
  for (int steps = between(0, 60); steps > 0; --steps) {
    (attempt.*one_of({&Attempt::begin_call, &Attempt::settle_call, &Attempt::close_call}))();
    attempt.check_what_the_keeper_heard();
  }
}

RC_GTEST_PROP(GatewayLimitProperty, OneCallWithoutAPriceEndsAnyCostLimit, ()) {
  Usage used;
  const int calls = between(1, 6);
  const int unpriced = between(1, calls);
  for (int number = 1; number <= calls; ++number) {
    auto call = call_of(between(1, 10));
    if (number == unpriced) {
      call.cost_usd = cost_of(call, std::nullopt);
    }
    used = one_in(2) ? used + call : call + used;
  }
  RC_ASSERT(gateway::limit_reached({.usd = 1000}, used).has_value());
  RC_ASSERT(!gateway::limit_reached({.turns = 1000, .tokens = 1000}, used).has_value());
}

}  // namespace
}  // namespace troupe::properties
