#include "drivers/forges/remark_bursts.hpp"

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

namespace troupe::forges {
namespace {

constexpr Duration burst_gap = std::chrono::seconds(5);

Instant at_second(int second) { return Instant(std::chrono::seconds(1'800'000'000 + second)); }

Comment plain_at(int second, const std::string& author, std::string body = "Why?") {
  return {author + std::to_string(second),
          {author, author},
          std::move(body),
          format_instant(at_second(second))};
}

Comment remark_at(int second, const std::string& author, std::string body = "Why?") {
  auto remark = plain_at(second, author, std::move(body));
  remark.place.emplace();
  return remark;
}

std::vector<std::string> review_ids(std::vector<Comment> thread) {
  std::vector<std::string> ids;
  for (const auto& comment : with_bursts_as_reviews(std::move(thread), burst_gap)) {
    ids.push_back(comment.place ? comment.place->review : "none");
  }
  return ids;
}

TEST(RemarkBursts, EndAtAPauseAndNotAtSomeoneElsesRemark) {
  EXPECT_THAT(review_ids({remark_at(0, "ann"), remark_at(1, "bob"), remark_at(5, "ann"),
                          remark_at(10, "ann"), remark_at(16, "ann")}),
              testing::ElementsAre("ann10", "bob1", "ann10", "ann10", "ann16"));
}

TEST(RemarkBursts, GetANewIdWhenTheyGrow) {
  EXPECT_THAT(review_ids({remark_at(0, "ann")}), testing::ElementsAre("ann0"));
  EXPECT_THAT(review_ids({remark_at(0, "ann"), plain_at(1, "ann")}),
              testing::ElementsAre("ann1", "none"));
}

TEST(RemarkBursts, KeepApartWhatTroupeWritesWithALentToken) {
  EXPECT_THAT(review_ids({remark_at(0, "ann"), remark_at(1, "ann", "<!-- troupe:remark:1 -->"),
                          remark_at(2, "ann")}),
              testing::ElementsAre("ann2", "ann1", "ann2"));
}

TEST(RemarkBursts, NeverJoinARemarkWhoseTimeIsUnknown) {
  auto timeless = remark_at(1, "ann");
  timeless.created_at.clear();
  EXPECT_THAT(review_ids({remark_at(0, "ann"), timeless}), testing::ElementsAre("ann0", "ann1"));
}

TEST(RemarkBursts, HaveTheirPlainCommentsAsABody) {
  const std::vector thread{remark_at(0, "ann"), plain_at(1, "bob"),
                           plain_at(2, "ann", "See above."), plain_at(60, "ann")};
  for (const auto* member : {"ann0", "ann2"}) {
    const auto burst = burst_around(thread, member, burst_gap).value();
    EXPECT_EQ(burst.id, "ann2");
    EXPECT_EQ(burst.body, "See above.");
    EXPECT_THAT(burst.remarks, testing::ElementsAre(testing::Field(&Comment::id, "ann0")));
  }
  for (const auto* other : {"bob1", "ann60", "deleted"}) {
    EXPECT_FALSE(burst_around(thread, other, burst_gap)) << other;
  }
}

TEST(RemarkBursts, MayGrowOnlyAroundTheirLastComment) {
  const auto burst = burst_around({remark_at(60, "ann")}, "ann60", burst_gap).value();
  EXPECT_TRUE(may_grow(burst, at_second(65), burst_gap));
  EXPECT_FALSE(may_grow(burst, at_second(66), burst_gap));
  EXPECT_FALSE(may_grow(burst, at_second(0), burst_gap));
}

}  // namespace
}  // namespace troupe::forges
