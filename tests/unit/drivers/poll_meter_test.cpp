#include "drivers/forges/poll_meter.hpp"

#include <gmock/gmock.h>

namespace troupe::forges {
namespace {

class PollMeters : public testing::Test {
 protected:
  using enum PollMeter::Need;

  http::WebResponse exchange(int status, int remaining, std::string body = "[]") {
    request.headers.clear();
    meter.prepare(request);
    http::WebResponse answer{status,
                             {{"etag", "tag"},
                              {"x-ratelimit-limit", "16"},
                              {"x-ratelimit-remaining", std::to_string(remaining)},
                              {"x-ratelimit-reset", "600"},
                              {"x-ratelimit-resource", "core"}},
                             std::move(body)};
    meter.note(request, answer, {});
    return answer;
  }

  PollMeter meter;
  http::WebRequest request{.url = "https://forge.test/list"};
};

TEST_F(PollMeters, AnAnswerWithoutNewsIsFreeAndIsReplacedByTheKeptOne) {
  exchange(200, 15, "[1]");
  for (int count = 0; count < 10; ++count) {
    EXPECT_EQ(exchange(304, 15, "").body, "[1]");
  }
  EXPECT_EQ(request.headers["If-None-Match"], "tag");
  EXPECT_FALSE(meter.pause(quiet, {}));
}

TEST_F(PollMeters, QuietRepositoriesWaitAfterAnEighthAndAllAfterAQuarter) {
  exchange(200, 15);
  exchange(200, 14);
  EXPECT_EQ(meter.pause(quiet, {}), std::chrono::minutes(10));
  EXPECT_FALSE(meter.pause(active, {}));
  exchange(200, 13);
  exchange(200, 12);
  EXPECT_TRUE(meter.pause(active, {}));
  EXPECT_FALSE(meter.pause(active, Instant(std::chrono::minutes(10))));
}

TEST_F(PollMeters, TheLastQuarterIsLeftToRuns) {
  exchange(200, 3);
  EXPECT_TRUE(meter.pause(active, {}));
}

TEST_F(PollMeters, AFullLastPageIsAskedForAnew) {
  std::string page = "[0";
  for (int count = 1; count < 100; ++count) {
    page += ",0";
  }
  exchange(200, 15, page + ']');
  exchange(200, 14);
  EXPECT_FALSE(request.headers.contains("If-None-Match"));
}

}  // namespace
}  // namespace troupe::forges
