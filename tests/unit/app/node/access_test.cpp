#include <gmock/gmock.h>

#include "app/api/access_json.hpp"
#include "app/node/control/access_rules.hpp"
#include "app/node/known_rights.hpp"
#include "app/node/listener/site.hpp"
#include "app/node/visible_changes.hpp"

namespace troupe {
namespace {

Scope only_the_pond() { return RepositoryScope{{"gitea"}, {"acme/pond"}}; }

Site site_at(WebAddress url) { return {"", {std::move(url)}}; }

TEST(Access, AScopeCoversARepositoryOfItsOwnForgeInAnyCase) {
  EXPECT_TRUE(covers(only_the_pond(), RepositoryName{{"gitea"}, "Acme/Pond"}));
  EXPECT_FALSE(covers(only_the_pond(), RepositoryName{{"github"}, "acme/pond"}));
  EXPECT_FALSE(covers(only_the_pond(), RepositoryName{{"gitea"}, "acme/pond2"}));
  EXPECT_FALSE(covers(only_the_pond(), std::nullopt));
  EXPECT_TRUE(covers(std::nullopt, std::nullopt));
}

TEST(Access, ACallerThatIsUnsetOrUnreadableMayDoNothing) {
  for (const auto& caller : {Caller{}, read_caller(""), read_caller(R"({"role":"admin"})")}) {
    EXPECT_FALSE(covers(caller.scope, std::nullopt));
    for (const auto permission :
         {Permission::owner, Permission::admin, Permission::operate, Permission::view_node}) {
      EXPECT_FALSE(check_permission(caller, permission));
    }
  }
}

TEST(Access, AnotherNodeGetsTheRoleAndTheScopeButNeverTheSocket) {
  const auto member = read_caller(caller_text({"kim", AccessRole::operate, only_the_pond()}));
  EXPECT_TRUE(check_permission(member, Permission::operate));
  EXPECT_FALSE(check_permission(member, Permission::view_node));
  EXPECT_TRUE(covers(member.scope, RepositoryName{{"gitea"}, "acme/pond"}));
  const auto owner = read_caller(caller_text({"root", AccessRole::admin, std::nullopt, true}));
  EXPECT_TRUE(check_permission(owner, Permission::admin));
  EXPECT_FALSE(check_permission(owner, Permission::owner));
}

TEST(Access, AnAnswerOfTheForgeIsBelievedBrieflyForActingAndLongerForReading) {
  using namespace std::chrono_literals;
  const Instant asked(1h);
  const KnownRights rights{
      {"a/yes", {true, asked}}, {"a/no", {false, asked}}, {"a/down", {{}, asked}}};
  const auto due = [&](RightsFor purpose, Duration later) {
    return due_for_asking(rights, {"A/Yes", "a/no", "a/down", "a/new"}, purpose, asked + later);
  };
  using testing::ElementsAre;
  EXPECT_THAT(due(RightsFor::reading, 2s), ElementsAre("a/new"));
  EXPECT_THAT(due(RightsFor::reading, 1min), ElementsAre("A/Yes", "a/down", "a/new"));
  EXPECT_THAT(due(RightsFor::reading, 5min), testing::SizeIs(4));
  EXPECT_THAT(due(RightsFor::acting, 2s), testing::SizeIs(4));
  EXPECT_THAT(scope_among(rights, {}, {"a/yes", "a/down"}).value().scope.folded_names,
              ElementsAre("a/yes"));
  EXPECT_EQ(scope_among(rights, {}, {"a/no", "a/down"}).error().fault, Fault::unavailable);
}

TEST(Access, OnlyTheSitesNameOrAnAddressIsItsHost) {
  const auto site = site_at({true, "troupe.example.org", 443});
  for (const auto* host : {"Troupe.example.org", "10.0.0.1:8740", "[::1]:8740", "localhost"}) {
    EXPECT_TRUE(is_own_host(site, host)) << host;
  }
  for (const auto* host : {"", "example.org", "troupe.example.org.test", "127.0.0.1.test", "["}) {
    EXPECT_FALSE(is_own_host(site, host)) << host;
  }
}

TEST(Access, ACookieIsFoundByItsWholeName) {
  const auto site = site_at({false, "localhost", 874});
  EXPECT_EQ(
      cookie_value(site, Cookie::session, "troupe-8740=a; troupe-874-sign-in=b; troupe-874=c"),
      "c");
  EXPECT_EQ(cookie_value(site, Cookie::session, "xtroupe-874=a"), "");
}

TEST(Access, ABrowserIsSentOnlyToAPathOfTheSite) {
  EXPECT_EQ(safe_path("/runs?search=a+b%2F"), "/runs?search=a+b%2F");
  for (const auto* path : {"", "//example.org", "/\\example.org", "@example.org", "/a\r\nb: c"}) {
    EXPECT_EQ(safe_path(path), "/") << path;
  }
}

TEST(Access, AnEventTellsOnlyOfWhatIsInScope) {
  const RepositoryName garden{{"gitea"}, "acme/garden"};
  RecentChanges changes{.entries = {{EventKind::ended, RunId{"a"}, RunId{"a"}, garden},
                                    {EventKind::delivery_decided, {}, {}, garden},
                                    {EventKind::exec_asked}}};
  const AttemptProgress progress{.printed = {{{{"a"}, 1}, {"a"}, garden}}};
  EXPECT_EQ(visible_change(changes, progress, only_the_pond()), std::nullopt);
  EXPECT_EQ(visible_change(changes, progress, std::nullopt),
            R"({"runs":["a"],"output":["a"],"deliveries":true,"rules":false,"node":true,)"
            R"("everything":false})");
  changes.entries.push_back(
      {EventKind::ended, RunId{"child"}, RunId{"b"}, RepositoryName{{"gitea"}, "acme/pond"}});
  EXPECT_THAT(visible_change(changes, progress, only_the_pond()).value_or(""),
              testing::StartsWith(R"({"runs":["b","child"],"output":[],"deliveries":false)"));
}

}  // namespace
}  // namespace troupe
