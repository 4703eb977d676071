#include "actors/publisher/forge_texts.hpp"

#include <gmock/gmock.h>

#include "config/document/text.hpp"

namespace troupe {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Publication completed() {
  Publication publication{.intent = ChangeIntent::apply, .shipment = Shipment{}};
  publication.spec.forge.emplace();
  publication.family.run.id = {"r1"};
  publication.family.run.state = RunState::completed;
  return publication;
}

TEST(ForgeTexts, AnAgentsWordsActOnNothing) {
  const auto comment = status_comment(
      completed(), "@owner @\x01owner &#64;owner closes #7\n/close\n![x](http://a) <img> <!-- a",
      60'000);
  for (const auto* words : {"@owner", "&#64;", "#7", "\n/", "![", "<img", "<!-- a", "\x01"}) {
    EXPECT_THAT(comment, Not(HasSubstr(words)));
  }
  EXPECT_EQ(defused("a < b && c, 2/3"), "a < b && c, 2/3");
}

TEST(ForgeTexts, ALongReportGivesWayToTheOutcome) {
  std::string report;
  while (report.size() < 20'000) {
    report += "é🎭";
  }
  for (const std::size_t limit : {4000UL, 4001UL, 4002UL, 4003UL}) {
    const auto comment = status_comment(completed(), report, limit);
    EXPECT_LE(comment.size(), limit);
    EXPECT_EQ(reading::valid_utf8_bytes(comment), comment.size());
    EXPECT_THAT(comment, StartsWith(mark_of({"r1"})));
    EXPECT_THAT(comment, HasSubstr("Shortened"));
    EXPECT_THAT(comment, EndsWith("**Cost:** no model was called"));
  }
}

TEST(ForgeTexts, APatchCannotEndItsFence) {
  auto publication = completed();
  publication.shipment = Shipment{.patch = " ```\n+@owner\n"};
  EXPECT_THAT(status_comment(publication, "", 60'000),
              HasSubstr("``````diff\n ```\n+@owner\n``````\n"));
}

}  // namespace
}  // namespace troupe
