#include "drivers/forges/submodules.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/integration/forges/canned_forge.hpp"

namespace troupe::forges {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

const Person ann{"11", "ann"};

std::string outcome(const ForgeResult<RepositoryRef>& found) {
  if (found) {
    return found->full_name;
  }
  const bool passes = found.error().kind == ForgeError::Kind::transient;
  return (passes ? "later: " : "never: ") + found.error().message;
}

std::string find(const CannedForge& forge, const std::string& url,
                 const std::optional<Person>& starter = ann, const std::string& root = "acme/app") {
  return outcome(find_submodule(forge.api(), {root}, {root}, url, starter));
}

class Submodules : public testing::Test {
 protected:
  Submodules() {
    add("acme/app", "private");
    add("acme/open", "public");
    add("acme/lib", "private", "read");
  }

  // A repository that is "limited" is a public one of an owner whom only signed-in users see.
  void add(const std::string& name, const std::string& visibility,
           const std::string& anns = "none") {
    const json repository{
        {"id", 1},
        {"full_name", name},
        {"private", visibility == "private"},
        {"owner", {{"visibility", visibility == "limited" ? "limited" : "public"}}},
        {"clone_url", "https://git.acme.org/code/" + name + ".git"},
        {"ssh_url", "ssh://git@ssh.acme.org:2222/" + name + ".git"}};
    forge.answer(path + name, repository.dump());
    forge.answer(path + name + "/collaborators/ann/permission", json{{"permission", anns}}.dump());
  }

  const std::string path = "/gitea/api/v1/repos/";
  CannedForge forge{"forgejo", "/gitea"};
};

TEST_F(Submodules, EachFormOfTheForgesAddressIsUnderstood) {
  for (const auto& url : std::vector<std::string>{
           "../open.git", "../../acme/open", "./../open/", forge.url() + "/gitea/acme/open.git",
           "HTTPS://me:secret@Git.Acme.org:443/code/acme/open.git/",
           "http://git.acme.org/code/acme/%6Fpen", "ssh://git@ssh.acme.org:2222/acme/open.git"}) {
    EXPECT_EQ(find(forge, url), "acme/open") << url;
  }
}

TEST_F(Submodules, ARelativeAddressStartsAtItsParent) {
  add("other/open", "public");
  EXPECT_EQ(outcome(find_submodule(forge.api(), {"acme/app"}, {"other/lib"}, "../open.git", ann)),
            "other/open");
}

TEST_F(Submodules, AnotherHostPortOrPathIsAnotherForge) {
  for (const std::string url :
       {"https://example.org/code/acme/open", "https://git.acme.org@example.org/code/acme/open",
        "https://git.acme.org.example.org/code/acme/open",
        "https://git.acme.org:8443/code/acme/open", "https://git.acme.org/acme/open",
        "https://git.acme.org/codex/acme/open", "git@ssh.acme.org:acme/open.git",
        "../../../acme/open"}) {
    EXPECT_EQ(find(forge, url), "never: it is not on the same forge as this repository") << url;
  }
}

TEST_F(Submodules, AnAmbiguousOrLocalAddressIsRefused) {
  for (const std::string url :
       {"", "acme/open", "/srv/acme/open.git", "file:///acme/open", "../x/../open",
        "../../../../../acme/open", "../open?x", "../open%", "../open%0a",
        "https://git.acme.org/code/x/%2e%2e/acme/open", "https://git.acme.org/code/acme%2Fopen",
        "https://example.org#@git.acme.org/code/acme/open",
        "https://git.acme.org:99999/code/acme/open"}) {
    EXPECT_THAT(find(forge, url), StartsWith("never: its URL is no")) << url;
  }
}

TEST_F(Submodules, APrivateOneNeedsAStarterWhoCanReadItOrTheSameOwner) {
  add("acme/closed", "private");
  add("other/lib", "private", "write");
  EXPECT_EQ(find(forge, "../lib"), "acme/lib");
  EXPECT_EQ(find(forge, "../../other/lib"), "other/lib");
  EXPECT_THAT(find(forge, "../closed"), HasSubstr("the person who started the run"));
  EXPECT_EQ(find(forge, "../closed", std::nullopt), "acme/closed");
  EXPECT_THAT(find(forge, "../../other/lib", std::nullopt), HasSubstr("the same owner"));
}

TEST_F(Submodules, NoneIsMoreSecretThanTheRoot) {
  add("acme/inner", "limited", "read");
  add("acme/app", "limited");
  EXPECT_EQ(find(forge, "../inner"), "acme/inner");
  EXPECT_THAT(find(forge, "../lib"), HasSubstr("this repository is internal"));
  add("acme/app", "public");
  EXPECT_EQ(find(forge, "../open"), "acme/open");
  EXPECT_THAT(find(forge, "../inner"), HasSubstr("gets only public submodules"));
  EXPECT_THAT(find(forge, "../lib"), HasSubstr("gets only public submodules"));
}

TEST_F(Submodules, ARefusalDoesNotTellWhetherTheRepositoryExists) {
  add("acme/closed", "private");
  forge.answer(path + "acme/lib/collaborators/ann/permission", "{}", 403);
  for (const auto* root : {"private", "limited", "public"}) {
    add("acme/app", root);
    EXPECT_THAT(find(forge, "../gone"), StartsWith("never"));
    EXPECT_EQ(find(forge, "../closed"), find(forge, "../gone"));
    EXPECT_EQ(find(forge, "../lib"), find(forge, "../gone"));
  }
}

TEST_F(Submodules, AForgeThatIsDownIsAskedAgainLater) {
  for (const auto* call : {"acme/lib/collaborators/ann/permission", "acme/lib", "acme/app"}) {
    forge.answer(path + call, "{}", 503);
    EXPECT_THAT(find(forge, "../lib"), StartsWith("later"));
  }
}

TEST(SubmodulesOnGitHub, AnInternalRepositoryIsNotPublic) {
  CannedForge forge("github", "/api/v3");
  forge.answer("/api/v3/repos/acme/app",
               R"({"id": 1, "full_name": "acme/app", "private": false,
          "ssh_url": "git@gh.org:acme/app.git"})");
  forge.answer("/api/v3/repos/acme/open",
               R"({"id": 2, "full_name": "Acme/Open", "private": false})");
  forge.answer(
      "/api/v3/repos/acme/inner",
      R"({"id": 3, "full_name": "acme/inner", "private": false, "visibility": "internal"})");
  EXPECT_EQ(find(forge, "git@gh.org:acme/open.git"), "Acme/Open");
  EXPECT_THAT(find(forge, "git@gh.org:acme/inner.git"), HasSubstr("only public submodules"));
}

TEST(SubmodulesOnGitLab, CodeForMembersOnlyNeedsAReporter) {
  CannedForge forge("gitlab");
  forge.answer("/api/v4/projects/acme%2Fweb%2Fapp",
               R"({"id": 1, "path_with_namespace": "acme/web/app", "visibility": "private",
                   "ssh_url_to_repo": "git@gl.org:acme/web/app.git"})");
  forge.answer("/api/v4/projects/acme%2Flib",
               R"({"id": 2, "path_with_namespace": "acme/lib", "visibility": "public",
                   "repository_access_level": "private"})");
  forge.answer("/api/v4/projects/2/members/all/11", R"({"access_level": 10})");
  EXPECT_THAT(find(forge, "../../lib.git", ann, "acme/web/app"), StartsWith("never"));
  EXPECT_EQ(find(forge, "../../lib.git", std::nullopt, "acme/web/app"), "acme/lib");
  forge.answer("/api/v4/projects/2/members/all/11", R"({"access_level": 20})");
  EXPECT_EQ(find(forge, "git@gl.org:acme/lib.git", ann, "acme/web/app"), "acme/lib");
}

TEST(SubmodulesOnAzure, TheOrganisationIsTheForgeAndTheProjectTheOwner) {
  CannedForge forge("azure", "/org");
  forge.answer("/org/acme/_apis/git/repositories/app",
               R"({"name": "app", "project": {"id": "p1", "name": "acme"},
                   "remoteUrl": "https://org@dev.azure.com/org/acme/_git/app",
                   "sshUrl": "git@ssh.dev.azure.com:v3/org/acme/app"})");
  forge.answer("/org/Web%20Shop/_apis/git/repositories/lib",
               R"({"name": "lib", "project": {"id": "p2", "name": "Web Shop"}})");
  forge.answer("/org/_apis/graph/descriptors/p2", R"({"value": "scope"})");
  forge.answer("/org/_apis/graph/descriptors/11", R"({"value": "ann"})");
  forge.answer("/org/_apis/graph/groups",
               R"({"value": [{"displayName": "Readers", "descriptor": "readers"}]})");
  forge.answer("/org/_apis/graph/memberships/ann",
               R"({"value": [{"containerDescriptor": "readers"}]})");
  for (const std::string url :
       {"../../../Web Shop/_git/lib", "https://dev.azure.com/org/Web%20Shop/_git/lib",
        "git@ssh.dev.azure.com:v3/org/Web%20Shop/lib"}) {
    EXPECT_EQ(find(forge, url), "Web Shop/lib") << url;
    EXPECT_THAT(find(forge, url, std::nullopt), HasSubstr("the same owner")) << url;
  }
  EXPECT_THAT(find(forge, "https://dev.azure.com/else/Web%20Shop/_git/lib"),
              HasSubstr("not on the same forge"));
}

}  // namespace
}  // namespace troupe::forges
