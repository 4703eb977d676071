#include "config/triggers/phrase.hpp"

#include <gtest/gtest.h>

namespace troupe {
namespace {

using enum PhraseUse::Kind;

void expect_all(PhraseUse::Kind kind, std::initializer_list<const char*> comments) {
  for (const auto* comment : comments) {
    EXPECT_EQ(find_phrase(comment, "@troupe").kind, kind) << comment;
  }
}

TEST(Phrase, CountsWhereAPersonSaysIt) {
  expect_all(said, {"@troupe", "@TROUPE fix it", "Please, @troupe.", "(@troupe)", "**@troupe** go",
                    "It's broken, @troupe, isn't it?", "> quoted\n\n@troupe go", "a\r\n@troupe\r\n",
                    "```\ncode\n```\n@troupe", "- @troupe", "@troupe\u00a0fix", "请@troupe修复",
                    "`x` @troupe `y`", "@troupebot and @troupe", "A 5\" nail, @troupe"});
}

TEST(Phrase, IsNoPartOfALongerName) {
  expect_all(inside_a_word, {"@troupebot", "@troupe-bot", "@troupe_2", "@troupe/team", "@troupeé",
                             "me@troupe", "@troupe.org", "https://example.org/@troupe"});
  expect_all(absent, {"", "troupe", "@ troupe"});
}

TEST(Phrase, DoesNotCountInQuotesOrCode) {
  expect_all(quoted, {"> @troupe", "  > > @troupe", "- > @troupe", "`@troupe`", "`` ` @troupe ``",
                      "```sh\n@troupe\n```", "~~~\n@troupe", "a\n\n    @troupe", "<!-- @troupe -->",
                      "<code>@troupe</code>", "Write \"@troupe go\"", "Write “@troupe”",
                      "Write '@troupe'", ">>>\n@troupe\n>>>", "````\n```\n@troupe\n```\n````"});
}

TEST(Phrase, IsFoundAfterMegabytesOfMarksThatNeverClose) {
  for (const auto* mark : {" 'a", "<code", "“", "„ \n"}) {
    std::string marks;
    while (marks.size() < (2UL << 20)) {
      marks += mark;
    }
    EXPECT_EQ(find_phrase(marks + "\n@troupe", "@troupe").kind, said) << mark;
    EXPECT_EQ(find_phrase("<pre>" + marks + " @troupe </pre>", "@troupe").kind, quoted) << mark;
  }
}

TEST(Phrase, GivesTheWordThatFollows) {
  EXPECT_EQ(find_phrase("@troupe Code-Review, please", "@troupe").next_word, "code-review");
  EXPECT_EQ(find_phrase("@troupe: fix.", "@troupe").next_word, "fix");
  EXPECT_EQ(find_phrase("@troupe\nfix", "@troupe").next_word, "");
  EXPECT_EQ(find_phrase("@troupe fix/it", "@troupe").next_word, "");
}

}  // namespace
}  // namespace troupe
