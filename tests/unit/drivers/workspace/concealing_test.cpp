#include "drivers/workspace/concealing.hpp"

#include <gmock/gmock.h>

#include "drivers/workspace/change_policy.hpp"

namespace troupe::layers {
namespace {

using testing::HasSubstr;
using testing::Not;

class Concealing : public testing::Test {
 protected:
  bool conceals(const std::string& path, const Change& change, const Contents& contents = {}) {
    findings.changes[path] = change;
    return !why_concealed(findings, {path, change}, contents, secrets).empty();
  }

  bool conceals_commits(const std::string& name, const std::string& body) {
    const auto header = "diff --git a/" + name + " b/" + name + '\n';
    const auto text = concealed_commits(findings, header + body + "+visible\n", secrets);
    EXPECT_THAT(text, HasSubstr("#> " + header));
    return text.find("visible") == std::string::npos;
  }

  Findings findings{.hidden = {".env"}, .marks_secrets = true};
  SecretFinder secrets{{"say \"friend\"", "first\nsecond"}};
};

TEST_F(Concealing, CoversEitherSideAndEachForm) {
  EXPECT_FALSE(conceals("Jenkinsfile", {.withheld = true}, {"old", "new"}));
  EXPECT_TRUE(conceals("a", {}, {"say \"friend\"", "new"}));
  EXPECT_TRUE(conceals("a", {}, {"old", R"({"word": "say \"friend\""})"}));
  EXPECT_TRUE(conceals(".env", {}));
  EXPECT_THAT(why_concealed(findings, {"first\nsecond", {}}, {}, secrets), Not(HasSubstr("first")));
}

TEST_F(Concealing, TrustsAMarkOnceTheSecretHasBeenReplaced) {
  EXPECT_TRUE(conceals("marked", {.is_secret = true}));
  EXPECT_TRUE(conceals("moved", {.moved_from = "marked"}));
  findings = {.remark = secrets_remark};
  EXPECT_TRUE(conceals("from an earlier release", {.withheld = true}));
  EXPECT_FALSE(conceals("applied", {}));
}

TEST_F(Concealing, NamesOnlyTheFilesOfCommitsThatMayShowASecret) {
  EXPECT_FALSE(conceals_commits(".env.example", "+first\n"));
  EXPECT_TRUE(conceals_commits(".env", ""));
  EXPECT_TRUE(conceals_commits("a", "-first\n-second\n"));
  EXPECT_TRUE(conceals_commits("a", " first\n-other\n+second\n"));
  EXPECT_TRUE(conceals_commits("a", "GIT binary patch\n"));
  findings.secret_in_commits = true;
  EXPECT_TRUE(conceals_commits("a", ""));
}

}  // namespace
}  // namespace troupe::layers
