#include "drivers/forges/rest.hpp"

#include <gmock/gmock.h>

#include "drivers/forges/proof.hpp"

namespace troupe::forges {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Kind = ForgeError::Kind;

ForgeError error_for(const http::WebResponse& answer) {
  return Rest{.secret = "t0ken"}.error_of({.path = "/a/b?page=2"}, answer);
}

std::optional<std::string> next_of(const std::string& links) {
  return next_by_link({}, {.headers = {{"link", links}}});
}

TEST(Rest, SortsErrorsByWhoCanMendThem) {
  const std::map<int, Kind> kinds{
      {301, Kind::denied},    {401, Kind::denied},    {403, Kind::denied},
      {404, Kind::absent},    {410, Kind::absent},    {422, Kind::refused},
      {429, Kind::transient}, {500, Kind::transient}, {503, Kind::transient}};
  for (const auto& [status, kind] : kinds) {
    EXPECT_EQ(error_for({.status = status}).kind, kind) << status;
  }
}

TEST(Rest, NamesTheCallAndNeverTheToken) {
  EXPECT_EQ(error_for({.status = 401, .body = R"({"message": "no t0ken\n\u001b!"})"}).message,
            "GET /a/b was answered with 401: no ***  !");
  EXPECT_EQ(error_for({.status = 502, .body = "<html>t0ken"}).message,
            "GET /a/b was answered with 502");
}

TEST(Rest, WaitsAsLongAsARateLimitAsks) {
  const auto reset = std::chrono::floor<std::chrono::seconds>(wall_time() + 30min);
  const auto primary = error_for(
      {.status = 403,
       .headers = {{"x-ratelimit-remaining", "0"},
                   {"x-ratelimit-reset", std::to_string(reset.time_since_epoch().count())}}});
  EXPECT_EQ(primary.kind, Kind::transient);
  EXPECT_TRUE(primary.retry_after > 20min && primary.retry_after <= 30min);
  EXPECT_EQ(error_for({.status = 403, .retry_after = 7s}).retry_after, 7s);
  const auto secondary =
      error_for({.status = 403, .body = R"({"message":"secondary rate limit"})"});
  EXPECT_EQ(secondary.retry_after, 1min);
  EXPECT_THAT(secondary.message, HasSubstr("limits the rate"));
  const auto no_right = error_for(
      {.status = 403, .headers = {{"x-ratelimit-remaining", "9"}, {"x-ratelimit-reset", "1"}}});
  EXPECT_EQ(no_right.kind, Kind::denied);
}

TEST(Rest, TakesOnlyTheQueryOfALink) {
  EXPECT_EQ(next_of(R"(<https://a.example/x?page=1>; rel="prev", <https://b.example/y?page=3>; )"
                    R"(rel="next", <https://a.example/x?page=9>; rel="last")"),
            "page=3");
  EXPECT_EQ(next_of(R"(<https://a.example/x?page=1>; rel="prev")"), std::nullopt);
  EXPECT_EQ(next_of(R"(rel="next" ?)"), std::nullopt);
}

TEST(Rest, KeepsTextInsideOneSegmentAndCharactersWhole) {
  EXPECT_EQ(url_encoded("a.b/c d?é"), "a.b%2Fc%20d%3F%C3%A9");
  EXPECT_EQ(url_encoded(".."), "%2E%2E");
  EXPECT_EQ(http::url_decoded("a.b%2fc%20d%3F%C3%A9"), "a.b/c d?é");
  EXPECT_EQ(http::url_decoded("100%"), std::nullopt);
  EXPECT_EQ(http::url_decoded("%4g"), std::nullopt);
  EXPECT_EQ(cut_to("aé", 2), "a");
  EXPECT_EQ(cut_to("aé", 3), "aé");
}

TEST(Proof, ComparesAndEncodes) {
  EXPECT_TRUE(same_secret("abc", "abc"));
  EXPECT_FALSE(same_secret("abc", "ab"));
  EXPECT_EQ(basic_authorization("Aladdin", "open sesame"), "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
  EXPECT_EQ(from_base64("YQ=="), "a");
  EXPECT_EQ(from_base64("!!!!"), std::nullopt);
}

}  // namespace
}  // namespace troupe::forges
