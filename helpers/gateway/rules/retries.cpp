#include "helpers/gateway/rules/retries.hpp"

#include <curl/curl.h>

#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

using namespace std::chrono_literals;
using Kind = ProviderFault::Kind;

constexpr Duration longest_back_off = 30s;
constexpr double longest_delay_ms = 24 * 3600 * 1000;

// This limit keeps a provider that breaks off every reply from being paid until `providerWait` is
// over.
constexpr int max_charged_failures = 10;

std::optional<double> asked_milliseconds(const Headers& headers, Instant now) {
  if (const auto milliseconds = parse_number<double>(value_of(headers, "retry-after-ms"))) {
    return milliseconds;
  }
  const std::string retry_after(value_of(headers, "retry-after"));
  if (const auto seconds = parse_number<double>(retry_after)) {
    return *seconds * 1000;
  }
  if (const auto date = curl_getdate(retry_after.c_str(), nullptr); date > 0) {
    return static_cast<double>((Instant(std::chrono::seconds(date)) - now).count());
  }
  return std::nullopt;
}

tl::unexpected<ProviderFault> give_up(ProviderFault fault, const std::string& why) {
  fault.message = why + "; " + fault.message;
  return tl::unexpected(std::move(fault));
}

}  // namespace

std::optional<Duration> asked_delay(const Headers& headers, Instant now) {
  const auto asked = asked_milliseconds(headers, now);
  if (!asked || !(*asked >= 0)) {
    return std::nullopt;
  }
  return Duration(static_cast<Duration::rep>(std::min(*asked, longest_delay_ms)));
}

tl::expected<Duration, ProviderFault> RetryPolicy::after(
    const FailedTry& failed, std::chrono::steady_clock::time_point now) {
  const auto& fault = failed.fault;
  if (!fault.is_transient()) {
    return tl::unexpected(fault);
  }
  if (failed.was_charged && ++charged_failures_ == max_charged_failures) {
    return give_up(fault, std::to_string(max_charged_failures) + " replies to one call broke off");
  }
  const auto back_off = std::min<Duration>(1s * (1 << std::min(failures_++, 8)), longest_back_off);
  // The delay has a minimum, so that a provider that keeps asking for none is not hammered.
  const auto delay = std::max(failed.asked_delay.value_or(back_off), back_off / 10);
  if (fault.kind == Kind::rate_limit) {
    outage_began_.reset();
    return delay;
  }
  if (provider_wait_ == Duration::zero()) {
    return tl::unexpected(fault);
  }
  // A reply that had to be paid for shows that the provider was up until it broke off.
  outage_began_ = failed.was_charged ? now : outage_began_.value_or(now);
  const auto left = provider_wait_ - std::chrono::floor<Duration>(now - *outage_began_);
  if (left <= Duration::zero()) {
    return give_up(fault, "the `providerWait` of " + format_duration(provider_wait_) + " is over");
  }
  return std::min(delay, left);
}

}  // namespace troupe::gateway
