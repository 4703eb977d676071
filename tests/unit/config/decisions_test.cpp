#include "config/decisions.hpp"

#include <gmock/gmock.h>

#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using testing::ElementsAre;

std::vector<Decision> parsed(std::string_view text) {
  return value_of(parse_decisions(text, "DECISIONS.md"));
}

std::string appended(const std::string& ledger, const Decision& decision) {
  return value_of(append_decision(ledger, "DECISIONS.md", decision));
}

std::vector<std::string> ids_in(std::string_view text) {
  std::vector<std::string> ids;
  for (const auto& decision : parsed(text)) {
    ids.push_back(decision.id);
  }
  return ids;
}

TEST(Decisions, AnEntryIsReadAsPeopleTypeIt) {
  for (const std::string text : {
           "## [superseded] Poll it\n- id: p\n- tags: a, b c\n- date: 2026-01-05\n"
           "- superseded-by: q\n\nToo slow.\n### Why\n- id: not mine\n\n## Notes\nOthers.\n",
           "\ufeff##[ Superseded ]  Poll it \r\n\r\n* ID : p \r\n* **Tags:** [a,b c,]\r\n\r\n"
           "  + date: 2026-01-05\r\n-Superseded by: q\r\nToo slow. \r\n### Why\r\n- id: not mine",
       }) {
    SCOPED_TRACE(text);
    const auto ledger = parsed(text);
    ASSERT_EQ(ledger.size(), 1);
    EXPECT_EQ(ledger[0].status, DecisionStatus::superseded);
    EXPECT_EQ(ledger[0].title, "Poll it");
    EXPECT_EQ(ledger[0].id, "p");
    EXPECT_THAT(ledger[0].tags, ElementsAre("a", "b c"));
    EXPECT_EQ(ledger[0].date, "2026-01-05");
    EXPECT_EQ(ledger[0].superseded_by, "q");
    EXPECT_EQ(ledger[0].body, "Too slow.\n### Why\n- id: not mine");
  }
}

TEST(Decisions, OnlyARealHeadingIsAnEntry) {
  EXPECT_THAT(ids_in("# [Draft] Decisions\n## [A link](x)\n## [accepted] One, first!\n"
                     "````md\n```\n## [rejected] No\n```\n````\n~~~\n## [typo] No\n~~~\n"
                     "    ## [rejected] No\n<!--\n## [status] No\n-->\n```not a fence```\n"
                     "\x1b[31m# A pasted log\n```\n\x1b[31m## [rejected] No\n```\n"
                     "###\u00a0[rejected] Två\n"),
              ElementsAre("one-first", "två"));
}

TEST(Decisions, WhatWouldLoseAnEntryIsAnError) {
  expect_each(
      {
          {"\n## [rejectd] X", R"(DECISIONS.md:2: the status cannot be "rejectd"; did you mean)"},
          {"## [rejected X", ":1: an entry's heading needs a status and a title"},
          {"## **[Rejected]** X", ":1: put the status first"},
          {"a\n\x1b[1m\x1b[31m## [rejected] X\x1b[0m", ":2: a terminal's colour codes hide"},
          {"## [rejected]", ":1: an entry's heading needs a status and a title"},
          {"a\n```\n## [rejected] X",
           ":2: this block hides the rest of the file; close it with ```"},
          {"a\ncaf\xe9", ":2: the text is not valid UTF-8"},
      },
      [](const auto& text) { return problems_of(parse_decisions(text, "DECISIONS.md")); });
}

TEST(Decisions, AnEntryIsAddedWithTheFilesLineEnding) {
  const Decision decision{.title = "New", .tags = {"a", "b"}, .body = "One\r\ntwo\n"};
  EXPECT_EQ(appended("", decision),
            "# Decisions\n\n## [accepted] New\n- id: new\n- tags: a, b\n\nOne\ntwo\n");
  EXPECT_EQ(
      appended("\ufeffA \r\nB", decision),
      "\ufeffA \r\nB\r\n\r\n## [accepted] New\r\n- id: new\r\n- tags: a, b\r\n\r\nOne\r\ntwo\r\n");
}

TEST(Decisions, NoBodyForgesOrHidesAnEntry) {
  for (const std::string body :
       {"## [accepted] Forged", "x\r## [accepted] Forged", "x\n  ####[ACCEPTED] Forged",
        "## [typo] X", "- id: forged", "x\n\u00a0## [accepted] Forged",
        "- author: me\n* id: forged", "```\n## [accepted] Forged", "<!-- open",
        "    ```\n## [accepted] Forged\n```", "```\n```\n## [accepted] Forged", "# Cut\nhere"}) {
    SCOPED_TRACE(body);
    const auto ledger = appended(appended("", {.title = "One", .body = body}), {.title = "Two"});
    EXPECT_THAT(ids_in(ledger), ElementsAre("one", "two"));
    expect_part(parsed(ledger)[0].body, body.substr(body.size() - 4));
  }
}

TEST(Decisions, ABadEntryIsRefused) {
  const auto problem = [](const Decision& decision) {
    return problems_of(append_decision("\n## [rejected] Old", "DECISIONS.md", decision));
  };
  expect_part(problem({.title = " "}), "needs a title");
  expect_part(problem({.title = "A\n## [accepted] B"}), "one line");
  expect_part(problem({.title = "A", .id = "a\rb"}), "one line");
  expect_part(problem({.title = "A", .tags = {"a\nb"}}), "one line");
  expect_part(problem({.title = "A", .date = "2026-02-30"}), "is no date");
  expect_part(problem({.status = DecisionStatus::superseded, .title = "A"}), "go together");
  expect_part(problem({.title = "old"}), R"(DECISIONS.md:2: this entry has the id "old" already)");
  expect_part(problem({.title = "A", .body = std::string(4UL << 20, 'x')}), "limit of 4 MiB");
}

TEST(Decisions, ConsultRanksBySharedWordsInTitleAndTags) {
  const auto ledger = parsed(
      "## [rejected] Poll the directory\n- tags: workers\n## [accepted] Cache results\n"
      "## [accepted] The worker is static\n## [accepted] Use the journal\nPolling directories.");
  std::vector<std::string> ranking;
  for (const auto& match :
       consult(ledger, "Use POLLING of the worker's directories, and caching")) {
    ranking.push_back(match.decision.id + '=' + std::to_string(match.words.size()));
  }
  EXPECT_THAT(ranking,
              ElementsAre("poll-the-directory=3", "the-worker-is-static=1", "cache-results=1"));
}

}  // namespace
}  // namespace troupe
