// These tests cover the mirror, the choice of a commit, and the connection to the server.

#include <csignal>
#include <future>

#include <sys/wait.h>

#include "drivers/posix/stopping.hpp"
#include "tests/integration/repositories/forge_fixture.hpp"

namespace troupe::repositories {
namespace {

const std::string refs = "git for-each-ref --format='%(refname)'";
const std::string await_request = "until [ -s requests ]; do sleep 0.01; done";

TEST_F(Repositories, ACheckoutHasHistoryAndKnowsNeitherTokenNorMirror) {
  change_main(
      "put b b; git tag v1; git push -q origin v1 HEAD:refs/heads/other HEAD:refs/pull/9/head");
  const auto checkout = start();
  EXPECT_EQ(checkout.commit, on_server("git rev-parse main"));
  EXPECT_EQ(checkout.default_branch, "main");
  EXPECT_EQ(in_checkout("git status -sb; git log --format=%s; cat b"), "## main\nchange\nfirst\nb");
  EXPECT_EQ(in_checkout(refs),
            "refs/heads/main\nrefs/remotes/origin/HEAD\nrefs/remotes/origin/main\nrefs/remotes/"
            "origin/other\nrefs/tags/v1");
  EXPECT_EQ(in_checkout("git fetch origin other; git checkout -q other; git push 2>&1 | grep -c "
                        "Troupe-publishes"),
            "1");
  EXPECT_EQ(
      in(root, "grep -rl t0ken state || :; grep -rl -e mirrors -e 127.0 state/checkouts || :"), "");
  EXPECT_EQ(in_checkout("find .git/objects -type f -links 1"), "");
  in_checkout("touch junk");
  start();
  EXPECT_EQ(in_checkout("rm -rf $ROOT/state/mirrors; git fsck; ls"), "a\nb");
}

TEST_F(Repositories, TheBranchIsTakenWhileItExistsAndTheDefaultBranchMayChange) {
  order.branch = "troupe/issue-1";
  EXPECT_FALSE(start().on_branch);
  by_people("put b b; save b; git push -q origin HEAD:refs/heads/troupe/issue-1");
  EXPECT_TRUE(start().on_branch);
  EXPECT_EQ(in_checkout("git status -sb; git diff --name-only main"), "## work\nb");
  on_server("git branch -m troupe/issue-1 troupe; git symbolic-ref HEAD refs/heads/troupe");
  const auto checkout = start();
  EXPECT_FALSE(checkout.on_branch);
  EXPECT_EQ(checkout.default_branch, "troupe");
}

TEST_F(Repositories, AForkCalledMainIsAtTheEventsCommitThoughItHasMovedOn) {
  open_pull("put b event");
  by_people("put b later; save later; git push -q origin HEAD:refs/pull/1/head");
  order.local_branch = "main";
  set_fault("old-protocol");  // That protocol hands out no commit by its id.
  EXPECT_EQ(start().commit, order.pull->commit);
  EXPECT_EQ(in_checkout("git rev-parse HEAD"), order.pull->commit);
  EXPECT_EQ(in_checkout("git status -sb; cat b; git diff --name-only origin/main"),
            "## main\nevent\nb");
  EXPECT_EQ(in_checkout(refs),
            "refs/heads/main\nrefs/remotes/origin/HEAD\nrefs/remotes/origin/main");
}

TEST_F(Repositories, AMergeRefLeadsToTheCommitAndItsBaseIsThere) {
  by_people("git push -q origin main:refs/heads/release");
  open_pull("put b b");
  by_people(
      "git checkout -q --detach main; git merge -q --no-ff -m merge HEAD@{1};"
      "git push -q origin HEAD:refs/pull/1/merge :refs/pull/1/head");
  order.pull->fetch_ref = "refs/pull/1/merge";
  order.pull->base_branch = "release";
  set_fault("old-protocol");
  start();
  EXPECT_EQ(in_checkout("git log --format=%s origin/release..; git log --format=%s release.."),
            "pull\npull");
}

TEST_F(Repositories, ACommitThatWasForcedAwayIsFetchedByItsIdUntilItIsGone) {
  open_pull("put b b");
  by_people("git push -qf origin main:refs/pull/1/head");
  EXPECT_EQ(start().commit, order.pull->commit);
  on_server("git gc -q --prune=now; rm -rf $ROOT/state");
  for (const char* fault : {"none", "old-protocol"}) {
    set_fault(fault);
    EXPECT_THAT(check_out(mirror, order), fails_as(absent, "is gone")) << fault;
  }
}

TEST_F(Repositories, NamesAreNeverOptionsOrRefspecs) {
  open_pull("put b b");
  const auto main = on_server("git rev-parse main");
  order.pull->base_branch = "--all";
  order.local_branch = "--help";
  for (const char* ref : {"--upload-pack=x", "refs/pull/1/head:refs/heads/main", "refs/*", ""}) {
    order.pull->fetch_ref = ref;
    start();
    EXPECT_EQ(in_checkout("git rev-parse origin/main"), main) << ref;
  }
  for (const char* commit : {"main", "--all", "abc123"}) {
    order.pull->commit = commit;
    EXPECT_THAT(check_out(mirror, order), fails_as(refused, "whole id"));
  }
  order.pull->commit = on_server("git rev-parse main^{tree}");
  EXPECT_THAT(check_out(mirror, order), fails_as(absent, "is gone"));
  order.pull.reset();
  order.branch = "main~0";
  EXPECT_FALSE(start().on_branch);
  order.local_branch = "a..b";
  EXPECT_THAT(check_out(mirror, order), fails_as(refused, "name"));
}

TEST_F(Repositories, ATreeThatWritesToGitsFolderIsRefused) {
  open_pull(":");
  order.pull->commit = on_server(R"sh(
    tree=$(printf '040000 tree %s\t.git\n' $(git rev-parse main^{tree}) | git mktree)
    git commit-tree -m bad $tree)sh");
  EXPECT_THAT(check_out(mirror, order), fails_as(refused, "invalid path"));
}

TEST_F(Repositories, FailuresAreSortedAndHoldNoToken) {
  for (const auto& [status, kind] : {std::pair{"403", denied},
                                     {"404", absent},
                                     {"429", transient},
                                     {"503", transient},
                                     {"400", refused},
                                     {"302", refused}}) {
    set_fault(status);
    const auto answer = check_out(mirror, order);
    ASSERT_THAT(answer, fails_as(kind, "")) << status;
    EXPECT_THAT(answer.error().message, Not(HasSubstr("t0ken")));
  }
  EXPECT_THAT(in(root, "cat requests"), Not(HasSubstr("elsewhere")));
  set_fault("none");
  on_server("git update-ref -d refs/heads/main");
  EXPECT_THAT(check_out(mirror, order), fails_as(absent, "is empty"));
  mirror.remote.authorization = "Bearer wrong";
  EXPECT_THAT(check_out(mirror, order), fails_as(denied, "token"));
  mirror.remote.url = root / "repo.git";
  EXPECT_THAT(check_out(mirror, order), fails_as(refused, "https://"));
}

TEST_F(Repositories, TheNodesProxyApplies) {
  ::setenv("HTTP_PROXY", mirror.remote.url.substr(0, mirror.remote.url.rfind('/')).c_str(), 1);
  ::unsetenv("http_proxy");
  start();
  EXPECT_THAT(in(root, "cat requests"),
              Not(HasSubstr("http://")));  // Loopback is reached directly.
  mirror.remote.url = "http://forge.invalid/repo.git";
  set_fault("403");
  EXPECT_THAT(check_out(mirror, order), fails_as(denied, ""));
  ::unsetenv("HTTP_PROXY");
  EXPECT_THAT(in(root, "cat requests"), HasSubstr("http://forge.invalid/repo.git"));
}

TEST_F(Repositories, AStalledTransferEndsByItselfOrWithTheProcess) {
  set_fault("stall");
  auto call = std::async(std::launch::async, [&] { return check_out(mirror, order); });
  in(root, await_request);
  process_is_stopping = true;
  EXPECT_THAT(call.get(), fails_as(transient, "stopping"));
  process_is_stopping = false;
  ::setenv("GIT_HTTP_LOW_SPEED_TIME", "1", 1);
  EXPECT_THAT(check_out(mirror, order), fails_as(transient, "too slow"));
  ::unsetenv("GIT_HTTP_LOW_SPEED_TIME");
}

TEST_F(Repositories, AGitThatOutlivesTheNodeKeepsTheMirrorLocked) {
  set_fault("stall");
  const pid_t node = ::fork();
  if (node == 0) {
    ::_exit(check_out(mirror, order) ? 0 : 1);
  }
  in(root, await_request);
  ::kill(node, SIGKILL);
  ::waitpid(node, nullptr, 0);
  EXPECT_EQ(in(mirror.folder, "flock -n . echo free || echo held"), "held");
}

TEST_F(Repositories, WhatAKilledCallLeavesIsNoObstacle) {
  open_pull("put b b; put AGENTS.md theirs");
  for (std::chrono::microseconds delay(5000);
       !kill_after(delay, [&] { static_cast<void>(check_out(mirror, order)); }); delay *= 2) {
  }
  in(mirror.folder, "touch config.lock HEAD.lock refs/heads/main.lock objects/pack/tmp_pack_x");
  change_main("put c c");
  start();
  EXPECT_EQ(in_checkout("git status -s; ls; git show main:c"), "a\nb\nc");
  EXPECT_EQ(in(mirror.folder, "find . -name '*.lock' -o -name 'tmp_*'"), "");
}

TEST_F(Repositories, JobsShareAMirrorWhosePruningHurtsNoCheckout) {
  open_pull("put b first");
  const auto first = order;
  std::vector<std::future<ForgeResult<Checkout>>> calls;
  for (const char* name : {"x", "y", "z"}) {
    auto own = order;
    own.folder = root / name;
    calls.push_back(std::async(std::launch::async, check_out, mirror, own));
  }
  for (auto& call : calls) {
    EXPECT_EQ(value_of(call.get()).commit, first.pull->commit);
  }
  for (int round = 0; round < 20; ++round) {
    open_pull("put b " + std::to_string(round));
    start();
  }
  EXPECT_EQ(in(mirror.folder, "git cat-file -e " + first.pull->commit + " || echo gone"), "gone");
  EXPECT_EQ(in(root / "x", "git fsck --no-dangling; git show HEAD:b"), "first");
}

TEST_F(Repositories, ASpareIsUsedAgainAndEndsUpAsAFreshCheckoutWould) {
  change_main("put d/same same; put gone gone; put AGENTS.md ours; put docs/CLAUDE.md ours");
  order.spares = {root / "state/spares", "repo", root / "state/checkouts/run/copy"};
  open_pull("rm -r gone docs; put AGENTS.md theirs; put .gitignore '!*'; put b b");
  start();
  const auto* const identity = "stat -c '%i %z' d/same";
  const auto first = in_checkout(identity);
  give_back(order.folder, *order.spares);
  EXPECT_EQ(in_checkout("ls -A"), ".git");
  change_main("rm -r docs; put a newer");
  order.pull.reset();
  start();
  EXPECT_EQ(in_checkout(identity), first);
  EXPECT_EQ(in_checkout("diff -r -x .git . $ROOT/people; git status -s"), "");

  give_back(order.folder, *order.spares);
  change_main("put .gitattributes '* eol=crlf'");
  start();
  EXPECT_EQ(in_checkout("cat d/same"), "same\r");
}

TEST_F(Repositories, Sha256RepositoriesWork) {
  in(root,
     "rm -rf repo.git people; export GIT_DEFAULT_HASH=sha256; git init -q --bare -b main repo.git;"
     "git init -q -b main people; cd people; put a a; save first; git push -q ../repo.git main");
  EXPECT_EQ(start().commit.size(), 64);
  in_checkout("put b b");
  EXPECT_EQ(value_of(push_to("new")), Pushed::arrived);
}

}  // namespace
}  // namespace troupe::repositories
