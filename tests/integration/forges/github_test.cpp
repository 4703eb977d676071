#include <gmock/gmock.h>

#include "drivers/forges/github/events.hpp"
#include "drivers/forges/proof.hpp"
#include "tests/integration/forges/github_payloads.hpp"

namespace troupe::forges::github {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

ForgeEvent event_of(std::string_view name, const Json& payload) {
  return read(name, payload.dump()).value();
}

IgnoreReason reason_for(std::string_view name, const Json& payload) {
  const auto event = read(name, payload.dump());
  return event ? IgnoreReason::internal_error : event.error().reason;
}

Json with(Json payload, const std::string& pointer, const Json& value) {
  payload[Json::json_pointer(pointer)] = value;
  return payload;
}

unsigned status_for(const Headers& headers, const std::string& body, const std::string& secret) {
  const auto envelope = open(headers, body, secret, {});
  return envelope ? 202 : envelope.error().status;
}

// This is the example in GitHub's "Validating webhook deliveries".
TEST(GitHub, ChecksTheSignatureBeforeAllElse) {
  const std::string secret = "It's a Secret to Everybody";
  Headers headers{{"x-hub-signature-256",
                   "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"}};
  EXPECT_EQ(status_for({}, "Hello, World!", secret), 401);
  EXPECT_EQ(status_for(headers, "Hello, World!", "another"), 401);
  EXPECT_EQ(status_for(headers, "Hello, World!", secret), 400);
  headers.insert({{"x-github-event", "ping"}, {"x-github-delivery", "d1"}});
  EXPECT_EQ(status_for(headers, "Hello, World!", secret), 202);
  EXPECT_EQ(status_for(headers, "Hello, World?", secret), 401);
}

TEST(GitHub, DecodesAFormAfterItsSignature) {
  const std::string body = "payload=%7B%22a%22%3A+%22%C3%A9%2B%22%7D%2";
  const Headers headers{{"x-hub-signature-256", "sha256=" + to_hex(hmac_sha256("s", body))},
                        {"x-github-event", "ping"},
                        {"x-github-delivery", "d1"},
                        {"content-type", "application/x-www-form-urlencoded"}};
  EXPECT_EQ(open(headers, body, "s", {}).value().payload, R"({"a": "é+"}%2)");
}

TEST(GitHub, TellsWhichLabelChanged) {
  const auto added =
      event_of("issues", with(issue_payload("labeled", {"a", "b"}), "/label/name", "b"));
  EXPECT_THAT(added.labels, ElementsAre("a", "b"));
  EXPECT_THAT(added.labels_before, Optional(ElementsAre("a")));
  const auto taken =
      event_of("issues", with(issue_payload("unlabeled", {"a"}), "/label/name", "b"));
  EXPECT_THAT(taken.labels_before, Optional(ElementsAre("a", "b")));
}

TEST(GitHub, AnIssueOpenedWithALabelIsOneEvent) {
  const auto labelled_at = [](const std::string& time) {
    return event_of("issues", with(issue_payload("labeled", {"a"}, time), "/label/name", "a"));
  };
  const auto opened = event_of("issues", issue_payload("opened", {"a"}, "2024-05-01T10:00:00Z"));
  EXPECT_THAT(opened.labels_before, Optional(IsEmpty()));
  EXPECT_EQ(opened.type, EventType::label);
  EXPECT_EQ(opened.change, SubjectChange::opened);
  EXPECT_EQ(labelled_at("2024-05-01T10:00:01Z").change, SubjectChange::other);
  EXPECT_EQ(opened.action, labelled_at("2024-05-01T10:00:01Z").action);
  EXPECT_EQ(opened.identity, labelled_at("2024-05-01T10:00:30Z").identity);
  EXPECT_NE(opened.identity, labelled_at("2024-05-01T10:00:31Z").identity);
}

TEST(GitHub, TheActorIsTheSenderAndNeverAGuess) {
  const auto payload = with(issue_payload("labeled", {"a"}), "/label/name", "a");
  EXPECT_EQ(event_of("issues", with(payload, "/sender/login", "other")).actor->login, "other");
  EXPECT_TRUE(event_of("issues", with(payload, "/sender/type", "Bot")).actor->is_bot);
  EXPECT_FALSE(event_of("issues", with(payload, "/sender/login", "ghost")).actor);
  EXPECT_FALSE(event_of("issues", with(payload, "/sender", nullptr)).actor);
}

TEST(GitHub, ReadsOnlyNewComments) {
  const Json comment{{"id", 5}, {"body", "@troupe"}};
  const auto payload = with(issue_payload("created"), "/comment", comment);
  EXPECT_EQ(event_of("issue_comment", payload).comment->body, "@troupe");
  EXPECT_EQ(reason_for("issue_comment", with(payload, "/action", "edited")),
            IgnoreReason::unhandled_event);
  const auto on_pull = event_of("issue_comment", with(payload, "/issue/pull_request/url", "x"));
  EXPECT_EQ(on_pull.subject.kind, SubjectKind::pull_request);
  const auto on_line =
      event_of("pull_request_review_comment", with(pull_payload("created"), "/comment", comment));
  EXPECT_EQ(on_line.type, EventType::comment);
  EXPECT_NE(on_line.identity, on_pull.identity);
}

TEST(GitHub, ReadsPullRequestsAndReviews) {
  const auto payload = pull_payload("synchronize");
  const auto pushed = event_of("pull_request", payload);
  EXPECT_EQ(pushed.change, SubjectChange::pushed);
  EXPECT_EQ(pushed.head->fetch_ref, "refs/pull/7/head");
  EXPECT_FALSE(pushed.head->from_fork);
  for (const auto& source : {Json{{"full_name", "other/garden"}}, Json()}) {
    const auto forked = with(payload, "/pull_request/head/repo", source);
    EXPECT_TRUE(event_of("pull_request", forked).head->from_fork);
  }
  const Json review{{"id", 3}, {"state", "CHANGES_REQUESTED"}};
  const auto reviewed =
      event_of("pull_request_review", with(pull_payload("submitted"), "/review", review));
  EXPECT_EQ(reviewed.action, "review_submitted");
  EXPECT_EQ(reviewed.review->state, "changes_requested");
}

TEST(GitHub, ReadsWhatHappensToAnIssue) {
  for (const std::string action : {"opened", "assigned", "closed"}) {
    const auto event = event_of("issues", issue_payload(action));
    EXPECT_EQ(event.type, EventType::issue);
    EXPECT_EQ(name_of(event.change), action);
  }
  EXPECT_TRUE(
      event_of("issues", with(issue_payload("closed"), "/issue/state", "closed")).is_closed);
  const auto both = with(issue_payload("assigned"), "/issue/assignees",
                         Json::parse(R"([{"login": "old"}, {"login": "new"}])"));
  EXPECT_THAT(event_of("issues", with(both, "/assignee/login", "new")).assignees,
              ElementsAre("new"));
}

TEST(GitHub, ReadsWhatHappensToAPullRequest) {
  using enum SubjectChange;
  for (const auto& [action, change] :
       {std::pair("reopened", reopened), std::pair("ready_for_review", made_ready),
        std::pair("closed", closed), std::pair("unlabeled", relabelled)}) {
    EXPECT_EQ(event_of("pull_request", pull_payload(action)).change, change) << action;
  }
  EXPECT_TRUE(
      event_of("pull_request", with(pull_payload("opened"), "/pull_request/draft", true)).is_draft);
}

TEST(GitHub, AReviewAndItsRemarksAreOneEvent) {
  const auto whole = event_of("pull_request_review", with(pull_payload("submitted"), "/review",
                                                          {{"id", 3}, {"state", "approved"}}));
  const auto part = event_of(
      "pull_request_review_comment",
      with(pull_payload("created"), "/comment", {{"id", 5}, {"pull_request_review_id", 3}}));
  for (const auto& event : {whole, part}) {
    EXPECT_EQ(event.type, EventType::pull_request);
    EXPECT_EQ(event.change, SubjectChange::reviewed);
    EXPECT_EQ(event.review.value().id, "3");
    EXPECT_EQ(event.review.value().author.login, "owner");
  }
  EXPECT_EQ(part.comment.value().id, "review-5");
}

TEST(GitHub, ACheckThatHasEndedNamesItsCommit) {
  const std::string commit(40, 'c');
  for (const std::string name : {"workflow_run", "workflow_job", "check_run", "check_suite"}) {
    const auto payload = with(issue_payload("completed"), "/" + name + "/head_sha", commit);
    const auto event = event_of(name, payload);
    EXPECT_EQ(event.type, EventType::ci);
    EXPECT_EQ(event.head.value().commit, commit);
    EXPECT_EQ(reason_for(name, with(payload, "/action", "requested")),
              IgnoreReason::unhandled_event);
  }
  const auto status = with(issue_payload(""), "/sha", commit);
  EXPECT_EQ(event_of("status", with(status, "/state", "error")).head.value().commit, commit);
  EXPECT_EQ(reason_for("status", with(status, "/state", "pending")), IgnoreReason::unhandled_event);
}

TEST(GitHub, OnlyABranchThatMovesCanCauseAConflict) {
  const auto push = with(issue_payload(""), "/ref", "refs/heads/main");
  EXPECT_EQ(event_of("push", push).type, EventType::conflict);
  EXPECT_EQ(reason_for("push", with(push, "/deleted", true)), IgnoreReason::unhandled_event);
  EXPECT_EQ(reason_for("push", with(push, "/ref", "refs/tags/v1")), IgnoreReason::unhandled_event);
}

TEST(GitHub, RefusesWhatCouldMisleadGit) {
  const std::vector<std::pair<std::string, Json>> faults{{"/repository/full_name", "owner/.."},
                                                         {"/repository/full_name", "a/b/c"},
                                                         {"/repository/full_name", "a/b?c"},
                                                         {"/pull_request/number", -1},
                                                         {"/pull_request/head/sha", "--all"}};
  for (const auto& [pointer, value] : faults) {
    EXPECT_EQ(reason_for("pull_request", with(pull_payload("opened"), pointer, value)),
              IgnoreReason::invalid_payload)
        << value;
  }
}

TEST(GitHub, AnyFieldOfAnotherTypeIsAnInvalidPayload) {
  const auto payload = pull_payload("opened");
  for (const auto* pointer : {"", "/action", "/sender", "/sender/id", "/repository",
                              "/pull_request", "/pull_request/title", "/pull_request/body",
                              "/pull_request/labels", "/pull_request/head"}) {
    EXPECT_EQ(reason_for("pull_request", with(payload, pointer, 1.5)),
              IgnoreReason::invalid_payload)
        << pointer;
  }
  EXPECT_EQ(reason_for("push", 1.5), IgnoreReason::invalid_payload);
  EXPECT_EQ(reason_for("star", 1.5), IgnoreReason::unhandled_event);
}

TEST(GitHub, FindsGitBesideTheApi) {
  EXPECT_EQ(git_root("https://api.github.com"), "https://github.com");
  EXPECT_EQ(git_root("https://api.acme.ghe.com"), "https://acme.ghe.com");
  EXPECT_EQ(git_root("https://git.example.org/api/v3"), "https://git.example.org");
  EXPECT_EQ(git_root("http://127.0.0.1:81/hub"), "http://127.0.0.1:81/hub");
}

}  // namespace
}  // namespace troupe::forges::github
