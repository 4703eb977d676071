#include <string>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/integration/forges/canned_forge.hpp"

namespace troupe::forges::gitlab {
namespace {

class GitLabApi : public testing::Test {
 protected:
  void answer(const std::string& path, const std::string& json, int status = 200) {
    forge.answer("/api/v4/projects/7" + path, json, status);
  }

  void answer_pipeline(int id, const std::string& jobs, const std::string& bridges = "[]") {
    answer(fmt::format("/pipelines/{}", id), R"({"yaml_errors": null})");
    answer(fmt::format("/pipelines/{}/jobs", id), jobs);
    answer(fmt::format("/pipelines/{}/bridges", id), bridges);
  }

  std::vector<std::string> checks(const std::string& statuses = "[]") {
    answer("/repository/commits/c1/merge_requests", "[]");
    answer("/repository/commits/c1/statuses", statuses);
    const auto found = forge.api().checks(project, "c1");
    std::vector<std::string> lines;
    for (const auto& check : found.value()) {
      lines.push_back(fmt::format("{}: {} {}", check.name, name_of(check.state), check.log_id));
    }
    return lines;
  }

  static std::string item_json(int number, const std::string& state, const std::string& more) {
    return fmt::format(R"({{"iid": {}, "title": "A", "web_url": "u", "state": "{}", {}}})", number,
                       state, more);
  }

  CannedForge forge{"gitlab"};
  const RepositoryRef project{"acme/app", "7"};
  const Subject request{project, SubjectKind::pull_request, 3};
};

TEST_F(GitLabApi, CountsEachJobOfTheNewestPipelineThatHasIt) {
  answer("/pipelines", R"([{"id": 2, "sha": "c1", "status": "manual"},
                           {"id": 1, "sha": "c1", "status": "running"}])");
  answer_pipeline(2, R"([{"id": 21, "name": "tests", "status": "success"},
      {"id": 22, "name": "flaky", "status": "failed", "allow_failure": true},
      {"id": 23, "name": "deploy", "status": "created"}])");
  answer_pipeline(1, R"([{"id": 11, "name": "tests", "status": "failed"},
      {"id": 12, "name": "lint", "status": "failed"},
      {"id": 13, "name": "docs", "status": "created"}])");
  EXPECT_THAT(checks(R"([{"id": 5, "name": "jenkins", "status": "success"},
                         {"id": 6, "name": "jenkins", "status": "failed"}])"),
              testing::ElementsAre("tests: passed 21", "flaky: passed 22", "deploy: passed 23",
                                   "lint: failed 12", "docs: pending 13", "jenkins: failed "));
}

TEST_F(GitLabApi, ReadsAChildPipelineButNotAnotherProjects) {
  answer("/pipelines", R"([{"id": 1, "sha": "c1", "status": "failed"}])");
  answer_pipeline(1, "[]", R"([
      {"id": 11, "name": "web", "status": "failed", "pipeline": {"project_id": 7},
       "downstream_pipeline": {"id": 2, "project_id": 7, "sha": "c1", "status": "failed"}},
      {"id": 12, "name": "far", "status": "failed", "pipeline": {"project_id": 7},
       "downstream_pipeline": {"id": 3, "project_id": 9, "sha": "c9", "status": "failed"}},
      {"id": 13, "name": "unborn", "status": "failed", "downstream_pipeline": null}])");
  answer_pipeline(2, R"([{"id": 21, "name": "tests", "status": "failed"}])");
  EXPECT_THAT(checks(),
              testing::ElementsAre("web / tests: failed 21", "far: failed ", "unborn: failed "));
}

TEST_F(GitLabApi, CountsAnInvalidDefinitionAsAFailure) {
  answer("/pipelines", R"([{"id": 1, "sha": "c1", "status": "failed"}])");
  answer_pipeline(1, "[]");
  EXPECT_THAT(checks(), testing::IsEmpty());
  answer("/pipelines/1", R"({"yaml_errors": "jobs:a config is empty"})");
  EXPECT_THAT(checks(), testing::ElementsAre(".gitlab-ci.yml: failed "));
}

TEST_F(GitLabApi, TakesNoMergeOnABranchForMergedResults) {
  answer("/repository/commits/m1", R"({"parent_ids": ["c0", "c1"]})");
  const auto tested = [&](const std::string& ref) {
    answer("/pipelines",
           fmt::format(R"([{{"id": 1, "sha": "m1", "status": "failed", "ref": "{}"}}])", ref));
    const auto event = forge.api().complete(
        {.type = EventType::ci, .subject = request, .head = PullHead{.commit = "m1"}});
    EXPECT_FALSE(event.value().has_subject());
    return event.value().head.value().commit;
  };
  EXPECT_EQ(tested("refs/merge-requests/3/merge"), "c1");
  EXPECT_EQ(tested("refs/merge-requests/3/head"), "m1");
}

TEST_F(GitLabApi, GivesRemarksTheirPlacesAndHidesInternalNotes) {
  const auto note = [](int id, const std::string& more) {
    return fmt::format(R"({{"id": {0}, "body": "a", "author": {{"id": 1, "username": "ann"}},
                           "created_at": "2026-01-01T10:0{0}:00.000Z", {1}}})",
                       id, more);
  };
  const std::string range = R"("resolvable": true, "resolved": true, "position": {
      "old_path": "shed", "new_path": "barn", "old_line": null, "new_line": 9,
      "line_range": {"start": {"new_line": 7}, "end": {"new_line": 9}}})";
  forge.answer_page("/api/v4/projects/7/merge_requests/3/discussions", "[]", "page=2");
  answer("/merge_requests/3/discussions?page=2",
         fmt::format(R"([{{"id": "d1", "notes": [{}, {}]}}, {{"id": "d2", "notes": [{}]}},
                         {{"id": "d3", "notes": [{}]}}])",
                     note(1, range), note(4, range),
                     note(2, R"("position": {"new_path": "barn", "old_line": 5})"),
                     note(3, R"("internal": true)")));
  const auto thread = forge.api().thread(request).value();
  ASSERT_EQ(thread.size(), 3);
  const auto& deleted = thread[1].place.value();
  EXPECT_TRUE(deleted.is_on_old_side && !deleted.is_resolved);
  EXPECT_EQ(deleted.line, 5);
  const auto& reply = thread[2].place.value();
  EXPECT_EQ(fmt::format("{} {}-{} {} {}", reply.path, reply.start_line.value(), reply.line,
                        reply.thread, reply.review),
            "barn 7-9 d1 4");
  EXPECT_TRUE(reply.is_resolved);
}

TEST_F(GitLabApi, ShowsNoConfidentialIssue) {
  const auto hidden = item_json(1, "opened", R"("confidential": true)");
  answer("/issues/1", hidden);
  answer("/issues", fmt::format("[{}, {}]", hidden, item_json(2, "opened", R"("labels": ["a"])")));
  EXPECT_EQ(forge.api().item({project, SubjectKind::issue, 1}).error().kind,
            ForgeError::Kind::absent);
  const auto items = forge.api().items(project, {.limit = 10}).value();
  ASSERT_EQ(items.size(), 1);
  EXPECT_THAT(items[0].labels, testing::ElementsAre("a"));
}

TEST_F(GitLabApi, ListsMergedAndClosedRequestsTogether) {
  const auto list = [&](const std::string& state, int newer, int older) {
    const auto on_day = [&](int day) {
      return item_json(day, state, fmt::format(R"("updated_at": "2026-01-0{}T00:00:00Z")", day));
    };
    answer("/merge_requests?state=" + state + "&order_by=updated_at&sort=desc&per_page=100",
           fmt::format("[{}, {}]", on_day(newer), on_day(older)));
  };
  list("closed", 4, 1);
  list("merged", 3, 2);
  using enum PullFate;
  EXPECT_THAT(
      forge.api().items(project, {SubjectKind::pull_request, false, 3}).value(),
      testing::ElementsAre(testing::Field(&Item::fate, closed), testing::Field(&Item::fate, merged),
                           testing::Field(&Item::fate, merged)));
}

TEST_F(GitLabApi, KnowsThePusherOnlyFromAPushToThatBranch) {
  answer("/events", R"([
      {"author": {"id": 1, "username": "ann"},
       "push_data": {"ref_type": "branch", "ref": "copy", "commit_to": "c1"}},
      {"author": {"id": 2, "username": "bob"},
       "push_data": {"ref_type": "branch", "ref": "fix", "commit_to": "c1"}}])");
  const auto pusher_of = [&](const PullHead& head) {
    return forge.api().pusher_of({.subject = request, .head = head}).value();
  };
  EXPECT_EQ(pusher_of({"fix", "c1"}).value().login, "bob");
  EXPECT_FALSE(pusher_of({"fix", "c2"}));
  answer("/merge_requests/3", R"({"source_project_id": 8})");
  EXPECT_FALSE(pusher_of({.branch = "fix", .commit = "c1", .from_fork = true}));
}

TEST_F(GitLabApi, SetsAPendingStatusAgainAndWaitsForAnotherUpdate) {
  answer("/merge_requests/3", R"({"iid": 3, "source_branch": "fix", "target_branch": "main",
                                  "source_project_id": 7, "target_project_id": 7})");
  answer("/pipelines", "[]");
  const auto set_despite = [&](const std::string& message, int status) {
    answer("/statuses/c1", fmt::format(R"({{"message": "{}"}})", message), status);
    return forge.api().set_status(request, {"c1", "review"});
  };
  EXPECT_TRUE(set_despite("Cannot transition status via :enqueue from :pending", 400));
  EXPECT_EQ(set_despite("name has already been taken", 400).error().kind,
            ForgeError::Kind::refused);
  EXPECT_EQ(set_despite("in progress", 409).error().kind, ForgeError::Kind::transient);
}

TEST_F(GitLabApi, FetchesAnUploadOnlyFromTheSubjectsProject) {
  const auto folder = "/uploads/" + std::string(32, 'a') + '/';
  answer(folder + "a%20b.png", "bytes");
  for (const std::string start : {"", "https://elsewhere.test/-/project/9"}) {
    const auto address = start + folder + "a%20b.png?inline=1";
    ASSERT_TRUE(forge.api().is_attachment(address));
    EXPECT_EQ(forge.api().download(request, address, Credentials::token).value(), "bytes");
  }
  for (const auto& address :
       {folder, folder + "..", folder + "..%2F..%2Fvariables", std::string("/uploads/12/a.png")}) {
    EXPECT_FALSE(forge.api().is_attachment(address)) << address;
  }
}

}  // namespace
}  // namespace troupe::forges::gitlab
