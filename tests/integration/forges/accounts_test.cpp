#include <gmock/gmock.h>

#include "tests/integration/forges/canned_forge.hpp"

namespace troupe::forges {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string account_on(const CannedForge& forge) {
  const auto author = forge.api().account({"acme/app"});
  if (author) {
    return author->name + " <" + author->email + ">";
  }
  const bool passes = author.error().kind == ForgeError::Kind::transient;
  return (passes ? "later: " : "never: ") + author.error().message;
}

TEST(Accounts, GitHubGivesTheNoreplyAddressOfItsSiteOnceForEachToken) {
  CannedForge forge("github", "/api/v3");
  forge.answer("/api/v3/user", "{}", 503);
  EXPECT_THAT(account_on(forge), StartsWith("later"));
  forge.answer(
      "/api/v3/user",
      R"({"id": 5, "login": "ann", "name": "Ann Lee", "html_url": "https://github.com/ann"})");
  EXPECT_EQ(account_on(forge), "Ann Lee <5+ann@users.noreply.github.com>");
  forge.answer(
      "/api/v3/user",
      R"({"id": 6, "login": "bo", "name": "<Bo>", "html_url": "https://git.acme.org/bo"})");
  EXPECT_EQ(account_on(forge), "Ann Lee <5+ann@users.noreply.github.com>");
  EXPECT_EQ(forge.calls(), 2);
  CannedForge::use_token("second");
  EXPECT_EQ(account_on(forge), "bo <6+bo@users.noreply.git.acme.org>");
}

TEST(Accounts, GitLabGivesTheAddressForCommits) {
  CannedForge forge("gitlab");
  forge.answer("/api/v4/user", R"({"username": "ann", "email": "a@b", "commit_email": "c@d"})");
  EXPECT_EQ(account_on(forge), "ann <c@d>");
  CannedForge::use_token("a project's");
  forge.answer("/api/v4/user", R"({"username": "project_7_bot", "name": "ci", "email": "p@n"})");
  EXPECT_EQ(account_on(forge), "ci <p@n>");
}

TEST(Accounts, GiteaShowsOnlyTheAskerAsActive) {
  CannedForge forge("forgejo");
  const std::string repository = "/api/v1/repos/acme/app";
  forge.answer("/api/v1/user", R"({"message": "required=[read:user]"})", 403);
  forge.answer(repository + "/collaborators/bot/permission",
               R"({"user": {"email": "bot@noreply"}})");
  for (const auto* seen_by_an_administrator :
       {R"([{"login": "ann", "active": true}, {"login": "bot", "active": true}])",
        R"([{"login": "ann", "active": true}])"}) {
    forge.answer(repository + "/assignees", seen_by_an_administrator);
    EXPECT_THAT(account_on(forge),
                AllOf(StartsWith("never"), HasSubstr("the scope read:user, or set `author`")));
  }
  forge.answer(repository + "/assignees",
               R"([{"login": "ann"}, {"login": "bot", "active": true}])");
  EXPECT_EQ(account_on(forge), "bot <bot@noreply>");
}

TEST(Accounts, AzureNeedsAnAccountThatIsAnAddress) {
  CannedForge forge("azure", "/org");
  const auto signed_in_as = [&](const std::string& account) {
    forge.answer("/org/_apis/connectionData",
                 R"({"authenticatedUser": {"providerDisplayName": "Ann",
                     "properties": {"Account": {"$value": ")" +
                     account + R"("}}}})");
  };
  signed_in_as("a-build-service");
  EXPECT_THAT(account_on(forge), AllOf(StartsWith("never"), HasSubstr("set `author`")));
  signed_in_as("ann@acme.org");
  EXPECT_EQ(account_on(forge), "Ann <ann@acme.org>");
}

}  // namespace
}  // namespace troupe::forges
