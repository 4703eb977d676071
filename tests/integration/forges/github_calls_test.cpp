#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "drivers/forges/github/attachments.hpp"
#include "tests/integration/forges/canned_forge.hpp"

namespace troupe::forges::github {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using Kind = ForgeError::Kind;

constexpr const char* no_permission = R"({"message": "Resource not accessible by integration"})";
constexpr const char* asset = "/user-attachments/assets/0c1d7e5b-0000-4000-8000-000000000002";

class GitHubCalls : public testing::Test {
 protected:
  void answer(const std::string& path, const std::string& json, int status = 200) {
    forge.answer("/repos/acme/app/" + path, json, status);
  }

  std::vector<std::string> checks() {
    std::vector<std::string> lines;
    const auto found = api.checks(pull.repository, "c");
    for (const auto& check : found.value()) {
      lines.push_back(fmt::format("{}: {}", check.name, name_of(check.state)));
    }
    return lines;
  }

  void list_remarks(const std::string& remarks) {
    answer("issues/3/comments", "[]");
    answer("pulls/3/comments", remarks);
  }

  CannedForge forge{"github"};
  Api& api = forge.api();
  Subject pull{{"acme/app"}, SubjectKind::pull_request, 3};
};

TEST_F(GitHubCalls, ARemarkHasItsPlace) {
  list_remarks(R"([
      {"id": 1, "path": "a", "line": 9, "start_line": 7, "original_line": 5, "side": "RIGHT",
       "start_side": "RIGHT", "diff_hunk": "@@", "pull_request_review_id": 40},
      {"id": 2, "path": "a", "line": null, "original_line": 5, "original_start_line": 4,
       "side": "LEFT", "start_side": "LEFT", "pull_request_review_id": null},
      {"id": 3, "path": "a", "line": 1, "subject_type": "file"},
      {"id": 4, "path": "a", "line": 2, "start_line": 8, "side": "RIGHT", "start_side": "LEFT"}])");
  std::vector<std::string> places;
  const auto thread = api.thread(pull);
  for (const auto& comment : thread.value()) {
    const auto& at = comment.place.value();
    places.push_back(fmt::format("{}-{} {} [{}] [{}]", at.start_line.value_or(0), at.line,
                                 at.is_on_old_side ? "old" : "new", at.hunk, at.review));
  }
  EXPECT_THAT(places,
              ElementsAre("7-9 new [@@] [40]", "4-5 old [] []", "0-0 new [] []", "0-2 new [] []"));
}

TEST_F(GitHubCalls, AThreadStaysResolvedWithoutItsFirstRemark) {
  list_remarks(R"([{"id": 2, "in_reply_to_id": 1}, {"id": 3}, {"id": 4, "in_reply_to_id": 1}])");
  forge.answer("/graphql", R"({"data": {"repository": {"pullRequest": {"reviewThreads": {"nodes": [
      {"id": "A", "isResolved": true, "comments": {"nodes": [{"fullDatabaseId": "2"}]}},
      {"id": "B", "isResolved": false, "comments": {"nodes": [{"fullDatabaseId": "3"}]}}]}}}}})");
  std::vector<bool> resolved;
  const auto thread = api.thread(pull);
  for (const auto& comment : thread.value()) {
    resolved.push_back(comment.place.value().is_resolved);
  }
  EXPECT_THAT(resolved, ElementsAre(true, false, true));
  EXPECT_TRUE(api.resolve(pull, thread->front()).value());
  const Comment gone{.id = "review-9", .place = RemarkPlace{.thread = "9"}};
  EXPECT_EQ(api.resolve(pull, gone).error().kind, Kind::absent);
}

TEST_F(GitHubCalls, GraphQlTellsItsErrorsWithTheStatus200) {
  list_remarks(R"([{"id": 1}])");
  const Comment remark{.id = "review-1", .place = RemarkPlace{.thread = "1"}};
  for (const auto& [fields, kind] :
       {std::pair(R"("type": "FORBIDDEN")", Kind::denied),
        std::pair(R"("type": "NOT_FOUND")", Kind::absent),
        std::pair(R"("extensions": {"code": "undefinedField"})", Kind::refused),
        std::pair(R"("path": [])", Kind::transient)}) {
    forge.answer("/graphql", fmt::format(R"({{"errors": [{{"message": "No", {}}}]}})", fields));
    const auto error = api.resolve(pull, remark).error();
    EXPECT_EQ(error.kind, kind) << fields;
    EXPECT_EQ(error.message, "POST /graphql was answered with an error: No");
    EXPECT_EQ(api.thread(pull).has_value(), kind != Kind::transient) << fields;
  }
  forge.answer("/graphql", R"({"errors": [{"type": "RATE_LIMITED", "message": "Later"}]})");
  EXPECT_TRUE(api.thread(pull).error().retry_after);
}

TEST_F(GitHubCalls, AReviewWithoutATextWaitsForTheEventOfItsRemark) {
  const ForgeEvent event{.subject = pull, .review = Review{.id = "40", .state = "commented"}};
  list_remarks(R"([{"id": 1, "pull_request_review_id": 39}])");
  EXPECT_EQ(api.complete(event).error().kind, Kind::absent);
  list_remarks(R"([{"id": 2, "pull_request_review_id": 40}])");
  EXPECT_TRUE(api.complete(event));
}

TEST_F(GitHubCalls, AReviewThatComesTooSoonIsTriedAgainWithItsRemarks) {
  answer("pulls/3/reviews", R"({"errors": ["was submitted too quickly"]})", 422);
  EXPECT_EQ(api.submit_review(pull, {.summary = "Hm"}).error().kind, Kind::transient);
  EXPECT_EQ(forge.calls(), 1);
}

TEST_F(GitHubCalls, OnlyTheLatestRunOfAWorkflowThatTestsTheCommitCounts) {
  const auto run = [](int id, int workflow, const char* event, const std::string& end) {
    return fmt::format(R"({{"id": {}, "workflow_id": {}, "name": "w{}", "event": "{}",
                           "status": "{}", "conclusion": "{}"}})",
                       id, workflow, workflow, event, end.empty() ? "queued" : "completed", end);
  };
  forge.answer_page(
      "/repos/acme/app/actions/runs",
      fmt::format(R"({{"workflow_runs": [{}, {}, {}]}})", run(9, 1, "push", "success"),
                  run(8, 2, "push", ""), run(7, 3, "push", "failure")),
      "page=2");
  answer("actions/runs?page=2",
         fmt::format(R"({{"workflow_runs": [{}, {}, {}, {}]}})", run(6, 1, "push", "failure"),
                     run(5, 4, "push", "startup_failure"), run(4, 5, "push", "cancelled"),
                     run(3, 6, "issue_comment", "failure")));
  answer("actions/runs/7/jobs", R"({"jobs": [
      {"id": 70, "name": "slow", "status": "completed", "conclusion": "timed_out"},
      {"id": 71, "name": "next", "status": "completed", "conclusion": "skipped"}]})");
  answer("actions/runs/5/jobs", R"({"jobs": []})");
  EXPECT_THAT(checks(), ElementsAre("w1: passed", "w2: pending", "w3 / slow: failed",
                                    "w3 / next: passed", "w4: failed", "w5: passed"));
}

TEST_F(GitHubCalls, CiIsReadFromThePlacesThatTheTokenMayRead) {
  answer("actions/runs", R"({"workflow_runs": []})");
  answer("commits/c/check-runs", R"({"check_runs": [
      {"name": "job", "status": "in_progress", "app": {"slug": "github-actions"}},
      {"name": "scan", "status": "completed", "conclusion": "neutral", "app": null}]})");
  answer("commits/c/status", R"({"statuses": [{"context": "jenkins", "state": "error"}]})");
  EXPECT_THAT(checks(), ElementsAre("scan: passed", "jenkins: failed"));
  answer("actions/runs", no_permission, 403);
  EXPECT_THAT(checks(), ElementsAre("job: pending", "scan: passed", "jenkins: failed"));
  answer("commits/c/check-runs", no_permission, 403);
  EXPECT_THAT(checks(), ElementsAre("jenkins: failed"));
  for (const auto& [status, kind] :
       {std::pair(503, Kind::transient), std::pair(401, Kind::denied)}) {
    answer("commits/c/status", "{}", status);
    EXPECT_EQ(api.checks(pull.repository, "c").error().kind, kind);
  }
  answer("commits/c/status", no_permission, 403);
  EXPECT_EQ(api.checks(pull.repository, "c").error().kind, Kind::refused);
}

TEST_F(GitHubCalls, ThePusherIsWhoLastMovedTheBranchToItsHead) {
  Item item{.subject = pull, .head = PullHead{.branch = "a/b", .commit = "c"}};
  EXPECT_FALSE(api.pusher_of(item).value());
  answer("activity?per_page=100&ref=refs%2Fheads%2Fa%2Fb", R"([
      {"after": "d", "actor": {"id": 1, "login": "later"}},
      {"after": "c", "actor": {"id": 2, "login": "ann"}},
      {"after": "c", "actor": {"id": 3, "login": "earlier"}}])");
  EXPECT_EQ(api.pusher_of(item).value().value().login, "ann");
  item.head->from_fork = true;
  EXPECT_FALSE(api.pusher_of(item).value());
}

TEST_F(GitHubCalls, AClosedPullRequestHasOnlyThePushesBetweenItsOpeningAndItsHead) {
  const std::string head(40, 'c');
  answer("pulls/3", fmt::format(R"({{"number": 3, "title": "t", "state": "closed", "html_url": "u",
      "created_at": "2026-01-02T00:00:00Z", "updated_at": "2026-01-04T00:00:00Z",
      "user": {{"id": 1, "login": "acme"}},
      "head": {{"ref": "b", "sha": "{}", "repo": {{"full_name": "acme/app"}}}},
      "base": {{"ref": "main", "repo": {{"full_name": "acme/app"}}}}}})",
                                head));
  const auto push = [](int day, const std::string& commit) {
    return fmt::format(R"({{"id": {0}, "activity_type": "push", "after": "{1}",
                           "timestamp": "2026-01-0{0}T00:00:00Z"}})",
                       day, commit);
  };
  answer("activity", fmt::format("[{}, {}, {}]", push(5, "d"), push(3, head), push(1, "a")));
  answer("pulls/3/reviews", R"([{"id": 7, "state": "PENDING"}])");
  answer("issues/3/timeline", R"([{"event": "committed", "sha": "a"}, {"event": "merged", "id": 8},
      {"event": "closed", "id": 9, "created_at": "2026-01-04T00:00:00Z", "actor": null}])");
  std::vector<std::string> entries;
  const auto timeline = api.timeline({.subject = pull});
  for (const auto& entry : timeline.value().entries) {
    entries.push_back(entry.id + ":" + entry.name);
  }
  EXPECT_THAT(entries, ElementsAre("opened:a", "push 3:" + head, "closed 9:"));
}

TEST_F(GitHubCalls, OnlyA410AboutTheVersionIsWaitedOut) {
  answer("pulls/3", R"({"message": "This issue was deleted"})", 410);
  EXPECT_EQ(api.item(pull).error().kind, Kind::absent);
  answer("pulls/3", R"({"message": "This API version is no longer supported"})", 410);
  EXPECT_EQ(api.item(pull).error().kind, Kind::transient);
}

TEST_F(GitHubCalls, TheListOfIssuesLeavesOutPullRequests) {
  forge.answer_page("/repos/acme/app/issues", R"([{"pull_request": {}}])", "page=2");
  forge.answer_page("/repos/acme/app/issues?page=2",
                    R"([{"number": 4, "title": "Weeds", "state": "open", "html_url": "u"}])",
                    "page=3");
  const auto items = api.items(pull.repository, {.limit = 1}).value();
  ASSERT_EQ(items.size(), 1);
  EXPECT_EQ(items.front().title, "Weeds");
}

TEST_F(GitHubCalls, RemovingALabelThatIsNotThereIsNoError) {
  EXPECT_TRUE(api.change_labels(pull, {}, {"a/b c"}));
  EXPECT_THAT(forge.targets(), ElementsAre(EndsWith("/issues/3/labels/a%2Fb%20c")));
  answer("issues/3/labels/a", no_permission, 403);
  EXPECT_EQ(api.change_labels(pull, {}, {"a"}).error().kind, Kind::denied);
}

TEST_F(GitHubCalls, AnImageThatIsNotSignedIsFetchedFromTheConfiguredSite) {
  const auto address = std::string("https://proxy.test") + asset;
  forge.answer("/markdown", fmt::format(R"(<img src="{}/elsewhere">)", forge.url()));
  forge.answer(asset, "bytes");
  EXPECT_EQ(api.download(pull, address, Credentials::token).value(), "bytes");
  EXPECT_THAT(forge.targets(), ElementsAre("/markdown", asset));
}

TEST_F(GitHubCalls, NoMessageRepeatsAnImagesSignature) {
  forge.answer("/markdown", fmt::format(R"(<img src="{}/1.png?jwt=secret">)", forge.url()));
  const auto error = api.download(pull, forge.url() + asset, Credentials::token).error();
  EXPECT_THAT(error.message, HasSubstr("GET /1.png was answered with 404"));
}

TEST(GitHubAttachments, AreKnownByTheirForm) {
  const std::string site = "https://github.com";
  const std::string uuid = "0c1d7e5b-0000-4000-8000-000000000002";
  EXPECT_EQ(find_attachment(site + asset + "?raw=1", site).value().path, asset);
  EXPECT_EQ(find_attachment("http://other.test/acme/app/assets/7/" + uuid, site).value().root,
            site);
  for (const auto& address :
       {site + "/user-attachments/files/1/a.zip", site + "/../../assets/7/" + uuid,
        site + "/acme/app/assets/main/" + uuid, site + "/user-attachments/assets/short",
        std::string("https://a@github.com") + asset, std::string(asset),
        std::string("https://raw.githubusercontent.com/a/b.png")}) {
    EXPECT_FALSE(find_attachment(address, site)) << address;
  }
  const std::string old = "https://user-images.githubusercontent.com/7/1-a.png";
  EXPECT_FALSE(find_attachment(old, site).value().is_on_site);
  EXPECT_FALSE(find_attachment(old, "https://github.example.org"));
}

}  // namespace
}  // namespace troupe::forges::github
