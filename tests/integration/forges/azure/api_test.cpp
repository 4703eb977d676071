#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>

#include "drivers/forges/azure/attachments.hpp"
#include "drivers/forges/azure/remark_anchors.hpp"
#include "tests/integration/forges/canned_forge.hpp"
#include "tests/integration/forges/payloads.hpp"

namespace troupe::forges::azure {
namespace {

using testing::ElementsAre;

class AzureApi : public testing::Test {
 protected:
  AzureApi() {
    forge.answer(repository_path, R"({"id": "r1"})");
    forge.answer(pull_path, R"({"pullRequestId": 4, "status": "active", "title": "Fix",
      "sourceRefName": "refs/heads/fix", "targetRefName": "refs/heads/main",
      "mergeStatus": "succeeded", "lastMergeSourceCommit": {"commitId": "c2"},
      "lastMergeTargetCommit": {"commitId": "m1"}})");
    list(pull_path + "/labels", {});
    list(pull_path + "/threads", {});
    list(pull_path + "/iterations", {iteration(1, "2020-01-01T09:00:00Z", "ann"),
                                     iteration(2, "2020-01-01T10:00:00Z", "bob")});
    list(repository_path + "/pullrequests", {});
    list(repository_path + "/commits/c2/statuses", {});
    list(repository_path + "/refs", {});
    list(builds_path, {});
  }

  void list(const std::string& path, const std::vector<Json>& items) {
    forge.answer(path, Json{{"value", items}}.dump());
  }

  static Json iteration(int id, const std::string& time, const std::string& author) {
    return with({{"id", id}, {"createdDate", time}},
                {{"/author/id", author}, {"/sourceRefCommit/commitId", "c" + std::to_string(id)}});
  }

  static Json thread(int id, const std::string& author, const Edits& edits) {
    return with(with({{"id", id}, {"publishedDate", "2020-01-01T10:00:03Z"}},
                     {{"/comments/0/id", 1}, {"/comments/0/author/id", author}}),
                edits);
  }

  static Json vote(int id, const std::string& author, const std::string& voter, const char* value) {
    return thread(id, author,
                  {{"/properties/CodeReviewThreadType/$value", "VoteUpdate"},
                   {"/properties/CodeReviewVotedByTfId/$value", voter},
                   {"/properties/CodeReviewVoteResult/$value", value}});
  }

  static Json build(int id, int pipeline, const std::string& result) {
    return {{"id", id},
            {"definition", {{"id", pipeline}, {"name", "p" + std::to_string(pipeline)}}},
            {"sourceVersion", "c2"},
            {"status", result.empty() ? "notStarted" : "completed"},
            {"result", result}};
  }

  ForgeResult<ForgeEvent> update(const std::string& identity, const std::string& commit = "c2") {
    return forge.api().complete({.type = EventType::pull_request,
                                 .action = "updated",
                                 .subject = subject,
                                 .head = PullHead{.commit = commit},
                                 .identity = identity});
  }

  std::vector<std::string> checks() {
    std::vector<std::string> lines;
    const auto found = forge.api().checks(subject.repository, "c2");
    for (const auto& check : found.value()) {
      lines.push_back(check.name + " " + std::string(name_of(check.state)) + " " +
                      check.description + check.log_id);
    }
    return lines;
  }

  CannedForge forge{"azure"};
  const Subject subject{{"shop/app"}, SubjectKind::pull_request, 4};
  const std::string repository_path = "/shop/_apis/git/repositories/app";
  const std::string pull_path = repository_path + "/pullRequests/4";
  const std::string builds_path = "/shop/_apis/build/builds";
};

TEST_F(AzureApi, TheMessagePicksAmongDeedsThatAreSecondsApart) {
  list(pull_path + "/threads", {vote(7, "cat", "cat", "5")});
  const auto push = update("2020-01-01T10:00:05Z Bob updated the source branch of ").value();
  EXPECT_EQ(push.change, SubjectChange::pushed);
  EXPECT_EQ(push.actor.value().id, "bob");
  const auto without_message = update("2020-01-01T10:00:05Z ").value();
  EXPECT_EQ(without_message.review.value().state, "approved");
  EXPECT_EQ(without_message.actor.value().id, "cat");
  EXPECT_FALSE(update("2020-01-01T11:00:00Z Cat approved ").value().actor);
}

TEST_F(AzureApi, AnUpdateWaitsUntilItsPushIsListed) {
  const auto identity = format_instant(wall_time()) + " Bob updated the source branch of ";
  EXPECT_EQ(update(identity, "c3").error().kind, ForgeError::Kind::transient);
}

TEST_F(AzureApi, NobodyCanVoteInAnothersName) {
  list(pull_path + "/threads",
       {vote(7, "reader", "bob", "10"), vote(8, "bob", "bob", "0"),
        with(vote(9, "service", "ann", "-10"), {{"/comments/0/author/isContainer", true}})});
  const auto votes = forge.api().reviews(subject).value();
  ASSERT_EQ(votes.size(), 1U);
  EXPECT_EQ(votes[0].author.id + " " + votes[0].state, "ann changes_requested");
}

TEST_F(AzureApi, ATimelineHasThePushThatThePullRequestDoesNotNameYet) {
  list(pull_path + "/iterations",
       {iteration(1, "2020-01-01T09:00:00Z", "ann"), iteration(2, "2020-01-01T10:00:00Z", "bob"),
        iteration(3, "2020-01-01T11:00:00Z", "cat")});
  const auto timeline = forge.api().timeline({subject}).value();
  EXPECT_EQ(timeline.item.head.value().commit, "c3");
  ASSERT_EQ(timeline.entries.size(), 3U);
  EXPECT_EQ(timeline.entries[0].name, "c1");
  EXPECT_EQ(timeline.entries[2].actor.value().id, "cat");
  EXPECT_FALSE(timeline.tells_edits);
}

TEST_F(AzureApi, AThreadThatClaimsAClosingClosesNothing) {
  list(pull_path + "/threads",
       {thread(7, "reader",
               {{"/comments/0/commentType", "system"},
                {"/properties/CodeReviewThreadType/$value", "StatusUpdate"},
                {"/properties/CodeReviewStatusUpdatedByTfId/$value", "reader"},
                {"/properties/CodeReviewStatus/$value", "Abandoned"}})});
  const auto timeline = forge.api().timeline({subject}).value();
  EXPECT_EQ(timeline.entries.back().kind, TimelineEntry::Kind::pushed);
}

TEST_F(AzureApi, ARevisionGivesTheIdThatACommentsWebhookLacks) {
  forge.answer("/shop/_apis/wit/workItems/12/revisions/3", R"({"fields": {
    "System.WorkItemType": "Bug", "System.State": "New"}, "commentVersionRef": {"commentId": 50}})");
  const auto event = forge.api().complete({.type = EventType::comment,
                                           .subject = {{"shop"}, SubjectKind::issue, 12, true},
                                           .comment = Comment{.id = "revision-3"},
                                           .identity = "3"});
  EXPECT_EQ(event.value().comment.value().id, "50");
}

TEST_F(AzureApi, ReadsWhereARemarkStands) {
  const auto span = [](const std::string& side, int first, int last, int offset) {
    return Edits{{"/threadContext/filePath", "/src/a"},
                 {"/threadContext/" + side + "FileStart/line", first},
                 {"/threadContext/" + side + "FileEnd", {{"line", last}, {"offset", offset}}}};
  };
  list(pull_path + "/threads",
       {thread(1, "ann", span("right", 2, 4, 9)), thread(2, "ann", span("left", 2, 3, 1)),
        thread(3, "ann", {{"/threadContext/filePath", "b"}, {"/status", "wontFix"}}),
        thread(4, "ann", {})});
  const auto comments = forge.api().thread(subject).value();
  ASSERT_EQ(comments.size(), 4U);
  const auto place = [&](std::size_t index) {
    const auto& found = comments[index].place.value();
    return std::tuple(found.path, found.start_line.value_or(0), found.line, found.is_on_old_side,
                      found.is_resolved);
  };
  EXPECT_EQ(place(0), std::tuple("src/a", 2, 4, false, false));
  EXPECT_EQ(place(1), std::tuple("src/a", 0, 2, true, false));
  EXPECT_EQ(place(2), std::tuple("b", 0, 0, false, true));
  EXPECT_FALSE(comments[3].place);
}

TEST_F(AzureApi, AMergeIntoAnOlderTargetProvesNothing) {
  for (const std::string target : {"m1", "m2"}) {
    list(repository_path + "/refs", {Json{{"name", "refs/heads/main"}, {"objectId", target}},
                                     Json{{"name", "refs/heads/main2"}, {"objectId", "m1"}}});
    EXPECT_EQ(forge.api().item(subject).value().is_mergeable, target == "m1");
  }
}

TEST_F(AzureApi, WhoeverRetargetsHasNotPushed) {
  list(pull_path + "/iterations",
       {iteration(1, "", "stranger"),
        with(iteration(2, "", "ann"),
             {{"/reason", "retarget"}, {"/sourceRefCommit/commitId", "c1"}})});
  const Item item{.subject = subject, .head = PullHead{.commit = "c1"}};
  EXPECT_EQ(forge.api().pusher_of(item).value().value().id, "stranger");
}

TEST_F(AzureApi, OnlyEachPipelinesLatestBuildCounts) {
  list(builds_path,
       {build(9, 1, ""), build(8, 1, "failed"), build(7, 2, "partiallySucceeded"),
        build(6, 3, "canceled"), with(build(5, 4, "failed"), {{"/sourceVersion", "c1"}})});
  EXPECT_THAT(checks(), ElementsAre("p1 pending ", "p2 passed ", "p3 passed "));
}

TEST_F(AzureApi, ABuildCanFailWithoutAFailedJob) {
  list(builds_path, {with(build(9, 1, "failed"),
                          {{"/validationResults/0", {{"result", "error"}, {"message", "YAML"}}}}),
                     build(8, 2, "failed")});
  forge.answer(builds_path + "/9/timeline", "", 204);
  forge.answer(builds_path + "/8/timeline", R"({"records": [
    {"id": "a", "type": "Job", "name": "other", "result": "canceled"},
    {"id": "b", "type": "Job", "name": "slow", "result": "canceled", "log": {"id": 3},
     "issues": [{"type": "warning", "message": "old"}, {"type": "error", "message": "timeout "}]}]})");
  EXPECT_THAT(checks(), ElementsAre("p1 failed YAML", "p2 / slow failed timeout 8/logs/3"));
}

TEST_F(AzureApi, APullRequestsStatusCountsForItsOwnIteration) {
  list(repository_path + "/pullrequests", {Json::parse(R"({"pullRequestId": 4, "title": "Fix",
    "status": "active", "sourceRefName": "refs/heads/fix", "targetRefName": "refs/heads/main",
    "lastMergeSourceCommit": {"commitId": "c2"}})")});
  forge.answer(pull_path + "/statuses", R"({"value": [
    {"id": 1, "context": {"name": "old"}, "state": "failed", "iterationId": 1},
    {"id": 2, "context": {"name": "early"}, "state": "failed", "creationDate": "2020-01-01T09:30:00Z"},
    {"id": 3, "context": {"name": "late"}, "state": "error", "creationDate": "2020-01-01T10:30:00Z"},
    {"id": 5, "context": {"name": "scan"}, "state": "succeeded", "iterationId": 2},
    {"id": 4, "context": {"name": "scan"}, "state": "failed", "iterationId": 2}]})");
  EXPECT_THAT(checks(), ElementsAre("late failed ", "scan passed "));
}

TEST(AzureAnchors, ALineIsMeasuredInUtf16WithoutItsEnding) {
  const std::string file = "\xEF\xBB\xBFoak\r\né😀\n\nend";
  EXPECT_EQ(end_offset(file, 1), 4U);
  EXPECT_EQ(end_offset(file, 2), 4U);
  EXPECT_EQ(end_offset(file, 3), 1U);
  EXPECT_EQ(end_offset(file, 4), 4U);
  EXPECT_EQ(end_offset(file, 9), 1U);
}

TEST(AzureAttachments, AnAddressCanNameOnlyAFileOfTheOrganisation) {
  const std::string url = "https://dev.azure.com/acme";
  const std::string of_pull = "/_apis/git/repositories/r1/pullRequests/4/attachments/";
  EXPECT_EQ(attachment_path(url, "https://acme.visualstudio.com/p/_apis/wit/attachments/a-1?x=y"),
            "/_apis/wit/attachments/a-1?api-version=7.1");
  EXPECT_EQ(attachment_path("https://dev.azure.com", url + "/p" + of_pull + "Shot%201.png"),
            of_pull + "Shot%201.png?api-version=7.1");
  for (const auto& address : std::vector<std::string>{
           "https://example.org/acme/_apis/wit/attachments/a-1",
           url + "-other/_apis/wit/attachments/a-1", url + "/_apis/wit/attachments/..",
           url + "/_apis/wit/workItems/1?attachments/", url + of_pull + "..%2Fthreads",
           url + of_pull + "%2e%2e", url + of_pull}) {
    EXPECT_FALSE(attachment_path(url, address)) << address;
  }
}

}  // namespace
}  // namespace troupe::forges::azure
