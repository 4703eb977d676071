#include "actors/triggers/forge_rules.hpp"

#include <gmock/gmock.h>

#include "actors/triggers/own_events.hpp"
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
  - {on: {type: comment, id: open, phrase: /ask, authors: anyone, bots: [linter]},
     run: {kind: gitlab, flow: answer, publish: comment}}
  - {on: {type: pull_request, id: tagged, action: [labeled]}, run: {kind: gitlab, flow: fix}}
  - {on: {type: ci, id: red, maxRounds: 3}, run: {kind: gitlab, flow: fix}}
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
    return try_rules(event, Sender::writer, forge, config);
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
    const auto sender = presumed_sender(event, known, forge, config);
    return decide({.forge = forge}, event, sender, known, config).stored;
  }

  ForgeName forge{"github"};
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
  EXPECT_THAT(reasons(event),
              ElementsAre("web: acme/api is not among its `repos`", HasSubstr("fix"),
                          "asked: this is an event of the type label"));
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

TEST_F(ForgeRules, APolledEventStartsNothingOnceItIsUndoneOrOverAWeekOld) {
  auto event = labelled("acme/api");
  event.polled = {.standing_labels = {"fix"}};
  event.at = Instant(-std::chrono::days(6));
  EXPECT_TRUE(decided(event).run);
  event.polled = Hindsight{};
  EXPECT_EQ(decided(event).ignored.value().reason, IgnoreReason::undone);
  event.at = Instant(-std::chrono::days(8));
  EXPECT_EQ(decided(event).ignored.value().reason, IgnoreReason::too_old);
}

TEST_F(ForgeRules, ABotStartsNothingThoughARuleMatches) {
  auto event = labelled("acme/api");
  event.actor = Person{.login = "robot", .is_bot = true};
  const auto decision = decided(event);
  EXPECT_FALSE(decision.run);
  EXPECT_EQ(decision.ignored.value().reason, IgnoreReason::bot);
}

TEST_F(ForgeRules, AStrangerFiresOnlyAnOpenRuleAndPicksNoFlow) {
  EXPECT_FALSE(try_rules(commented("@troupe"), Sender::stranger, forge, config).match);
  forge = {"gitlab"};
  const auto event = commented("/ask deploy");
  const auto spec = try_rules(event, Sender::stranger, forge, config).match.value().spec;
  EXPECT_EQ(spec.flow, "answer");
  EXPECT_TRUE(spec.about.value().for_stranger);
  EXPECT_EQ(tried(event).match.value().spec.flow, "deploy");
}

TEST_F(ForgeRules, ANamedBotTakesARoundAndAPersonResetsThem) {
  forge = {"gitlab"};
  auto event = commented("/ask");
  EXPECT_TRUE(decided(event).resets_rounds);
  EXPECT_FALSE(decided(event).max_rounds);
  event.actor = Person{.login = "Linter[bot]", .is_bot = true};
  EXPECT_FALSE(decided(event).resets_rounds || decided(event).is_request);
  EXPECT_EQ(decided(event).max_rounds, 2);
}

TEST_F(ForgeRules, FailedCiCountsOnlyOnAPullRequestThatTroupeKnowsAsItsOwn) {
  forge = {"gitlab"};
  const ForgeEvent event{.type = EventType::ci,
                         .subject = {{"acme/api"}, SubjectKind::pull_request, 7},
                         .body = "<!-- troupe:copied -->",
                         .head = PullHead{.commit = "c"}};
  EXPECT_FALSE(decided(event).run);
  EXPECT_EQ(decided(event, {.is_own_pull = true}).max_rounds, 3);
}

TEST_F(ForgeRules, TakingALabelOffIsNoLabelling) {
  forge = {"gitlab"};
  auto event = labelled("acme/api");
  event.type = EventType::pull_request;
  event.action = "labeled";
  event.change = SubjectChange::relabelled;
  EXPECT_TRUE(decided(event).run);
  EXPECT_FALSE(decided(event, {.labels = {"fix", "other"}}).run);
}

TEST_F(ForgeRules, TheRemarksOfOneReviewAreOneEvent) {
  auto remark = commented("@troupe");
  remark.review = Review{.id = "9"};
  auto review = remark;
  review.type = EventType::pull_request;
  review.identity = "another";
  EXPECT_EQ(event_identity(remark, forge), event_identity(review, forge));
  review.review = Review{.id = "10"};
  EXPECT_NE(event_identity(remark, forge), event_identity(review, forge));
}

TEST_F(ForgeRules, ALabelOfTroupesFiresNothingButOneOfAPersonBesideItDoes) {
  auto event = labelled("acme/api", "Fix");
  EXPECT_EQ(decided(event, {.own_labels = {{"fix", true}}}).ignored.value().reason,
            IgnoreReason::self);
  event.labels.emplace_back("bug");
  EXPECT_TRUE(decided(event, {.own_labels = {{"bug", true}}}).run);
}

TEST_F(ForgeRules, AReviewIsTroupesIfAllOfItsWordsAreMarked) {
  const Comment own{.body = "<!-- troupe:action:r1:1 -->"};
  EXPECT_TRUE(why_own({.review = Review{.remarks = {own}}}, {}, false));
  EXPECT_FALSE(why_own({.review = Review{.remarks = {own, {.body = "Why?"}}}}, {}, false));
  EXPECT_FALSE(why_own({.review = Review{}}, {}, false));
}

TEST_F(ForgeRules, OnlyAWholeCommentAsksToStop) {
  for (const auto* body : {"@troupe stop", " @Troupe, STOP!\r\n", "@troupe\u00a0stop."}) {
    EXPECT_TRUE(is_stop_request(commented(body), forge, config)) << body;
  }
  for (const auto* body : {"@troupe stop the leak", "@troupestop", "> @troupe stop", "/ask stop"}) {
    EXPECT_FALSE(is_stop_request(commented(body), forge, config)) << body;
  }
  EXPECT_TRUE(is_stop_request(commented("/ask stop"), {"gitlab"}, config));
}

}  // namespace
}  // namespace troupe
