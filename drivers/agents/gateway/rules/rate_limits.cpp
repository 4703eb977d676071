#include "drivers/agents/gateway/rules/rate_limits.hpp"

#include <curl/curl.h>

#include "drivers/agents/gateway/rules/json_members.hpp"
#include "drivers/agents/gateway/rules/json_outline.hpp"
#include "drivers/agents/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

using namespace std::chrono_literals;

constexpr Duration longest_back_off = 30s;
constexpr double longest_delay_ms = 24 * 3600 * 1000;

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

bool is_quota_code(std::string_view code) {
  return code.ends_with("_spend_limit_exceeded") ||
         is_one_of(code, {"insufficient_quota", "credit_balance_exhausted",
                          "organization_usage_limit_exceeded", "enforced_spend_limit_reached"});
}

// Anthropic reports these as bad requests, with no code.
bool is_quota_message(std::string_view message) {
  return message.starts_with("Your credit balance is too low") ||
         message.starts_with("You have reached your specified");
}

}  // namespace

Duration retry_delay(const Headers& headers, int earlier_waits, Instant now) {
  const auto back_off =
      std::min<Duration>(1s * (1 << std::min(earlier_waits, 8)), longest_back_off);
  const auto asked = asked_milliseconds(headers, now);
  if (!asked || !(*asked >= 0)) {
    return back_off;
  }
  // A provider that keeps saying "at once" is still not hammered.
  return std::max(Duration(static_cast<Duration::rep>(std::min(*asked, longest_delay_ms))),
                  back_off / 10);
}

std::optional<std::string> exhausted_quota(int status, std::string_view body) {
  const auto outline = read_outline(body);
  const Json reply = outline ? *outline : Json();
  const auto& error = member(reply, "error");
  const auto message = text_of(member(error, "message"));
  const bool exhausted = status == 402 || is_quota_code(text_of(member(error, "type"))) ||
                         is_quota_code(text_of(member(error, "code"))) ||
                         is_quota_code(text_of(member(member(error, "details"), "error_code"))) ||
                         (status == 400 && is_quota_message(message));
  if (!exhausted) {
    return std::nullopt;
  }
  return "the provider's quota is exhausted" + (message.empty() ? "" : ": " + std::string(message));
}

}  // namespace troupe::gateway
