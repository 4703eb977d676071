#include <gmock/gmock.h>

#include "tests/integration/forges/canned_forge.hpp"

namespace troupe::forges {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Kind = ForgeError::Kind;

std::vector<std::string> names_below(const CannedForge& forge, const std::string& owner) {
  const auto listed = forge.api().repositories_of(owner);
  if (!listed) {
    return {listed.error().kind == Kind::absent ? "absent" : "error"};
  }
  std::vector<std::string> found;
  for (const auto& repository : *listed) {
    found.push_back(repository.full_name);
  }
  return found;
}

TEST(Repositories, GitHubReadsAllPagesAndAsksWhetherSmallOnesAreEmpty) {
  CannedForge forge("github");
  forge.answer("/users/ACME", R"({"type": "Organization"})");
  forge.answer_page("/orgs/ACME/repos", R"([
      {"full_name": "acme/web", "size": 9, "mirror_url": null},
      {"full_name": "acme/fork", "size": 9, "fork": true},
      {"full_name": "acme/mirror", "size": 9, "mirror_url": "https://example.org/a"},
      {"full_name": "acme/old", "size": 9, "archived": true},
      {"full_name": "acme/off", "size": 9, "disabled": true}])",
                    "page=2");
  forge.answer("/orgs/ACME/repos?page=2", R"([{"full_name": "acme/web", "size": 9},
      {"full_name": "acme/tiny", "size": 0}, {"full_name": "acme/empty", "size": 0}])");
  forge.answer("/repos/acme/tiny/branches", R"([{"name": "main"}])");
  forge.answer("/repos/acme/empty/branches", "[]");
  EXPECT_THAT(names_below(forge, "ACME"), ElementsAre("acme/tiny", "acme/web"));

  forge.answer("/orgs/ACME/repos?page=2", "{}", 502);
  EXPECT_THAT(names_below(forge, "ACME"), ElementsAre("error"));
}

TEST(Repositories, GitHubAddsAUsersPrivateOnesFromTheTokensList) {
  CannedForge forge("github");
  forge.answer("/users/ann", R"({"type": "User"})");
  forge.answer("/users/ann/repos", R"([{"full_name": "ann/public", "size": 1}])");
  forge.answer("/user/repos", R"([{"full_name": "ann/private", "size": 1},
      {"full_name": "ann/public", "size": 1}, {"full_name": "anna/other", "size": 1}])");
  EXPECT_THAT(names_below(forge, "ann"), ElementsAre("ann/private", "ann/public"));
}

TEST(Repositories, GitLabListsAGroupWithItsSubgroupsOrElseAUser) {
  CannedForge forge("gitlab");
  forge.answer("/api/v4/groups/a%2Fb/projects", R"([
      {"id": 1, "path_with_namespace": "a/b/c/deep"},
      {"id": 2, "path_with_namespace": "a/b/fork", "forked_from_project": {"id": 1}},
      {"id": 3, "path_with_namespace": "a/b/fork2", "mr_default_target_self": false},
      {"id": 4, "path_with_namespace": "a/b/mirror", "mirror": true},
      {"id": 5, "path_with_namespace": "a/b/old", "archived": true},
      {"id": 6, "path_with_namespace": "a/b/empty", "empty_repo": true},
      {"id": 7, "path_with_namespace": "a/b/gone", "marked_for_deletion_on": "2026-01-01"},
      {"id": 8, "path_with_namespace": "a/b/off", "repository_access_level": "disabled"}])");
  EXPECT_EQ(forge.api().repositories_of("a/b").value(),
            (std::vector<RepositoryRef>{{"a/b/c/deep", "1"}}));
  EXPECT_THAT(forge.targets(), Each(HasSubstr("include_subgroups=true&with_shared=false")));

  forge.answer("/api/v4/users/ann/projects", R"([{"id": 9, "path_with_namespace": "Ann/own"}])");
  EXPECT_THAT(names_below(forge, "ann"), ElementsAre("Ann/own"));
  forge.answer("/api/v4/groups/42/projects", R"([{"id": 9, "path_with_namespace": "other/x"}])");
  EXPECT_THAT(names_below(forge, "42"), ElementsAre("absent"));
}

TEST(Repositories, GiteaFindsTheOwnerWithoutTheScopeForUsers) {
  CannedForge forge("forgejo");
  const std::string search = "/api/v1/repos/search";
  forge.answer("/api/v1/users/nobody", "{}", 403);
  forge.answer(search, R"({"data": [{"full_name": "acme/a", "owner": {"id": 5}},
                                    {"full_name": "acme2/a", "owner": {"id": 6}}]})");
  forge.answer(search + "?limit=50&sort=id&order=asc&exclusive=true&uid=5", R"({"data": [
      {"full_name": "acme/a"}, {"full_name": "acme/b"}, {"full_name": "acme/c", "fork": true},
      {"full_name": "acme/d", "mirror": true}, {"full_name": "acme/e", "archived": true},
      {"full_name": "acme/f", "empty": true}]})");
  EXPECT_THAT(names_below(forge, "Acme"), ElementsAre("acme/a", "acme/b"));
  EXPECT_THAT(names_below(forge, "nobody"), ElementsAre("absent"));
}

TEST(Repositories, AzureListsAProjectAndTakesNoOtherAnswerForAnEmptyList) {
  CannedForge forge("azure", "/org");
  const std::string path = "/org/web%20shop/_apis/git/repositories";
  const std::string project = R"("project": {"id": "p", "name": "Web Shop"})";
  forge.answer(path, R"({"value": [{"name": "new"},
      {"name": "fork", "defaultBranch": "refs/heads/main", "isFork": true},
      {"name": "off", "defaultBranch": "refs/heads/main", "isDisabled": true},
      {"name": "api", "defaultBranch": "refs/heads/main", )" +
                         project + "}]}");
  EXPECT_THAT(names_below(forge, "web shop"), ElementsAre("Web Shop/api"));
  forge.answer(path, "{}");
  EXPECT_THAT(names_below(forge, "web shop"), ElementsAre("error"));
}

TEST(Repositories, AzureSaysWhenTheUrlNamesNoOrganisation) {
  const SecretRef token{.source = SecretRef::Source::env, .name = "CANNED_FORGE_TOKEN"};
  CannedForge::use_token("first");
  const auto api = driver_of(from_name<ForgeType>("azure").value())
                       .connect({.url = "https://dev.azure.com", .token = token});
  EXPECT_THAT(api->remote({"Web Shop/api"}).error().message,
              HasSubstr("set url to https://dev.azure.com/NAME"));
  EXPECT_THAT(CannedForge("azure").api().remote({"Web Shop/api"}).value().url,
              testing::EndsWith("/Web%20Shop/_git/api"));
}

class EveryForge : public testing::TestWithParam<const char*> {};

TEST_P(EveryForge, TakesWhatIsUnknownForAbsent) {
  const CannedForge forge(GetParam());
  EXPECT_EQ(forge.api().pull({"acme/app"}, 3).error().kind, Kind::absent);
  EXPECT_EQ(forge.api().details({"app"}).error().kind, Kind::absent);
  EXPECT_THAT(names_below(forge, "nobody"), ElementsAre("absent"));
  EXPECT_THAT(forge.targets(), Not(Contains(HasSubstr("app/app"))));
}

TEST_P(EveryForge, KeepsAHostileNameInsideItsSegments) {
  const CannedForge forge(GetParam());
  const RepositoryRef hostile{"../a b?x=#%"};
  auto urls = std::vector{forge.api().remote(hostile).value().url};
  EXPECT_FALSE(forge.api().details(hostile));
  EXPECT_FALSE(forge.api().pull(hostile, 1));
  EXPECT_FALSE(forge.api().find_pull(hostile, "main"));
  std::ranges::copy(forge.targets(), std::back_inserter(urls));
  EXPECT_THAT(urls, Each(HasSubstr("a%20b%3Fx%3D%23%25")));
  EXPECT_FALSE(forge.api().repositories_of(".."));
  std::ranges::copy(forge.targets(), std::back_inserter(urls));
  EXPECT_THAT(urls, Each(Not(HasSubstr("/../"))));
}

INSTANTIATE_TEST_SUITE_P(Repositories, EveryForge,
                         testing::Values("github", "gitlab", "forgejo", "azure"));

}  // namespace
}  // namespace troupe::forges
