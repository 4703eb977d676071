#include "app/cli/time_options.hpp"

#include <gtest/gtest.h>

#include "app/api/times.hpp"

namespace troupe::cli {
namespace {

TEST(Since, IsADurationADateOrATime) {
  const auto zone = cctz::fixed_time_zone(std::chrono::hours(2));
  const auto now = parse_instant("2027-03-14T09:30:00+02:00").value_or(Instant());
  const auto since = [&](const std::string& text) {
    return parse_since(text, now, zone)
        .map([&](Instant at) { return zoned(at, zone); })
        .value_or("refused");
  };
  EXPECT_EQ(since("12h"), "2027-03-13T21:30:00+02:00");
  EXPECT_EQ(since("99999999999d"), "1970-01-01T02:00:00+02:00");
  EXPECT_EQ(since("2027-03-01"), "2027-03-01T00:00:00+02:00");
  EXPECT_EQ(since("2027-03-01T00:00:00Z"), "2027-03-01T02:00:00+02:00");
  EXPECT_EQ(since("08:00"), "2027-03-14T08:00:00+02:00");
  EXPECT_EQ(since("18:00"), "2027-03-13T18:00:00+02:00");
  for (const auto* wrong : {"yesterday", "12", "-1h", "25:00", "2027-02-30"}) {
    EXPECT_EQ(since(wrong), "refused") << wrong;
  }
}

}  // namespace
}  // namespace troupe::cli
