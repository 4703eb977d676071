#include "drivers/forges/gitlab/quick_actions.hpp"

#include <string>

#include <gmock/gmock.h>

namespace troupe::forges::gitlab {
namespace {

TEST(GitLabQuickActions, AreDisarmedInProse) {
  EXPECT_EQ(without_quick_actions("/close\r\na/b\n\r/merge\n"), " /close\na/b\n\n /merge\n");
  EXPECT_EQ(without_quick_actions(""), "");
}

TEST(GitLabQuickActions, LeaveFencedCodeAsItIs) {
  for (const std::string code :
       {"<!-- troupe:remark:1 -->\n```suggestion:-0+0\n// a\n/close\n```\n", "~~~\n```\n/a\n~~~\n",
        "``````\n```\n/a\n   ```````\n", "```\n    ```\n``` x\n<b>\n>>>\n/a\n```\n",
        "> ```\n> quoted\n\n>>> 1 + 1\n< 2\n```\n/a\n```\n"}) {
    EXPECT_EQ(without_quick_actions(code + "/close"), code + " /close");
  }
}

TEST(GitLabQuickActions, AreDisarmedWhereAFenceMayBeNone) {
  for (const std::string start : {"<div>\n```\n\n", "<!--\n```\n-->\n", ">>>\n```\n>>>\n",
                                  ">>> [!note]\n```\n>>>\n", " ```\n```\n", "``` a`b\n", "``\n"}) {
    EXPECT_EQ(without_quick_actions(start + "/close"), start + " /close");
  }
}

TEST(GitLabQuickActions, CannotEndAFenceWithACarriageReturn) {
  EXPECT_EQ(without_quick_actions("```\n``\r`\n/close\n```"), "```\n``\n`\n/close\n```");
}

}  // namespace
}  // namespace troupe::forges::gitlab
