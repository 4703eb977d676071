#include "drivers/forges/azure/azure.hpp"

#include <gmock/gmock.h>

#include "drivers/forges/azure/organisation.hpp"
#include "drivers/forges/proof.hpp"
#include "tests/integration/forges/payloads.hpp"

namespace troupe::forges::azure {
namespace {

using testing::ElementsAre;
using testing::Optional;

Json payload_of(const std::string& type, const Json& resource) {
  return with({{"id", "d1"}, {"eventType", type}, {"resource", resource}},
              {{"/resourceContainers/collection/baseUrl", "https://dev.azure.com/acme/"},
               {"/resourceContainers/project/id", "p1"}});
}

Json work_item() {
  return Json::parse(R"({"id": 12, "rev": 3, "fields": {
    "System.TeamProject": "Web Shop", "System.Title": "Slow", "System.Tags": "bug; help wanted",
    "System.CreatedBy": "First <first@example.org>", "System.History": "<div>@troupe</div>",
    "System.ChangedBy": "Owner <owner@example.org> <last@example.org>"}})");
}

Json pull() {
  return Json::parse(R"({"pullRequestId": 4, "title": "Fix", "status": "active",
    "repository": {"name": "widgets", "project": {"id": "p1", "name": "Web Shop"}},
    "createdBy": {"id": "u1", "uniqueName": "owner@example.org"},
    "sourceRefName": "refs/heads/fix", "targetRefName": "refs/heads/main",
    "lastMergeSourceCommit": {"commitId": "c1"}})");
}

ForgeEvent event_of(const Json& payload) { return driver.read("", payload.dump()).value(); }

std::string_view outcome_of(const Json& payload) {
  const auto event = driver.read("", payload.dump());
  return event ? "read" : name_of(event.error().reason);
}

bool admits(const std::string& authorization, const std::string& secret) {
  return driver.open({{"authorization", authorization}}, "{}", secret, {}).has_value();
}

TEST(Azure, TakesThePairOrThePasswordAlone) {
  EXPECT_TRUE(admits(basic_authorization("hooks", "pw"), "hooks:pw"));
  EXPECT_TRUE(admits(basic_authorization("anyone", "pw"), "pw"));
  EXPECT_TRUE(admits("basic " + to_base64(":p:w"), "p:w"));
  EXPECT_FALSE(admits(basic_authorization("other", "pw"), "hooks:pw"));
  EXPECT_FALSE(admits(basic_authorization("pw", "other"), "pw"));
  EXPECT_FALSE(admits(basic_authorization("hooks", ""), ""));
  for (const auto* header : {"", "Basic", "Basic ", "Basic !", "Bearer pw"}) {
    EXPECT_FALSE(admits(header, "pw")) << header;
  }
}

TEST(Azure, NamesADeliveryThatHasNoIdAfterItsBytes) {
  const auto open = [](const std::string& body) {
    return driver.open({{"authorization", basic_authorization("", "s")}}, body, "s", {}).value();
  };
  EXPECT_EQ(open(R"({"id": "d1", "eventType": "git.push"})").id, "d1");
  EXPECT_EQ(open(R"({"id": "d1", "eventType": "git.push"})").event, "git.push");
  EXPECT_NE(open(R"({"id": "0000-0000", "a": 1})").id, open(R"({"id": "0000-0000", "a": 2})").id);
  EXPECT_EQ(open("not JSON").id, open("not JSON").id);
}

TEST(Azure, APayloadCanNameAnOrganisationButNoHost) {
  EXPECT_EQ(organisation_in("https://dev.azure.com/Acme/_apis/x"), "acme");
  EXPECT_EQ(organisation_in("https://acme.visualstudio.com/"), "acme");
  for (const auto* url :
       {"", "https://example.org/acme/", "https://dev.azure.com/../",
        "https://dev.azure.com.example.org/acme", "https://a@b.visualstudio.com"}) {
    EXPECT_EQ(organisation_in(url), "") << url;
  }
  const auto roots = [](const std::string& url, const std::string& named) {
    const auto both = roots_of(url, named);
    return both ? both->main + " " + both->graph : "none";
  };
  const auto* cloud = "https://dev.azure.com/acme https://vssps.dev.azure.com/acme";
  EXPECT_EQ(roots("https://dev.azure.com", "acme"), cloud);
  EXPECT_EQ(roots("https://dev.azure.com/acme", "other"), cloud);
  EXPECT_EQ(roots("https://dev.azure.com", ""), "none");
  EXPECT_EQ(roots("https://example.org/a", "acme"), "https://example.org/a https://example.org/a");
}

TEST(Azure, ReadsTagsAndWhoChangedThem) {
  const auto update = payload_of(
      "workitem.updated", {{"id", 3}, {"revision", work_item()}, {"fields", Json::object()}});
  EXPECT_EQ(outcome_of(update), "unhandled-event");

  const auto event =
      event_of(with(update, {{"/resource/revisedBy/id", "u2"},
                             {"/resource/fields/System.Tags/oldValue", "bug"},
                             {"/resource/fields/System.Tags/newValue", "bug; a b"}}));
  EXPECT_EQ(event.subject, (Subject{{"Web Shop", "acme/p1"}, SubjectKind::issue, 12, true}));
  EXPECT_THAT(event.labels, ElementsAre("bug", "a b"));
  EXPECT_THAT(event.labels_before, Optional(ElementsAre("bug")));
  EXPECT_EQ(event.actor.value().id, "u2");
}

TEST(Azure, TakesNoIdFromAName) {
  const auto actor = event_of(payload_of("workitem.created", work_item())).actor.value();
  EXPECT_EQ(actor.id, "");
  EXPECT_EQ(actor.login, "last@example.org");
}

TEST(Azure, ABugsStepsAreItsBody) {
  const auto bug = with(work_item(), {{"/fields/Microsoft.VSTS.TCM.ReproSteps", "<p>Click</p>"}});
  EXPECT_EQ(event_of(payload_of("workitem.created", bug)).body, "## Repro steps\n\n<p>Click</p>");
}

TEST(Azure, ReadsOnlyAWorkItemsNewComments) {
  const auto payload = with(payload_of("workitem.commented", work_item()),
                            {{"/resource/commentVersionRef", {{"commentId", 9}, {"version", 1}}}});
  EXPECT_EQ(event_of(payload).comment.value().id, "9");
  EXPECT_EQ(event_of(payload).comment.value().body, "@troupe");
  EXPECT_EQ(outcome_of(with(payload, {{"/resource/commentVersionRef/version", 2}})),
            "unhandled-event");
}

TEST(Azure, ReadsOnlyAPullRequestsNewComments) {
  const auto comment = Json::parse(R"({"id": 2, "content": "@troupe", "commentType": "text",
    "author": {"id": "u2", "descriptor": "svc.build"},
    "publishedDate": "t1", "lastContentUpdatedDate": "t1",
    "_links": {"threads": {"href": "https://example.org/pullRequests/4/threads/31"}}})");
  const auto payload = payload_of("ms.vss-code.git-pullrequest-comment-event",
                                  {{"comment", comment}, {"pullRequest", pull()}});
  EXPECT_EQ(event_of(payload).comment.value().id, "31.2");
  EXPECT_TRUE(event_of(payload).actor.value().is_bot);
  for (const auto& change : Edits{{"/resource/comment/lastContentUpdatedDate", "t2"},
                                  {"/resource/comment/isDeleted", true},
                                  {"/resource/comment/commentType", "system"}}) {
    EXPECT_EQ(outcome_of(with(payload, {change})), "unhandled-event") << change.first;
  }
}

TEST(Azure, AnUpdateIsNotTakenForItsAuthors) {
  EXPECT_EQ(event_of(payload_of("git.pullrequest.created", pull())).actor.value().id, "u1");
  const auto update = payload_of("git.pullrequest.updated", pull());
  EXPECT_FALSE(event_of(update).actor);
  EXPECT_EQ(event_of(update).change, SubjectChange::other);
}

TEST(Azure, AnUpdateOfAnEndedPullRequestIsAClosing) {
  for (const auto* status : {"completed", "abandoned"}) {
    const auto event = event_of(payload_of(
        "git.pullrequest.updated", with(pull(), {{"/status", status}, {"/isDraft", true}})));
    EXPECT_EQ(event.change, SubjectChange::closed);
    EXPECT_EQ(event.action, "closed");
    EXPECT_TRUE(event.is_closed && event.is_draft);
  }
}

TEST(Azure, ANewWorkItemIsALabelEventOnlyWithTags) {
  const auto tagged = event_of(payload_of("workitem.created", work_item()));
  EXPECT_EQ(std::pair(tagged.type, tagged.change),
            std::pair(EventType::label, SubjectChange::opened));
  const auto plain =
      event_of(payload_of("workitem.created", with(work_item(), {{"/fields/System.Tags", ""}})));
  EXPECT_EQ(std::pair(plain.type, plain.change),
            std::pair(EventType::issue, SubjectChange::opened));
}

TEST(Azure, ReadsANewAssigneeInEitherForm) {
  const auto update = payload_of("workitem.updated", {{"revision", work_item()}});
  for (const auto& person :
       {Json("Ann <ann@example.org>"), Json{{"id", "u3"}, {"uniqueName", "ann@example.org"}}}) {
    const auto event =
        event_of(with(update, {{"/resource/fields/System.AssignedTo/newValue", person}}));
    EXPECT_EQ(event.change, SubjectChange::assigned);
    EXPECT_THAT(event.assignees, ElementsAre("ann@example.org"));
  }
  EXPECT_EQ(outcome_of(with(update, {{"/resource/fields/System.AssignedTo/oldValue", "Ann"}})),
            "unhandled-event");
}

TEST(Azure, APullRequestsBuildIsAboutItsBranchsCommit) {
  const auto build = payload_of("build.complete", Json::parse(R"({"sourceVersion": "merge",
    "sourceBranch": "refs/pull/4/merge", "project": {"id": "p1", "name": "Web Shop"},
    "repository": {"type": "TfsGit", "name": "widgets"}})"));
  const auto commit_with = [&](const Edits& edits) {
    return event_of(with(build, edits)).head.value().commit;
  };
  EXPECT_EQ(commit_with({{"/resource/sourceBranch", "refs/heads/main"}}), "merge");
  EXPECT_EQ(commit_with({{"/resource/triggerInfo/pr.sourceSha", "c1"}}), "c1");
  const Edits named{{"/resource/parameters", R"({"system.pullRequest.sourceCommitId": "c2"})"}};
  EXPECT_EQ(commit_with(named), "c2");
  EXPECT_EQ(outcome_of(build), "unhandled-event");
  EXPECT_EQ(outcome_of(with(with(build, named), {{"/resource/repository/type", "GitHub"}})),
            "unhandled-event");
}

TEST(Azure, KnowsAFork) {
  const auto head_with = [](const Edits& edits) {
    return event_of(payload_of("git.pullrequest.created", with(pull(), edits))).head.value();
  };
  EXPECT_FALSE(head_with({}).from_fork);
  EXPECT_EQ(head_with({}).fetch_ref, "refs/heads/fix");
  EXPECT_TRUE(head_with({{"/forkSource/name", "refs/heads/fix"}}).from_fork);
  EXPECT_EQ(head_with({{"/forkSource/name", "refs/heads/fix"}}).fetch_ref, "refs/pull/4/merge");
  EXPECT_TRUE(head_with({{"/sourceRefName", "refs/pull/4/source"}}).from_fork);
}

TEST(Azure, NamesWhatIsWrongWithAPayload) {
  const auto payload = payload_of("workitem.created", with(work_item(), {{"/rev", "3"}}));
  EXPECT_EQ(driver.read("", payload.dump()).error().message, "resource.rev must be a whole number");
  EXPECT_EQ(outcome_of(Json::array()), "invalid-payload");
  EXPECT_EQ(outcome_of(payload_of("tfvc.checkin", {})), "unhandled-event");
}

}  // namespace
}  // namespace troupe::forges::azure
