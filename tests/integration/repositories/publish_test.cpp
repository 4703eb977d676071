// These tests cover proposals, patches and pushes. The job works in the checkout itself, as without
// a sandbox.

#include <fstream>

#include "tests/integration/repositories/forge_fixture.hpp"

namespace troupe::repositories {
namespace {

class Publishing : public Repositories {
 protected:
  Proposal after(const std::string& script) {
    start();
    in_checkout(script);
    return proposed();
  }

  // Returns a line for each commit, oldest first, and one for each file that it changes.
  std::string story(const Proposal& made) const {
    return in_checkout("git log --reverse --no-renames --format=%s: --name-only " + base + ".." +
                       made.commit.value() + " | grep .");
  }
};

TEST_F(Publishing, CommitsAreKeptAndTheRestIsOneMore) {
  change_main("put .gitignore build");
  const auto made = after("put b b; save one; save empty; rm a; save two; put c c; put build/x x");
  EXPECT_EQ(story(made), "one:\nb\nempty:\ntwo:\na\nThe rest:\nc");
  EXPECT_THAT(made.files, ElementsAre("a", "b", "c"));
  EXPECT_EQ(made.remark, "");
  EXPECT_EQ(in_checkout("git log -3 --format='%an %cn' " + *made.commit + " | uniq"),
            "Troupe Troupe");
  in(root, "now=$(date +%s); while [ $(date +%s) = $now ]; do sleep 0.05; done");
  EXPECT_EQ(proposed().commit, made.commit);
}

TEST_F(Publishing, NoChangeIsNoCommit) {
  change_main(
      "printf 'x\\r\\n' >dos; printf 'x\\n' >x.bat; save raw; put .gitattributes '* eol=crlf';"
      "git add .gitattributes; git commit -qm rules; git push -q origin main; exit");
  EXPECT_FALSE(after("touch *").commit);
  EXPECT_FALSE(after("put b b; git add b; git commit -qm b; rm b").commit);
}

TEST_F(Publishing, EveryKindOfChangeArrivesByPatchToo) {
  change_main(varied_files);
  const auto made = after(varied_edits);
  const auto tree = in_checkout("git add -A; git write-tree");
  EXPECT_EQ(in_checkout("git rev-parse " + made.commit.value() + "^{tree}"), tree);
  std::ofstream(root / "patch") << value_of(patch_of(proposal, *made.commit));
  EXPECT_EQ(by_people("git am -q ../patch; git rev-parse HEAD^{tree}"), tree);
}

TEST_F(Publishing, AProtectedPathInAnyCommitLeavesOneCommit) {
  const auto made =
      after("put .github/workflows/ci.yml x; put b b; save one; rm -r .github; save two");
  EXPECT_EQ(story(made), "The rest:\nb");
  EXPECT_THAT(made.withheld, ElementsAre(".github/workflows/ci.yml"));
  EXPECT_THAT(made.remark,
              HasSubstr("squashed into one, because they change files that are withheld"));
  proposal.allow_changes = {".github/workflows/*.yml"};
  EXPECT_THAT(story(proposed()), testing::StartsWith("one:\n.github"));
}

TEST_F(Publishing, WhatProtectedLinksLeadToAndFoldersAboveAreProtected) {
  change_main("put ci/real x; ln -s ci/real Jenkinsfile; put sub/.travis.yml x; put sub/free x");
  const auto made = after("put ci/real job; rm -r sub; put sub file; ln -s ci .github");
  EXPECT_EQ(story(made), "The rest:\nsub/free");
  EXPECT_THAT(made.withheld, ElementsAre(".github", "ci/real", "sub", "sub/.travis.yml"));
}

TEST_F(Publishing, AnAmendedOrOverlongHistoryBecomesOneCommit) {
  auto made = after("put b b; git add b; git commit -q --amend -m other");
  EXPECT_EQ(story(made), "other:\nb");
  EXPECT_THAT(made.remark, HasSubstr("never forces"));
  made = after("put b b; for i in $(seq 101); do git commit -q --allow-empty -m $i; done");
  EXPECT_EQ(story(made), "The rest:\nb");
  EXPECT_THAT(made.remark, HasSubstr("more than 100"));
}

// This fixture has a pull request that changes `a` and `Jenkinsfile`, and a main that has moved on.
class Merging : public Publishing {
 protected:
  void diverge(const std::string& on_main) {
    change_main("put Jenkinsfile old");
    open_pull("put a pull; put Jenkinsfile pull");
    change_main(on_main);
  }

  std::string show(const Proposal& made, const std::string& path) const {
    return in_checkout("git show " + made.commit.value() + ':' + path);
  }

  std::string pull_files(const Proposal& made) const {
    return in_checkout("git diff --name-only origin/main..." + made.commit.value());
  }
};

TEST_F(Merging, WhatCameWithTheBaseIsNoChangeOfTheJobs) {
  diverge("put .github/workflows/ci.yml main; put AGENTS.md main; put c c");
  for (const char* script : {"git merge -q origin/main", "git rebase -q origin/main",
                             "git merge -q --no-commit origin/main"}) {
    const auto made = after(script);
    EXPECT_THAT(made.withheld, IsEmpty()) << script;
    EXPECT_EQ(in_checkout("git log -1 --format=%P " + made.commit.value()),
              base + ' ' + on_server("git rev-parse main"));
    EXPECT_EQ(pull_files(made), "Jenkinsfile\na");
  }
}

TEST_F(Merging, AMergeCannotCarryAProtectedChange) {
  diverge("put .github/workflows/ci.yml main");
  const auto made =
      after("git merge -q --no-commit origin/main; put .github/workflows/ci.yml job; save merge");
  EXPECT_THAT(made.withheld, ElementsAre(".github/workflows/ci.yml"));
  EXPECT_EQ(show(made, ".github/workflows/ci.yml"), "main");
  EXPECT_EQ(pull_files(made), "Jenkinsfile\na");
}

TEST_F(Merging, NorCanAnotherBranchThatIsMergedIn) {
  by_people(
      "git checkout -qb other; put .travis.yml x; put c c; save other; git push -q origin other");
  const auto made = after("put b b; save b; git merge -q origin/other");
  EXPECT_THAT(made.withheld, ElementsAre(".travis.yml"));
  EXPECT_EQ(pull_files(made), "b\nc");
}

TEST_F(Merging, AConflictInAProtectedFileIsTheBasesOrAPersonsToResolve) {
  diverge("put Jenkinsfile main");
  EXPECT_EQ(show(after("git merge -q -X theirs origin/main"), "Jenkinsfile"), "main");
  const auto made = after("git merge -q -X ours origin/main");
  EXPECT_FALSE(made.commit);
  EXPECT_THAT(made.remark, HasSubstr("resolved a conflict in Jenkinsfile"));
  proposal.allow_changes = {"Jenkinsfile"};
  EXPECT_EQ(show(proposed(), "Jenkinsfile"), "pull");
}

TEST_F(Merging, UnfinishedWorkIsPublishedOnlyForAPerson) {
  diverge("put a main");
  for (const char* script : {"git rebase origin/main || :", "git merge origin/main || :",
                             "git merge origin/main || git add -A"}) {
    const auto made = after(script);
    EXPECT_FALSE(made.commit) << script;
    EXPECT_THAT(made.remark, HasSubstr("unfinished"));
  }
  proposal.insists = true;
  EXPECT_THAT(show(proposed(), "a"), HasSubstr("<<<<<<<"));
}

TEST_F(Merging, LookingAtAnotherBranchUndoesNothing) {
  diverge("put c c");
  EXPECT_FALSE(after("git checkout -q main").commit);
  by_people("git push -q origin " + base + ":refs/heads/ahead; git checkout -q " + base +
            "; put e e; save e; git push -q origin HEAD:ahead");
  EXPECT_FALSE(after("git checkout -q ahead").commit);
  EXPECT_EQ(story(after("git checkout -qb own; git merge -q origin/ahead")), "e:\ne");
  EXPECT_EQ(story(after("put b b; save b; git checkout -q main; put d d")), "b:\nb\nThe rest:\nd");
  EXPECT_EQ(pull_files(after("git checkout -qb fix origin/main; put b b; save b")),
            "Jenkinsfile\na\nb");
}

TEST_F(Merging, ABinaryConflictThatNobodyTouchedIsUnresolved) {
  diverge("printf 'main\\0' >a");
  EXPECT_FALSE(after("git merge origin/main || :").commit);
  EXPECT_EQ(show(after("git merge origin/main || git add a"), "a"), "pull");
}

TEST_F(Publishing, AScratchBranchOrABackportDoesNotTakeThePlaceOfTheWork) {
  by_people("git checkout -qb release; put version 1; save release; git push -q origin release");
  change_main("put c c");
  auto made =
      after("put b b; save fix; git checkout -qb backport origin/release; git cherry-pick main");
  EXPECT_EQ(story(made), "fix:\nb");
  EXPECT_THAT(made.remark, HasSubstr("commits in backport are not published"));
  order.branch = "release";
  made = after("git checkout -qb scratch; put junk x; save junk; git checkout -q -; put version 2");
  EXPECT_EQ(story(made), "The rest:\nversion");
  EXPECT_TRUE(made.other_commits.contains("scratch"));
}

TEST_F(Publishing, CommitsThatChangeOnlyTheIndexStand) {
  change_main("printf 'x\\r\\n' >dos");
  EXPECT_EQ(story(after("put .gitattributes '* text=auto'; git add .gitattributes; git add "
                        "--renormalize .; git commit -qm normal")),
            "normal:\n.gitattributes\ndos");
  EXPECT_EQ(story(after("git update-index --chmod=+x a; git commit -qm mode")), "mode:\na");
}

TEST_F(Publishing, AFileInTheWrongEncodingIsWithheldAlone) {
  change_main("put .gitattributes '*.ini text working-tree-encoding=UTF-16'");
  const auto made = after("put a.ini plain; put b b");
  EXPECT_THAT(made.files, ElementsAre("b"));
  EXPECT_THAT(made.withheld, ElementsAre("a.ini"));
}

TEST_F(Publishing, ACopyInALeftoverIsNoMove) {
  const auto made = after(
      "git worktree add -q --detach tree; mkdir .venv; cp a .venv; (cd .venv; touch $(seq 120)); "
      "git rm -q a; git commit -qm gone");
  EXPECT_THAT(made.files, ElementsAre("a"));
  EXPECT_THAT(made.withheld, ElementsAre(".venv/", "tree/"));
}

TEST_F(Publishing, AFileThatIsTakenOutOfGitAndIgnoredIsDeleted) {
  EXPECT_EQ(story(after("git rm -q --cached a; put .gitignore a; save out")),
            "out:\n.gitignore\na");
}

TEST_F(Publishing, AMoveIsWithheldOnBothSidesOrPublishedOnBoth) {
  change_main("put .gitignore lib; put helpers/h h; put run.sh run");
  const auto made = after("mv helpers lib; mv run.sh Jenkinsfile");
  EXPECT_THAT(made.files, ElementsAre("helpers/h", "lib/h"));
  EXPECT_THAT(made.withheld, ElementsAre("Jenkinsfile", "run.sh"));
}

TEST_F(Publishing, SecretsReachNoCommit) {
  proposal.secrets = {"hunter\n22", "s3cret", "short"};
  auto made =
      after("put b short; printf '\\0hunter\\n22' >key; ln -s s3cret link; put s3cret.txt x");
  EXPECT_EQ(story(made), "The rest:\nb");
  EXPECT_THAT(made.withheld, ElementsAre("key", "link", Not(HasSubstr("s3cret"))));
  EXPECT_EQ(story(after("put b s3cret; save one; put b clean; save two")), "The rest:\nb");
  made = after("put b b; save 'It is s3cret'");
  EXPECT_EQ(story(made), "Commit with a withheld message:\nb");
  EXPECT_THAT(made.remark, HasSubstr("message"));
}

TEST_F(Publishing, SubmodulesAndHugeFilesStayAsTheyAre) {
  change_main(
      "put .gitmodules ''; for m in kept moved filled; do mkdir $m;"
      "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),$m; done");
  const auto made = after(
      "git update-index --cacheinfo 160000,$(git rev-parse HEAD),moved; git commit -qm bump;"
      "put filled/x x; put .gitmodules '#'; git init -q inner; put inner/x x; put b b;"
      "truncate -s 101M huge");
  EXPECT_EQ(story(made), "bump:\nb");
  EXPECT_THAT(made.withheld, ElementsAre(".gitmodules", "filled", "huge", "inner/", "moved"));
}

TEST_F(Publishing, ListsAreBounded) {
  const auto made = after("touch $(seq 1001)");
  EXPECT_EQ(made.files.size(), 1000);
  EXPECT_THAT(made.remark, HasSubstr("1000 of 1001"));
}

TEST_F(Publishing, TheCheckoutsConfigAndHooksDoNotCount) {
  after(R"sh(
    put b b; put .gitattributes '* filter=x'
    git config filter.x.clean "touch $ROOT/ran"; git config core.fsmonitor "touch $ROOT/ran"
    git config url.$ROOT/nowhere.insteadOf http://
    put .git/hooks/pre-push "touch $ROOT/ran"; chmod +x .git/hooks/pre-push)sh");
  EXPECT_EQ(value_of(push_to("new")), Pushed::arrived);
  EXPECT_FALSE(fs::exists(root / "ran"));
}

TEST_F(Publishing, APushCanBeRepeatedWhateverHappenedSince) {
  const auto made = after("head -c 2000000 /dev/urandom >b");
  set_fault("lose-answer");
  in_checkout("put b small");
  EXPECT_THAT(push_to("troupe/issue-1"), fails_as(transient, ""));
  set_fault("read-only");
  EXPECT_EQ(value_of(push_to("troupe/issue-1")), Pushed::arrived);
  by_people("git pull -q origin troupe/issue-1; save more; git push -q origin HEAD:troupe/issue-1");
  EXPECT_EQ(value_of(push_to("troupe/issue-1")), Pushed::arrived);
  EXPECT_EQ(on_server("git log --format=%s troupe/issue-1"), "more\nThe rest\nfirst");
  set_fault("none");
  EXPECT_EQ(value_of(push(mirror, order.folder, *made.commit, "large")), Pushed::arrived);
  EXPECT_EQ(on_server("git rev-parse large"), made.commit);
}

TEST_F(Publishing, ABranchThatMovedWasRewoundOrWasDeletedIsLeftAlone) {
  by_people("put b b; save b; git push -q origin HEAD:refs/heads/topic");
  order.branch = "topic";
  after("put c c");
  for (const char* change : {"save more; git push -q origin HEAD:topic",
                             "git push -qf origin HEAD~2:topic", "git push -q origin :topic"}) {
    by_people(change);
    const auto before = on_server("git show-ref");
    EXPECT_EQ(value_of(push_to("topic")), Pushed::moved) << change;
    EXPECT_EQ(on_server("git show-ref"), before);
  }
  EXPECT_EQ(value_of(push_to("topic-2")), Pushed::arrived);
}

TEST_F(Publishing, RefusalsAreSorted) {
  after("put b b");
  const auto before = on_server("git branch trunk; git show-ref");
  EXPECT_THAT(push_to("main"), fails_as(refused, "default branch"));
  on_server("git symbolic-ref HEAD refs/heads/trunk");
  EXPECT_THAT(push_to("trunk"), fails_as(refused, "default branch"));
  for (const char* name : {"x:main", "*", "", "a b"}) {
    EXPECT_THAT(push_to(name), fails_as(refused, "name"));
  }
  EXPECT_THAT(push_to("main/below"), fails_as(refused, "declined"));
  on_server("put hooks/update 'echo It is protected; exit 1'; chmod +x hooks/update");
  EXPECT_THAT(push_to("new"), fails_as(refused, "It is protected"));
  set_fault("read-only");
  EXPECT_THAT(push_to("new"), fails_as(denied, "token"));
  EXPECT_EQ(on_server("git show-ref"), before);
  fs::remove_all(order.folder);
  EXPECT_THAT(propose(proposal), fails_as(absent, "is gone"));
}

}  // namespace
}  // namespace troupe::repositories
