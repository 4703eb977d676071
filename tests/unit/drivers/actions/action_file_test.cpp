#include "drivers/actions/action_file.hpp"

#include <map>

#include <gmock/gmock.h>

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

TEST(ActionFile, AReviewIsReadAsAnAgentWritesIt) {
  const auto action = parse_action(
      "\xEF\xBB\xBF"
      R"({"type": "review", "summary": null, "comments": [
      {"path": "./a.c", "line": 3, "startLine": 3, "body": "Cut it.", "suggestion": ""}]})");
  const auto remark = std::get<ReviewAction>(action.value()).remarks.at(0);
  EXPECT_EQ(remark.path, "a.c");
  EXPECT_FALSE(remark.start_line || remark.is_blocking);
  EXPECT_EQ(remark.suggestion, "");
}

TEST(ActionFile, AnIdMayBeANumber) {
  const auto action = parse_action(R"({"type": "reply", "to": 17, "body": "Done."})");
  EXPECT_EQ(std::get<ReplyAction>(action.value()).to, "17");
}

TEST(ActionFile, EachMistakeIsNamed) {
  const std::string remark = R"({"type": "review", "comments": [{"path": "a", "body": "b", )";
  const std::map<std::string, std::string> mistakes{
      {"[]", "no object"},
      {"{}", "`type` is missing or unknown"},
      {R"({"type": "pull-request", "title": "a\nb"})", "`title` must be one line"},
      {R"({"type": "issue", "title": " "})", "`title` must have some text"},
      {R"({"type": "reply", "body": "b"})", "`to` must be the `id`"},
      {R"({"type": "reply", "to": 1, "body": "b", "resolved": true})", R"(mean "resolve")"},
      {R"({"type": "labels", "add": "a"})", "`add` must be a list"},
      {R"({"type": "labels", "add": ["a,b"]})", "no comma"},
      {R"({"type": "labels", "add": ["a"], "remove": ["a"]})", "a label of `add`"},
      {remark + R"("line": "3"}]})", "`comments[0].line` must be a line's number"},
      {remark + R"("line": 3000000000}]})", "must be a line's number"},
      {remark + R"("line": 3, "startLine": 4}]})", "must not be after"},
      {remark + R"("line": 3, "blocking": "no"}]})", "true or false"}};
  for (const auto& [text, words] : mistakes) {
    const auto action = parse_action(text);
    EXPECT_THAT(action ? "" : action.error(), HasSubstr(words)) << text;
  }
}

TEST(ActionFile, RightsDecideWhatIsAllowed) {
  const ActionRights rights{.publishes = true, .labels = {"kind:*"}};
  EXPECT_FALSE(objection_to(PullRequestAction{}, rights));
  EXPECT_TRUE(objection_to(PullRequestAction{}, {}));
  EXPECT_FALSE(objection_to(LabelsAction{{"Kind:bug"}}, rights));
  EXPECT_THAT(objection_to(LabelsAction{.remove = {"admin"}}, rights),
              Optional(HasSubstr("admin")));
  EXPECT_THAT(objection_to(IssueAction{}, rights), Optional(HasSubstr("no issue")));
  EXPECT_TRUE(objection_to(IssueAction{.labels = {"admin"}}, {.publishes = true, .issues = 1}));
  EXPECT_THAT(objection_to(ReplyAction{}, rights), Optional(HasSubstr("no pull request")));
}

TEST(ActionFile, TheJobChecksWithTheNodesRights) {
  const auto rights = decode_rights(encode_rights({true, true, {"a"}, 1, {{"7"}}})).value();
  EXPECT_THAT(rights.labels, ElementsAre("a"));
  EXPECT_FALSE(objection_to(ReplyAction{"7"}, rights));
  EXPECT_TRUE(objection_to(ReplyAction{"8"}, rights));
}

}  // namespace
}  // namespace troupe
