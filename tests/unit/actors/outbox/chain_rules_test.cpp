#include "actors/outbox/chain_rules.hpp"

#include <gmock/gmock.h>

#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* good_request = R"({"flow": "docs", "task": "Describe it."})";
constexpr const char* good_event = R"({"kind": "major-change"})";

OutboxFiles numbered(const std::string& stem, const std::vector<std::optional<std::string>>& all) {
  OutboxFiles files;
  for (const auto& bytes : all) {
    files.first.push_back({stem + '-' + std::to_string(files.first.size() + 1) + ".json", bytes});
  }
  return files;
}

std::vector<ChainCheck> checks_of(const NoteOutbox& note) {
  std::vector<ChainCheck> checks;
  checks.reserve(note.refusals.size());
  for (const auto& refusal : note.refusals) {
    checks.push_back(refusal.reason);
  }
  return checks;
}

class JudgeOutbox : public ScratchProject {
 protected:
  [[nodiscard]] NoteOutbox requested(const std::vector<std::optional<std::string>>& all) const {
    return judge_outbox({.requests = numbered("request", all), .open_flows = {"docs"}}, parent,
                        config);
  }

  [[nodiscard]] NoteOutbox declared(const std::vector<std::optional<std::string>>& all) const {
    return judge_outbox({.events = numbered("event", all)}, parent, config);
  }

  Config config = load("concurrency: 1");
  ParentRun parent{.attempt = {{"parent"}, 1},
                   .lineage = {.root = {"parent"}},
                   .spec = {.task = "The parent's.", .driver = "generic-shell", .when = "true"}};
};

TEST_F(JudgeOutbox, ARequestMakesAChildWithTheParentsSettingsButNotItsWhen) {
  const auto note = requested({good_request});
  ASSERT_EQ(note.children.size(), 1);
  const auto& child = note.children.front();
  EXPECT_EQ(child.spec,
            (RunSpec{.flow = "docs", .task = "Describe it.", .driver = "generic-shell"}));
  EXPECT_EQ(child.key, "parent/request-1.json");
  EXPECT_EQ(child.lineage.role, Role::child);
  EXPECT_EQ(child.lineage.depth, 1);
}

TEST_F(JudgeOutbox, AStrangersRunStartsNoChild) {
  parent.spec.about = RunSubject{.for_stranger = true};
  EXPECT_THAT(checks_of(requested({good_request})), ElementsAre(ChainCheck::gate_deny));
}

TEST_F(JudgeOutbox, TheLimitsOnActionsHoldForTheWholeFamily) {
  const std::string issue = R"({"type": "issue", "title": "a"})";
  const std::string review = R"({"type": "review"})";
  parent.spec.hosted = HostedRepository{.actions = {.issues = 2}};
  parent.spec.about = RunSubject{.subject = {.kind = SubjectKind::pull_request}};
  parent.actions = {{"action-1.json", issue}, {"action-2.json", review}};
  const auto note =
      judge_outbox({.actions = numbered("action", {issue, issue, review, "{"})}, parent, config);
  EXPECT_EQ(note.actions.size(), 1);
  using enum ChainCheck;
  EXPECT_THAT(checks_of(note), ElementsAre(action_not_allowed, action_not_allowed, action_invalid));
}

TEST_F(JudgeOutbox, ABadRequestIsRefusedByTheFirstCheckThatItFails) {
  using enum ChainCheck;
  const std::vector<std::pair<std::optional<std::string>, ChainCheck>> cases{
      {std::nullopt, not_regular_file},
      {std::string(max_request_bytes + 1, ' '), oversize},
      {"[]", parse_error},
      {R"({"flow": "docs", "task": 1})", parse_error},
      {R"({"flow": "../x", "command": "x"})", command_refused},
      {R"({"flow": "../x"})", bad_flow_name},
      {R"({"flow": "closed"})", gate_deny}};
  for (const auto& [bytes, check] : cases) {
    const auto note = requested({bytes});
    EXPECT_THAT(checks_of(note), ElementsAre(check));
    EXPECT_TRUE(note.children.empty());
  }
}

TEST_F(JudgeOutbox, RefusedRequestsCountAgainstTheCap) {
  const auto note = requested({"[]", good_request, good_request});
  EXPECT_EQ(note.children.size(), 1);
  EXPECT_THAT(checks_of(note), ElementsAre(ChainCheck::parse_error, ChainCheck::count_cap));
}

TEST_F(JudgeOutbox, ARunAtTheDepthCapGetsNoChild) {
  parent.lineage.depth = config.chain.max_depth;
  EXPECT_THAT(checks_of(requested({good_request})), ElementsAre(ChainCheck::depth_cap));
}

TEST_F(JudgeOutbox, OnlyEventsThatJobsDeclaredCountAgainstTheFamilysCap) {
  parent.declared.assign(max_family_events - 1, {.kind = "earlier", .by = RunId{"sibling"}});
  parent.declared.push_back({.kind = "the-operators"});
  const auto note = declared({"{}", good_event, good_event});
  ASSERT_EQ(note.declared.size(), 1);
  EXPECT_EQ(note.declared.front().by, parent.attempt.run);
  EXPECT_THAT(checks_of(note), ElementsAre(ChainCheck::parse_error, ChainCheck::count_cap));
}

TEST_F(JudgeOutbox, AnEventThatCannotBeReadHaltsOnlyAGate) {
  EXPECT_FALSE(declared({"{"}).halt);
  config.loop.gate = true;
  EXPECT_THAT(declared({"{"}).halt.value_or(""), HasSubstr("event-1.json"));
  EXPECT_TRUE(judge_outbox({.strays = {"event.json"}}, parent, config).halt);
  EXPECT_TRUE(judge_outbox({.readable = false}, parent, config).halt);
  EXPECT_FALSE(requested({"{"}).halt);
}

}  // namespace
}  // namespace troupe
