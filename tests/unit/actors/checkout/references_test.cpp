#include "actors/checkout/references.hpp"

#include <gmock/gmock.h>

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(References, APullRequestIsForTheIssueThatItClosesOrIsPartOf) {
  EXPECT_EQ(issue_named_in("See #3. Fixes other/name#4, and closes #7."), 7);
  EXPECT_EQ(issue_named_in("Part of work item 12, which stays open."), 12);
  EXPECT_FALSE(issue_named_in("See #3. Part of #"));
}

TEST(References, EachAttachmentIsNamedOnceAndTheNewestComeFirst) {
  const ForgeFacts facts{
      .subject = Item{.body = "![a](/attachments/1)", .attachments = {"http://f/attachments/1"}},
      .thread = std::vector<Comment>{{.body = "![b](/uploads/2/b.png) http://f/page"},
                                     {.body = R"(<img src="http://f/assets/3">)"}}};
  EXPECT_THAT(links_in(facts), ElementsAre(FieldsAre("http://f/attachments/1", true),
                                           FieldsAre("http://f/assets/3", false),
                                           FieldsAre("/uploads/2/b.png", false)));
}

TEST(References, AnImageIsKnownByItsBytes) {
  EXPECT_EQ(image_ending("RIFF1234WEBP"), "webp");
  EXPECT_FALSE(image_ending("RIFF1234WAVE") || image_ending("<svg>") || image_ending(""));
}

}  // namespace
}  // namespace troupe
