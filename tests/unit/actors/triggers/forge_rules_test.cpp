#include "actors/triggers/forge_rules.hpp"

#include <gmock/gmock.h>

#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* rules = R"(
forges:
  github: {token: {env: TOKEN}, secret: {env: SECRET}}
  gitlab: {token: {env: TOKEN}, secret: {env: SECRET}}
defaults: {driver: generic-shell}
triggers:
  - on: {type: label, id: elsewhere, any: [fix]}
    run: {kind: gitlab, flow: deploy}
  - on: {type: label, id: web, any: [fix], repos: ["acme/web-*"]}
    run: {kind: github, flow: style, task: Fix it., instructions: Be brief.}
  - on: {type: label, id: all, any: [fix]}
    run: {kind: github, flow: fix}
  - on: {type: comment, id: asked, phrase: "@troupe"}
    run: {kind: github, flow: answer}
)";

ForgeEvent labelled(const std::string& repository, const std::string& label = "fix") {
  return {.subject = {.repository = {.full_name = repository}, .number = 7},
          .actor = Person{.login = "ann"},
          .labels = {label}};
}

ForgeEvent commented(const std::string& body) {
  auto event = labelled("acme/api");
  event.type = EventType::comment;
  event.comment = Comment{.body = body};
  return event;
}

class ForgeRules : public ScratchProject {
 protected:
  [[nodiscard]] Trials tried(const ForgeEvent& event) const {
    return try_rules(event, github, config);
  }

  [[nodiscard]] std::vector<std::string> reasons(const ForgeEvent& event) const {
    std::vector<std::string> lines;
    for (const auto& trial : tried(event).each) {
      lines.push_back(trial.trigger + ": " + trial.why);
    }
    return lines;
  }

  [[nodiscard]] DecideDelivery decided(const ForgeEvent& event,
                                       const SubjectHistory& known = {}) const {
    return decide({.forge = github}, event, screen(event), known, config);
  }

  ForgeName github{"github"};
  Config config = load(rules);
};

TEST_F(ForgeRules, TheFirstRuleOfTheForgeThatMatchesWins) {
  EXPECT_THAT(reasons(labelled("Acme/Web-shop")),
              ElementsAre("web: it matches", "all: an earlier rule matches",
                          "asked: an earlier rule matches"));
  const auto spec = tried(labelled("acme/web-shop")).match.value().spec;
  EXPECT_EQ(spec.task, "Fix it.\n\nBe brief.");
  EXPECT_EQ(spec.hosted.value().repository.full_name, "acme/web-shop");
  EXPECT_EQ(spec.about.value().subject.number, 7);
}

TEST_F(ForgeRules, EachRuleThatDoesNotMatchSaysWhy) {
  const auto event = labelled("acme/api", "question");
  EXPECT_FALSE(tried(event).match);
  EXPECT_THAT(reasons(event), ElementsAre("web: acme/api is not among its `repos`",
                                          HasSubstr("fix"), "asked: this is a label event"));
}

TEST_F(ForgeRules, ACommentChoosesOnlyAmongTheFlowsOfItsForge) {
  const auto flow_for = [this](const char* body) {
    return tried(commented(body)).match.value().spec.flow;
  };
  EXPECT_EQ(flow_for("@troupe fix"), "fix");
  EXPECT_EQ(flow_for("@troupe deploy"), "answer");
  EXPECT_EQ(flow_for("@troupe"), "answer");
}

TEST_F(ForgeRules, ALongTitleIsCutBetweenCharacters) {
  auto event = labelled("acme/api");
  event.title = std::string(159, 'a') + "é";
  EXPECT_EQ(tried(event).match.value().spec.about.value().title, std::string(159, 'a'));
}

TEST_F(ForgeRules, ALabelThatTheSubjectHadBeforeStartsNothing) {
  EXPECT_TRUE(decided(labelled("acme/api")).run);
  const auto again = decided(labelled("acme/api"), {.labels = {"fix"}});
  EXPECT_FALSE(again.run);
  EXPECT_EQ(again.ignored.value().reason, IgnoreReason::no_matching_trigger);
}

TEST_F(ForgeRules, ABotStartsNothingThoughARuleMatches) {
  auto event = labelled("acme/api");
  event.actor = Person{.login = "robot", .is_bot = true};
  const auto decision = decided(event);
  EXPECT_FALSE(decision.run);
  EXPECT_EQ(decision.ignored.value().reason, IgnoreReason::bot);
}

TEST_F(ForgeRules, TurningAnAuthorAwayTakesTheRunAndSaysWhy) {
  const auto turned_away = [this](const ForgeEvent& event) {
    auto decision = decided(event);
    refuse_author(decision);
    EXPECT_FALSE(decision.run);
    return decision.ignored.value();
  };
  auto event = labelled("acme/api");
  EXPECT_EQ(turned_away(event).message, "ann may not write to acme/api");
  event.actor.reset();
  EXPECT_EQ(turned_away(event).reason, IgnoreReason::author_unknown);
  EXPECT_EQ(turned_away(commented("hello")).reason, IgnoreReason::no_matching_trigger);
}

}  // namespace
}  // namespace troupe
