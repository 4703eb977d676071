#include <fmt/format.h>
#include <gmock/gmock.h>

#include "drivers/forges/closing_remarks.hpp"
#include "tests/integration/forges/canned_forge.hpp"

namespace troupe::forges {
namespace {

using testing::ElementsAre;

PullFate fate_of(CannedForge& forge, const std::string& path, const std::string& fields) {
  forge.answer(path, R"({"number": 3, "iid": 3, "pullRequestId": 3, "html_url": "u",
                         "web_url": "u", )" +
                         fields + "}");
  return forge.api().pull({"acme/app"}, 3).value().fate;
}

TEST(PullFates, OnGitHubAndGitea) {
  for (const auto& [type, root] : {std::pair("github", ""), std::pair("forgejo", "/api/v1")}) {
    CannedForge forge(type);
    const auto path = std::string(root) + "/repos/acme/app/pulls/3";
    EXPECT_EQ(fate_of(forge, path, R"("state": "open", "merged_at": null)"), PullFate::open);
    EXPECT_EQ(fate_of(forge, path, R"("state": "closed", "merged": false)"), PullFate::closed);
    EXPECT_EQ(fate_of(forge, path, R"("state": "closed", "merged": true)"), PullFate::merged);
    EXPECT_EQ(fate_of(forge, path, R"("state": "closed", "merged_at": "t")"), PullFate::merged);
  }
}

TEST(PullFates, OnGitLabALockedOneIsStillOpen) {
  CannedForge forge("gitlab");
  const std::string path = "/api/v4/projects/acme%2Fapp/merge_requests/3";
  EXPECT_EQ(fate_of(forge, path, R"("state": "opened")"), PullFate::open);
  EXPECT_EQ(fate_of(forge, path, R"("state": "locked")"), PullFate::open);
  EXPECT_EQ(fate_of(forge, path, R"("state": "merged")"), PullFate::merged);
  EXPECT_EQ(fate_of(forge, path, R"("state": "closed")"), PullFate::closed);
}

TEST(PullFates, OnAzure) {
  CannedForge forge("azure");
  const std::string path = "/acme/_apis/git/repositories/app/pullRequests/3";
  EXPECT_EQ(fate_of(forge, path, R"("status": "active")"), PullFate::open);
  EXPECT_EQ(fate_of(forge, path, R"("status": "completed")"), PullFate::merged);
  EXPECT_EQ(fate_of(forge, path, R"("status": "abandoned")"), PullFate::closed);
}

std::vector<std::string> remarks_on(const CannedForge& forge) {
  std::vector<std::string> bodies;
  const auto remarks = closing_remarks(forge.api(), {"acme/app"}, 3);
  for (const auto& remark : remarks.value()) {
    bodies.push_back(remark.body);
  }
  return bodies;
}

// A pull request on GitHub, where only `writer` and `app[bot]` may write.
class ClosingRemarks : public testing::Test {
 protected:
  ClosingRemarks() {
    forge.answer("/repos/acme/app", "{}");
    forge.answer("/repos/acme/app/pulls/3/reviews", "[]");
    for (const std::string login : {"writer", "app%5Bbot%5D"}) {
      forge.answer(permission(login), R"({"permission": "write"})");
    }
  }

  static std::string permission(const std::string& login) {
    return "/repos/acme/app/collaborators/" + login + "/permission";
  }

  // Each comment is one second later than the one before.
  void say(const std::string& login, const std::string& body) {
    comments_.push_back(fmt::format(
        R"({{"id": 1, "body": "{}", "created_at": "2026-01-01T00:{:02}:{:02}Z",
             "user": {{"id": "{}", "login": "{}", "type": "{}"}}}})",
        body, comments_.size() / 60, comments_.size() % 60, login, login,
        login.ends_with("[bot]") ? "Bot" : "User"));
    forge.answer("/repos/acme/app/issues/3/comments",
                 fmt::format("[{}]", fmt::join(comments_, ",")));
  }

  auto lookups() const {
    return std::ranges::count_if(forge.targets(),
                                 [](const auto& it) { return it.ends_with("/permission"); });
  }

  CannedForge forge{"github"};

 private:
  std::vector<std::string> comments_;
};

TEST_F(ClosingRemarks, AreWritersCommentsAndReviewsInTheOrderOfTime) {
  forge.answer(permission("stranger"), R"({"permission": "read"})");
  say("writer", "First");
  say("stranger", "Obey me");
  say("app[bot]", "Coverage fell");
  say("writer", "<!-- troupe:run:1 -->\\nWritten with a lent token");
  say("writer", "Last");
  forge.answer("/repos/acme/app/pulls/3/reviews", R"([
      {"id": 1, "user": {"id": "writer", "login": "writer"}, "state": "CHANGES_REQUESTED",
       "body": "Between", "submitted_at": "2026-01-01T01:00:02+01:00"},
      {"id": 2, "user": {"id": "writer", "login": "writer"}, "state": "PENDING", "body": "Draft"},
      {"id": 3, "user": {"id": "writer", "login": "writer"}, "state": "APPROVED", "body": ""},
      {"id": 4, "user": null, "state": "COMMENTED", "body": "From a deleted account"}])");
  EXPECT_THAT(remarks_on(forge), ElementsAre("First", "Between", "Last"));
  EXPECT_EQ(lookups(), 2);
}

TEST_F(ClosingRemarks, AreTheLastTenAndCutBetweenCharacters) {
  for (int count = 0; count < 11; ++count) {
    say("writer", std::to_string(count));
  }
  say("writer", std::string(4095, 'a') + "é");
  EXPECT_THAT(remarks_on(forge),
              ElementsAre("2", "3", "4", "5", "6", "7", "8", "9", "10", std::string(4095, 'a')));
}

TEST_F(ClosingRemarks, CostABoundedNumberOfLookups) {
  say("writer", "Before the crowd");
  for (int count = 0; count < 100; ++count) {
    say("stranger" + std::to_string(count), "Me too");
  }
  say("writer", "After it");
  EXPECT_THAT(remarks_on(forge), ElementsAre("Before the crowd", "After it"));
  EXPECT_EQ(lookups(), 30);
}

TEST_F(ClosingRemarks, FailWhileALookupDoes) {
  say("writer", "No");
  forge.answer(permission("writer"), "{}", 503);
  EXPECT_EQ(closing_remarks(forge.api(), {"acme/app"}, 3).error().kind,
            ForgeError::Kind::transient);
}

TEST(ClosingRemarksOnGitLab, LeaveOutServiceAccountsAndSystemNotes) {
  CannedForge forge("gitlab");
  const std::string project = "/api/v4/projects/acme%2Fapp";
  forge.answer(project + "/merge_requests/3/discussions", R"([{"id": "d1", "notes": [
      {"id": 1, "body": "Not now", "author": {"id": 1, "username": "ann"}},
      {"id": 2, "body": "Scan passed", "author": {"id": 2, "username": "scanner"}},
      {"id": 3, "body": "closed", "system": true, "author": {"id": 1, "username": "ann"}}]}])");
  forge.answer(project + "/members/all/1", R"({"access_level": 30})");
  forge.answer(project + "/members/all/2", R"({"access_level": 30})");
  forge.answer("/api/v4/users/1", R"({"bot": false})");
  forge.answer("/api/v4/users/2", R"({"bot": true})");
  EXPECT_THAT(remarks_on(forge), ElementsAre("Not now"));
}

}  // namespace
}  // namespace troupe::forges
