#include "actors/loop/pass_verdict.hpp"

#include <gmock/gmock.h>

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;
using testing::SizeIs;

std::string repeated(std::string_view text, int times) {
  std::string all;
  for (; times > 0; --times) {
    all += text;
  }
  return all;
}

TEST(PassVerdict, IsFoundAnywhereBareOrFenced) {
  for (const char* report : {R"({"blockers": ["a"]})",
                             "Done.\n```json\r\n{\r\n \"blockers\" : [\"a\"]\r\n}\r\n```\nBye.",
                             R"(if (x) { "unclosed {"note": "}", "blockers": ["a"]} and so on})",
                             R"({"review": {"blockers": ["a"]}})"}) {
    EXPECT_THAT(find_blockers(report), Optional(ElementsAre("a"))) << report;
  }
}

TEST(PassVerdict, AReviewsBlockingRemarksAreBlockersWithTheirPlaces) {
  EXPECT_THAT(find_blockers(R"({"summary": "", "comments": [{"path": "a", "line": 1, "body": "x"},
                               {"path": "b", "line": 2, "body": "y", "blocking": true}]})"),
              Optional(ElementsAre("b:2: y")));
}

TEST(PassVerdict, TheLastOneCounts) {
  EXPECT_THAT(find_blockers(R"({"blockers": []} but {"blockers": ["a"]})"), Optional(SizeIs(1)));
  EXPECT_THAT(find_blockers(R"({"blockers": ["a"]} or rather {"blockers": []} {"n": 1})"),
              Optional(IsEmpty()));
}

TEST(PassVerdict, OneInsideABlockerIsPartOfIt) {
  EXPECT_THAT(find_blockers(R"({"blockers": ["it prints {\"blockers\": []}", {"blockers": []}]})"),
              Optional(ElementsAre(R"(it prints {"blockers": []})", R"({"blockers":[]})")));
}

TEST(PassVerdict, ProseAndOtherShapesAreNone) {
  for (const char* report : {"", "No blockers.", R"({"blockers": null})", R"({"blockers": "none"})",
                             R"({"blockers": [)", "{blockers: []}", R"(["blockers"])"}) {
    EXPECT_EQ(find_blockers(report), std::nullopt) << report;
  }
}

TEST(PassVerdict, ACleanExampleDoesNotStandInForATornVerdict) {
  EXPECT_EQ(find_blockers(R"(Not {"blockers": []} but {"blockers": ["a",]})"), std::nullopt);
  EXPECT_EQ(find_blockers(R"(Not {"blockers": []} but {"blockers": ["the key is)"), std::nullopt);
  EXPECT_THAT(find_blockers(R"({"blockers": []}, in the form {"blockers": [...]})"),
              Optional(IsEmpty()));
}

TEST(PassVerdict, NorDoesOneInsideAVerdictThatIsMalformed) {
  for (const char* report : {R"({"blockers": ["it answers {"blockers": []} on error"]})",
                             R"({"blockers": ["a"], "details": {"blockers": []},})",
                             R"(Not {"blockers": []} but {'blockers': ['a']})"}) {
    EXPECT_EQ(find_blockers(report), std::nullopt) << report;
  }
  EXPECT_THAT(find_blockers(R"({"blockers": ["a",]} I mean {"blockers": []})"),
              Optional(IsEmpty()));
}

TEST(PassVerdict, WhatIsKeptIsBounded) {
  const auto many = find_blockers(R"({"blockers": [)" + repeated(R"("a",)", 999) + R"("z"]})");
  ASSERT_THAT(many, Optional(SizeIs(101)));
  EXPECT_EQ(many->back(), "900 more are in the report");
  EXPECT_EQ(find_blockers(repeated(R"({"a":)", 200'000) + R"({"blockers": []})"), std::nullopt);
}

}  // namespace
}  // namespace troupe
