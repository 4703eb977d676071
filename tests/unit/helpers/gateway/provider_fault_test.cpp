#include <gmock/gmock.h>

#include "helpers/gateway/rules/retries.hpp"

namespace troupe::gateway {
namespace {

using namespace std::chrono_literals;
using enum ProviderFault::Kind;
using testing::HasSubstr;

std::string error_with(const std::string& members) { return R"({"error": {)" + members + "}}"; }

ProviderFault::Kind kind(int status, const std::string& members = "") {
  return fault_in_reply(status, error_with(members)).kind;
}

TEST(ProviderFault, GoesByTheStatus) {
  for (const int status : {408, 500, 502, 503, 504, 529}) {
    EXPECT_EQ(kind(status), outage) << status;
  }
  for (const int status : {301, 404, 501}) {
    EXPECT_EQ(kind(status), permanent) << status;
  }
  for (const int status : {400, 413, 422}) {
    EXPECT_EQ(kind(status), bad_request) << status;
  }
  EXPECT_EQ(kind(401), bad_key);
  EXPECT_EQ(kind(402), no_quota);
}

TEST(ProviderFault, TellsARateLimitFromWhatNeverPasses) {
  EXPECT_EQ(kind(429, R"("type": "rate_limit_error", "code": 429)"), rate_limit);
  EXPECT_EQ(kind(429, R"("message": "Limit 30000, Used 29000, Requested 4500")"), rate_limit);
  EXPECT_EQ(fault_in_reply(429, R"({"error": "insufficient"})").kind, rate_limit);
  EXPECT_EQ(kind(429, R"("message": "Request too large for m: Limit 3, Requested 4")"), permanent);
  EXPECT_EQ(kind(400, R"("message": "Your credit balance is too low")"), no_quota);
  for (const auto* members :
       {R"("type": "insufficient_quota")", R"("code": "project_spend_limit_exceeded")",
        R"("details": {"error_code": "contract_spend_limit_reached"})",
        R"("details": {"error_code": "linked_organization_spend_limit_reached"})"}) {
    EXPECT_EQ(kind(429, members), no_quota) << members;
  }
}

TEST(ProviderFault, InsideAStreamGoesByItsCodeAndThenItsType) {
  const auto in_stream = [](std::string code, std::string type) {
    return fault_in_event({.code = std::move(code), .type = std::move(type)}).kind;
  };
  EXPECT_EQ(in_stream("rate_limit_exceeded", "invalid_request_error"), rate_limit);
  EXPECT_EQ(in_stream("insufficient_quota", ""), no_quota);
  EXPECT_EQ(in_stream("context_length_exceeded", ""), bad_request);
  EXPECT_EQ(in_stream("", "overloaded_error"), outage);
  EXPECT_EQ(in_stream("", "authentication_error"), bad_key);
  EXPECT_EQ(in_stream("404", ""), permanent);
  EXPECT_EQ(in_stream("not_yet_invented", ""), outage);
}

TEST(ProviderFault, QuotesTheProviderOnOneShortLine) {
  const auto said = [](const std::string& body) { return fault_in_reply(503, body).message; };
  EXPECT_EQ(said(error_with(R"("message": "a \"b\"\n\u00e9")")),
            "the provider answered 503: a \"b\" é");
  EXPECT_THAT(said('[' + error_with(R"("message": "listed")") + ']'), HasSubstr(": listed"));
  EXPECT_THAT(said(error_with(R"("message": "failed", "metadata": {"raw": "why"})")),
              HasSubstr("failed: why"));
  EXPECT_THAT(said(R"({"detail": "plain"})"), HasSubstr(": plain"));
  EXPECT_THAT(said("<h1>Down</h1>\r\n"), testing::EndsWith(": <h1>Down</h1>"));
  EXPECT_EQ(said(""), "the provider answered 503");
  std::string escapes;
  for (int count = 0; count < 1000; ++count) {
    escapes += "\\u00e9";
  }
  const auto cut = said(error_with(R"("message": ")" + escapes + '"'));
  EXPECT_THAT(cut, testing::EndsWith("éé"));
  EXPECT_LT(cut.size(), 700);
}

std::optional<Duration> asked(const Headers& headers) {
  return asked_delay(headers, Instant(784'111'777s));  // This is 6 Nov 1994 08:49:37.
}

TEST(AskedDelay, IsReadInEveryForm) {
  EXPECT_EQ(asked({{"retry-after", "1.5"}}), 1500ms);
  EXPECT_EQ(asked({{"retry-after", "7"}, {"retry-after-ms", "250"}}), 250ms);
  EXPECT_EQ(asked({{"retry-after", "Sun, 06 Nov 1994 08:50:00 GMT"}}), 23s);
  EXPECT_EQ(asked({{"retry-after", "1e300"}}), 24h);
  for (const auto* value : {"", "soon", "-1", "nan", "Sun, 06 Nov 1994 08:00:00 GMT"}) {
    EXPECT_EQ(asked({{"retry-after", value}}), std::nullopt) << value;
  }
}

// Returns the delays between so many tries that all fail alike, or fewer if the call is given up.
std::vector<Duration> delays(const RetryPolicy::FailedTry& failed, Duration wait,
                             std::size_t tries) {
  RetryPolicy retries(wait);
  std::chrono::steady_clock::time_point now;
  std::vector<Duration> all;
  for (auto delay = retries.after(failed, now); delay && all.size() < tries;
       delay = retries.after(failed, now)) {
    all.push_back(*delay);
    now += *delay;
  }
  return all;
}

TEST(RetryPolicy, BackOffUntilTheWaitForAnOutageIsOver) {
  EXPECT_THAT(delays({{outage}}, 100s, 20),
              testing::ElementsAre(1s, 2s, 4s, 8s, 16s, 30s, 30s, 9s));
  EXPECT_THAT(delays({{outage}, 1h}, 100s, 20), testing::ElementsAre(100s));
  EXPECT_THAT(delays({{outage}}, 0s, 20), testing::IsEmpty());
  RetryPolicy retries(90s);
  ASSERT_TRUE(retries.after({{outage}}, {}));
  EXPECT_EQ(retries.after({{outage, "words"}}, std::chrono::steady_clock::time_point(90s))
                .error()
                .message,
            "the `providerWait` of 90s is over; words");
}

TEST(RetryPolicy, OutlastAnyRateLimitWithoutHammering) {
  const auto all = delays({{rate_limit}, 0s}, 0s, 1000);
  ASSERT_EQ(all.size(), 1000);
  EXPECT_EQ(all.front(), 100ms);
  EXPECT_EQ(all.back(), 3s);
}

TEST(RetryPolicy, StopPayingForRepliesThatBreakOff) {
  EXPECT_EQ(delays({{outage}, std::nullopt, true}, 1s, 1000).size(), 9);
  EXPECT_EQ(delays({{rate_limit}, std::nullopt, true}, 24h, 1000).size(), 9);
}

TEST(RetryPolicy, LeaveAloneWhatCannotPass) {
  for (const auto final_kind : {bad_request, permanent, bad_key, no_quota}) {
    EXPECT_THAT(delays({{final_kind}}, 1h, 5), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace troupe::gateway
