#include "drivers/forges/gitlab/gitlab.hpp"

#include <gmock/gmock.h>

#include "tests/integration/forges/payloads.hpp"

namespace troupe::forges::gitlab {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

Json labels(const std::vector<std::string>& titles) {
  auto list = Json::array();
  for (const auto& title : titles) {
    list.push_back({{"title", title}});
  }
  return list;
}

Json issue(const Edits& edits = {}) {
  return with(Json::parse(R"({
    "object_kind": "issue", "user": {"id": 3, "username": "owner"},
    "project": {"id": 7, "path_with_namespace": "acme/tools/widgets"},
    "object_attributes": {"iid": 12, "title": "Slow", "description": null, "action": "open",
                          "updated_at": "2026-01-01 10:00:00 UTC"},
    "labels": [{"title": "bug"}]})"),
              edits);
}

Json merge_request(const Edits& edits = {}) {
  return with(issue({{"/object_kind", "merge_request"},
                     {"/object_attributes/source_branch", "fix"},
                     {"/object_attributes/target_branch", "main"},
                     {"/object_attributes/source_project_id", 7},
                     {"/object_attributes/target_project_id", 7},
                     {"/object_attributes/last_commit/id", "c1"}}),
              edits);
}

Json note(const Edits& edits = {}) {
  const Json text{
      {"id", 55}, {"note", "@troupe"}, {"noteable_type", "Issue"}, {"action", "create"}};
  return with(issue({{"/object_kind", "note"},
                     {"/issue", issue()["object_attributes"]},
                     {"/object_attributes", text}}),
              edits);
}

ForgeEvent event_of(const Json& payload) { return driver.read("", payload.dump()).value(); }

std::string_view outcome_of(const Json& payload) {
  const auto event = driver.read("", payload.dump());
  return event ? "read" : name_of(event.error().reason);
}

unsigned status_for(const Headers& headers, const std::string& body, const std::string& secret,
                    Instant now = {}) {
  const auto envelope = driver.open(headers, body, secret, now);
  return envelope ? 202 : envelope.error().status;
}

TEST(GitLab, ChecksTheTokenBeforeAllElse) {
  EXPECT_EQ(status_for({}, "{}", "s"), 401);
  EXPECT_EQ(status_for({{"webhook-id", "d"}}, "{}", ""), 401);
  EXPECT_EQ(status_for({{"x-gitlab-token", "s2"}, {"webhook-id", "d"}}, "{}", "s"), 401);
  EXPECT_EQ(status_for({{"x-gitlab-token", "s"}}, "{}", "s"), 400);
  EXPECT_EQ(status_for({{"x-gitlab-token", "s"}, {"webhook-id", "d"}}, "not JSON", "s"), 202);
}

// The signature is from `openssl dgst -sha256 -hmac key -binary | base64`.
TEST(GitLab, TakesASignatureForFiveMinutes) {
  const std::string secret = "whsec_a2V5";
  const Instant sent{1'700'000'000s};
  Headers headers{{"webhook-id", "d1"},
                  {"webhook-timestamp", "1700000000"},
                  {"webhook-signature", "v1,b2xk v1,RQgESqs9IW4P4+a7EMExtXumM3E+hwEBKsGuUJpW/JI="}};
  EXPECT_EQ(status_for(headers, "{}", secret, sent + 5min), 202);
  EXPECT_EQ(status_for(headers, "{}", secret, sent + 301s), 401);
  EXPECT_EQ(status_for(headers, "{}", secret, sent - 301s), 401);
  EXPECT_EQ(status_for(headers, "{ }", secret, sent), 401);
  EXPECT_EQ(status_for(headers, "{}", "whsec_b3RoZXI=", sent), 401);
  headers["webhook-id"] = "d2";
  EXPECT_EQ(status_for(headers, "{}", secret, sent), 401);
}

TEST(GitLab, TakesTheBestIdThatThereIs) {
  Headers headers{{"x-gitlab-token", "s"}};
  for (const auto* name : {"x-gitlab-event-uuid", "idempotency-key", "webhook-id"}) {
    headers[name] = name;
    const auto envelope = driver.open(headers, issue().dump(), "s", {}).value();
    EXPECT_EQ(envelope.id, name);
    EXPECT_EQ(envelope.event, "issue");
  }
}

TEST(GitLab, ReadsAnIssuesLabels) {
  const auto opened = event_of(issue());
  EXPECT_EQ(opened.subject, (Subject{{"acme/tools/widgets", "7"}, SubjectKind::issue, 12}));
  EXPECT_THAT(opened.labels_before, Optional(IsEmpty()));

  const auto change = issue({{"/object_attributes/action", "update"},
                             {"/changes/labels/previous", labels({"a"})},
                             {"/changes/labels/current", labels({"a", "b"})}});
  EXPECT_THAT(event_of(change).labels, ElementsAre("a", "b"));
  EXPECT_THAT(event_of(change).labels_before, Optional(ElementsAre("a")));
  EXPECT_NE(event_of(change).identity,
            event_of(with(change, {{"/object_attributes/updated_at", "later"}})).identity);
  EXPECT_EQ(outcome_of(issue({{"/object_attributes/action", "update"}})), "unhandled-event");
  EXPECT_EQ(outcome_of(issue({{"/object_kind", "work_item"}})), "read");
  EXPECT_EQ(outcome_of(issue({{"/object_kind", "work_item"}, {"/project", nullptr}})),
            "unhandled-event");
}

TEST(GitLab, ReadsEachFormOfATimeAndNeverRoundsItDown) {
  const auto time_of = [](const char* text) {
    return event_of(issue({{"/object_attributes/updated_at", text}})).at;
  };
  const auto end_of_second = parse_time("2026-01-01T10:00:00.999Z").value();
  for (const auto* text :
       {"2026-01-01 10:00:00 UTC", "2026-01-01 11:00:00 +0100", "2026-01-01T10:00:00Z"}) {
    EXPECT_EQ(time_of(text), end_of_second) << text;
  }
  EXPECT_EQ(time_of("2026-01-01T10:00:00.250Z"), end_of_second - 749ms);
  EXPECT_EQ(time_of("some other time"), std::nullopt);
}

TEST(GitLab, TellsAPushFromOtherUpdates) {
  const auto update = merge_request({{"/object_attributes/action", "update"}});
  EXPECT_EQ(outcome_of(update), "unhandled-event");
  EXPECT_EQ(event_of(with(update, {{"/object_attributes/oldrev", "c0"}})).change,
            SubjectChange::pushed);
  EXPECT_EQ(event_of(with(update, {{"/changes/labels/current", labels({"a"})}})).change,
            SubjectChange::relabelled);
  EXPECT_EQ(outcome_of(merge_request({{"/object_attributes/action", "unapproved"}})),
            "unhandled-event");
}

TEST(GitLab, ReadsWhatHappensToAnIssue) {
  EXPECT_EQ(event_of(issue()).type, EventType::label);
  EXPECT_EQ(event_of(issue()).change, SubjectChange::opened);
  EXPECT_EQ(event_of(issue({{"/labels", labels({})}})).type, EventType::issue);

  const auto closed = event_of(
      issue({{"/object_attributes/action", "close"}, {"/object_attributes/state", "closed"}}));
  EXPECT_EQ(closed.change, SubjectChange::closed);
  EXPECT_TRUE(closed.is_closed);

  const auto update = issue({{"/object_attributes/action", "update"},
                             {"/changes/assignees/previous/0/username", "ann"},
                             {"/changes/assignees/current/0/username", "ann"}});
  EXPECT_EQ(outcome_of(update), "unhandled-event");
  const auto assigned = event_of(with(update, {{"/changes/assignees/current/1/username", "bob"}}));
  EXPECT_EQ(assigned.change, SubjectChange::assigned);
  EXPECT_THAT(assigned.assignees, ElementsAre("bob"));
}

TEST(GitLab, ReadsWhatHappensToAMergeRequest) {
  using enum SubjectChange;
  for (const auto& [action, change] :
       {std::pair("open", opened), std::pair("reopen", reopened), std::pair("close", closed),
        std::pair("merge", closed), std::pair("approved", reviewed),
        std::pair("approval", reviewed)}) {
    const auto event = event_of(merge_request({{"/object_attributes/action", action}}));
    EXPECT_EQ(event.change, change) << action;
    EXPECT_EQ(event.action, action);
  }
  EXPECT_TRUE(event_of(merge_request({{"/object_attributes/draft", true}})).is_draft);
  EXPECT_TRUE(event_of(merge_request({{"/object_attributes/state", "merged"}})).is_closed);
  EXPECT_FALSE(event_of(merge_request({{"/object_attributes/state", "locked"}})).is_closed);

  const auto with_draft = [](bool before) {
    return merge_request({{"/object_attributes/action", "update"},
                          {"/changes/draft/previous", before},
                          {"/changes/draft/current", !before}});
  };
  EXPECT_EQ(event_of(with_draft(true)).change, made_ready);
  EXPECT_EQ(event_of(with_draft(true)).action, "ready_for_review");
  EXPECT_EQ(outcome_of(with_draft(false)), "unhandled-event");
}

TEST(GitLab, ReadsARequestForChangesInBothOfItsForms) {
  const auto before = Json::parse(R"([{"id": 3, "state": "review_started"}])");
  const auto after = Json::parse(R"([{"id": 3, "state": "requested_changes"}])");
  for (const auto& change :
       {Json::array({before, after}), Json{{"previous", before}, {"current", after}}}) {
    const auto update =
        merge_request({{"/object_attributes/action", "update"}, {"/changes/reviewers", change}});
    EXPECT_EQ(event_of(update).review.value().state, "changes_requested");
    EXPECT_EQ(outcome_of(with(update, {{"/user/id", 4}})), "unhandled-event");
  }
}

TEST(GitLab, ReadsAPushAndAPipelineThatHasEnded) {
  EXPECT_EQ(event_of(issue({{"/object_kind", "push"}})).type, EventType::conflict);
  const auto pipeline = [](const char* status) {
    return issue({{"/object_kind", "pipeline"},
                  {"/object_attributes", {{"sha", "c1"}, {"status", status}}}});
  };
  EXPECT_EQ(outcome_of(pipeline("running")), "unhandled-event");
  for (const auto* status : {"failed", "success", "canceled", "manual"}) {
    const auto event = event_of(pipeline(status));
    EXPECT_EQ(event.type, EventType::ci);
    EXPECT_EQ(event.head.value().commit, "c1");
    EXPECT_FALSE(event.has_subject());
  }
}

TEST(GitLab, KnowsAFork) {
  const auto head = event_of(merge_request()).head.value();
  EXPECT_FALSE(head.from_fork);
  EXPECT_EQ(head.commit, "c1");
  EXPECT_EQ(head.fetch_ref, "refs/merge-requests/12/head");
  for (const auto& source : {Json(8), Json()}) {
    const auto event = event_of(merge_request({{"/object_attributes/source_project_id", source}}));
    EXPECT_TRUE(event.head.value().from_fork);
  }
}

TEST(GitLab, ReadsOnlyPeoplesNewAndOpenNotes) {
  EXPECT_EQ(event_of(note()).comment.value().body, "@troupe");
  for (const auto& change : Edits{{"/object_attributes/action", "update"},
                                  {"/object_attributes/system", true},
                                  {"/object_attributes/internal", true},
                                  {"/object_attributes/noteable_type", "Commit"},
                                  {"/issue/confidential", true},
                                  {"/event_type", "confidential_note"}}) {
    EXPECT_EQ(outcome_of(note({change})), "unhandled-event") << change.first;
  }
  EXPECT_EQ(outcome_of(issue({{"/object_attributes/confidential", true}})), "unhandled-event");
}

TEST(GitLab, KnowsBotsByTheirGivenNames) {
  const auto is_bot = [](const char* name) {
    return event_of(issue({{"/user/username", name}})).actor.value().is_bot;
  };
  EXPECT_TRUE(is_bot("project_7_bot_4f1c"));
  EXPECT_TRUE(is_bot("group_2_bot"));
  EXPECT_TRUE(is_bot("service_account_group_2_9a"));
  EXPECT_FALSE(is_bot("project_manager_bot"));
}

TEST(GitLab, NamesWhatIsWrongWithAPayload) {
  EXPECT_EQ(driver.read("", issue({{"/object_attributes/iid", "x"}}).dump()).error().message,
            "object_attributes.iid must be a whole number");
  EXPECT_EQ(outcome_of(Json::array()), "invalid-payload");
  EXPECT_EQ(outcome_of({{"object_kind", "tag_push"}}), "unhandled-event");
  EXPECT_FALSE(event_of(issue({{"/user", nullptr}})).actor);
}

}  // namespace
}  // namespace troupe::forges::gitlab
