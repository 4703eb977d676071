#include "actors/publisher/forge_texts.hpp"

#include <gmock/gmock.h>

#include "actors/publisher/status_comment.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string closing_words(const Subject& issue) {
  return "Closes #" + std::to_string(issue.number);
}

constexpr forges::Driver markdown_forge{.closing_words = closing_words,
                                        .max_pull_body_bytes = 3800};
constexpr forges::Driver raw_text_forge{
    .closing_words = closing_words, .max_pull_body_bytes = 3800, .closes_from_code = true};

Publication completed() {
  Publication publication{.intent = ChangeIntent::apply, .shipment = Shipment{}};
  publication.spec.hosted.emplace();
  publication.spec.about.emplace();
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
    EXPECT_THAT(comment, EndsWith("Troupe run `r1`.\n"));
  }
}

TEST(ForgeTexts, TheCommentBeginsWithTheResult) {
  auto publication = completed();
  publication.shipment = Shipment{.changes = {.pull_request = "http://forge/1"}};
  const auto comment = [&] {
    return status_comment(publication, "Words.", 60'000).substr(mark_of({"r1"}).size() + 1);
  };
  EXPECT_THAT(comment(), StartsWith("**Done.** The changes are in http://forge/1\n\n> Words."));
  publication.family.run.state = RunState::timed_out;
  EXPECT_THAT(comment(), StartsWith("**Failed:** it ran out of time."));
  publication.shipment.value().changes.draft = true;
  EXPECT_THAT(comment(),
              StartsWith("**Not finished:** it ran out of time. The changes are in the draft"));
}

TEST(ForgeTexts, CodeThatIsCutOffMentionsNobody) {
  const auto words = std::string(300, 'x') + " @owner " + std::string(300, 'y');
  for (std::size_t limit = 400; limit < 800; limit += 7) {
    const auto span = status_comment(completed(), "`" + words + "`", limit);
    EXPECT_LE(span.size(), limit);
    EXPECT_EQ(span.find("@owner") == std::string::npos, span.find("y`") == std::string::npos);
  }
  EXPECT_THAT(status_comment(completed(), "```\nnpm i @a/b\nrm -r " + words + "\n```", 300),
              HasSubstr("> ```\n> npm i @a/b\n\n(Shortened."));
}

TEST(ForgeTexts, TheCommentAdvisesOnTheHostsThatAnyMemberWasRefused) {
  auto publication = completed();
  publication.family.members.push_back(
      {.attempts = {{.refused_hosts = {{"b.test", RefusedHost::Cause::private_address}}}},
       .network = Network{.hosts = {"*.a.test"}}});
  EXPECT_THAT(status_comment(publication, "", 60'000),
              HasSubstr(R"(`network: [{host: "b.test", private: true}]`)"));
}

TEST(ForgeTexts, TheCommentListsNamesSoThatTheyCanBeCopied) {
  auto publication = completed();
  publication.shipment = Shipment{.changes = {.withheld = {"@types/a_b_.ts", "`x", "a\n@b\xff"},
                                              .hidden = {".env"},
                                              .other_branches = {"troupe/fix#2"}}};
  const auto comment = status_comment(publication, "", 60'000);
  EXPECT_THAT(comment, HasSubstr("- `@types/a_b_.ts`\n- `` `x ``\n- `a\\x0a@b\\xff`\n"));
  EXPECT_THAT(comment, HasSubstr("may hold secrets:\n\n- `.env`\n"));
  EXPECT_THAT(comment, HasSubstr("commits:\n\n- `troupe/fix#2`\n"));
}

TEST(ForgeTexts, ABodyThatLacksChangesNamesThemAndClosesNothing) {
  auto publication = completed();
  publication.spec.about = RunSubject{.subject = {.number = 7}};
  EXPECT_THAT(pull_body(publication, "Done.", markdown_forge),
              HasSubstr("Closes #7\n\n> Done.\n\n"));

  Changes changes{.withheld = std::vector<std::string>(30, std::string(200, '@')),
                  .message = "It is protected; see `allowChanges`."};
  publication.shipment = Shipment{.changes = changes};
  const auto crowded = pull_body(publication, std::string(9000, 'x'), markdown_forge);
  EXPECT_LE(crowded.size(), 3800);
  EXPECT_THAT(crowded, HasSubstr("@`\n\n(Shortened."));

  changes.withheld = {".github/workflows/ci.yml"};
  publication.shipment = Shipment{.changes = changes};
  const auto body = pull_body(publication, "Closes #7, by `fixes #7`", markdown_forge);
  EXPECT_THAT(body, HasSubstr("Part of #7,"));
  EXPECT_THAT(body, HasSubstr("- `.github/workflows/ci.yml`\n\nNote: " + changes.message));
  EXPECT_THAT(body, HasSubstr("Closes #\u200b7, by `fixes #7`"));
  EXPECT_THAT(pull_body(publication, "`fixes #7`", raw_text_forge), Not(HasSubstr("es #7")));

  publication.spec.about = RunSubject{.subject = {.number = 7, .in_project = true}};
  const auto on_azure = pull_body(publication, "", markdown_forge);
  EXPECT_THAT(on_azure, HasSubstr("Part of work item 7,"));
  EXPECT_THAT(on_azure, Not(HasSubstr("#7")));
}

TEST(ForgeTexts, WithoutASubjectTheTasksFirstLineIsTheTitle) {
  auto publication = completed();
  publication.spec.about.reset();
  const auto title = [&](std::string task) {
    publication.spec.task = std::move(task);
    return pull_title(publication);
  };
  EXPECT_EQ(title("\n Remove dead code.\r\nBe careful."), "Remove dead code");
  EXPECT_EQ(title(std::string(60, 'a') + " and then some more words"),
            std::string(60, 'a') + " and then…");
  EXPECT_EQ(title("..."), "Run r1");
  publication.family.run.origin.trigger = "upkeep";
  EXPECT_EQ(title(""), "Run upkeep");
  EXPECT_THAT(pull_body(publication, "", markdown_forge), HasSubstr("the rule `upkeep`"));
}

TEST(ForgeTexts, APatchCannotEndItsFence) {
  auto publication = completed();
  publication.shipment = Shipment{.patch = " ```\n+@owner\n"};
  EXPECT_THAT(status_comment(publication, "", 60'000),
              HasSubstr("``````diff\n ```\n+@owner\n``````\n"));
}

}  // namespace
}  // namespace troupe
