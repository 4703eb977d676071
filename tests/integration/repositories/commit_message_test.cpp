#include "drivers/repositories/commit_message.hpp"

#include <gtest/gtest.h>

namespace troupe::repositories {
namespace {

TEST(CommitMessage, WhatClosesNothingArrivesAsWritten) {
  for (const std::string& message : std::vector<std::string>{
           "", "bump @types/node\n\nCo-Authored-By: Ann <ann@example.org>\n",
           "see #12, o/r#13 and https://f.org/o/r/issues/14", "a\r\n---\n\x1b[1m/close  \n\n\n",
           "Fix UTF-8 in the prefix #3", "Fix the crash (#12)", "Fix\n\n#12 has the story",
           "Fixes https://example.org/blog/12", "Done: #4, fixtures #5, \xff fix #x",
           std::string(100'000, 'x') + "\nfix"}) {
    EXPECT_EQ(without_closing_words(message, 7), message);
  }
}

TEST(CommitMessage, EachForgesClosingPhrasesAreBrokenUp) {
  for (const auto& [message, safe] : std::vector<std::pair<std::string, std::string>>{
           {"Fixes #2, thanks @ann", "Fixes # 2, thanks @ann"},
           {"(CLOSED: #2) resolve\t#3", "(CLOSED: # 2) resolve\t# 3"},
           {"This fixes\n#2", "This fixes\n# 2"},
           {"Closes #1, #2 and #3, see #4", "Closes # 1, # 2 and # 3, see #4"},
           {"Implements issues #1 #2,#3, and issue #4",
            "Implements issues # 1 # 2,# 3, and issue # 4"},
           {"fixing a/b/c#1 c#2 AB#3", "fixing a/b/c# 1 c# 2 AB# 3"},
           {"close !1, fix o/r!2, fix GH-3, fix GL-4",
            "close ! 1, fix o/r! 2, fix GH- 3, fix GL- 4"},
           {"Closes [issue:1] [work_item:a/b/2]", "Closes [issue: 1] [work_item:a/b/ 2]"},
           {"Closes https://f.org/a/b/-/issues/1, http://f.org/a/b/pulls/2",
            "Closes https://f.org/a/b/-/issues/ 1, http://f.org/a/b/pulls/ 2"},
           {"Closes ABC-1, https://example.org and #2",
            "Closes ABC-1, https://example.org and # 2"},
           {"fix https://f.org/fix: #2", "fix https://f.org/fix: # 2"},
           {"clo\u017fes #2", "clo\u017fes # 2"},
           {"fix #99999999999999999999997", "fix # 99999999999999999999997"}}) {
    EXPECT_EQ(without_closing_words(message, 7), safe);
    EXPECT_EQ(without_closing_words(safe, 7), safe);
  }
}

TEST(CommitMessage, OnlyTheRunsOwnIssueMayBeClosed) {
  EXPECT_EQ(without_closing_words("Fixes #7\n", 7), "Fixes #7\n");
  EXPECT_EQ(without_closing_words("Fixes #7\n", std::nullopt), "Fixes # 7\n");
  EXPECT_EQ(without_closing_words("Closes #7, #70 and o/r#7", 7), "Closes #7, # 70 and o/r# 7");
}

TEST(CommitMessage, OnlyLinesThatMisleadGitAmAreIndented) {
  EXPECT_EQ(safe_for_git_am("x\n\nFrom: A <a@b>\n---\n--- a\ndiff --git a b\nIndex: a\n"
                            "From 1234 Mon Sep 17 00:00:00 2001\n--- \r\n"),
            "x\n\n From: A <a@b>\n ---\n --- a\n diff --git a b\n Index: a\n"
            " From 1234 Mon Sep 17 00:00:00 2001\n --- \r\n");
  for (const std::string message : {"", "diff -u is gone",
                                    "x\n\nFrom now on: less\nDate: today\n----\n---x\n/close\n\n"
                                    "Co-Authored-By: Ann <ann@example.org>\n"}) {
    EXPECT_EQ(safe_for_git_am(message), message);
  }
}

}  // namespace
}  // namespace troupe::repositories
