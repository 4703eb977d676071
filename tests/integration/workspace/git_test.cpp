// These tests cover the job's git, and how its commits come back.

#include "drivers/workspace/git_config.hpp"
#include "tests/integration/workspace/layer_fixture.hpp"

namespace troupe {
namespace {

using enum ChangeState;

const std::string commit_a = "echo job >a; git add -A; git commit -qm job;";
const std::string job_commit = "git show --format=%s --name-status troupe/run";

TEST_P(Layer, UncommittedWorkSurvivesAJobThatSetsItAside) {
  user("echo a >a; echo b >b; echo c >c");
  commit_all();
  user("echo mine >b; echo staged >c; git add c; echo notes >notes");
  for (const char* aside :
       {"git stash -qu;",
        "git checkout -qb side; git add -A; git commit -qm side; git checkout -q -;"}) {
    run(aside + std::string("echo job >a"));
    const auto changes = apply();
    EXPECT_THAT(changes.withheld, ElementsAre("b", "c", "notes")) << aside;
    EXPECT_EQ(user("cat a b c notes"), "job\nmine\nstaged\nnotes\n");
    undo();
  }
}

TEST_P(Layer, DeletingAnUntrackedFileArrivesWithAWord) {
  user("echo a >a");
  commit_all();
  user("echo junk >junk");
  run("rm junk; chmod +x a");
  const auto changes = apply();
  EXPECT_THAT(changes.files, ElementsAre("a", "junk"));
  EXPECT_THAT(changes.message, HasSubstr("never committed: junk"));
}

TEST_P(Layer, EveryBranchAndStashOfAFamilyArrivesAndIsUndone) {
  user("echo b >b");
  commit_all();
  run("git checkout -qb one;" + commit_a +
      "git checkout -qb two HEAD~; git commit -qm two --allow-empty; echo stashed >b; git stash "
      "-q");
  EXPECT_EQ(run_next("git branch --show-current; git log -1 --format=%s one"), "two\njob\n");
  const auto changes = apply();
  EXPECT_EQ(changes.branch, "troupe/run");
  EXPECT_THAT(changes.other_branches, ElementsAre("troupe/run-one", "troupe/run-stash"));
  EXPECT_EQ(user("git show troupe/run-one:a troupe/run-stash:b"), "job\nstashed\n");
  EXPECT_THAT(diff(), HasSubstr("#> +stashed\n"));
  undo();
  EXPECT_EQ(user("git branch --list 'troupe/*'"), "");
}

TEST_P(Layer, TheJobsGitKnowsTheCopiesWithoutReadingThem) {
  user("mkdir d; echo a >d/a; echo b >d/b; echo c >c; touch -d @1000 d/* c");
  commit_all();
  for (const char* format :
       {"--index-version 2", "--index-version 4", "--skip-worktree c", "--split-index"}) {
    user(std::string("git update-index ") + format);
    EXPECT_EQ(run("git diff-files --name-only; mv d/a d/b; git status --porcelain"),
              " D d/a\n M d/b\n")
        << format;
  }
}

TEST_P(Layer, TheJobCommitsNeitherWhatTheUserIgnoresNorWhatIsHidden) {
  commit_all();
  user(
      "echo .env >../ignore; git config core.excludesFile $PWD/../ignore; echo s >.env; echo s >'k "
      "[1]'");
  request.hidden.insert(request.folder / "k [1]");
  run(commit_a);
  apply();
  EXPECT_EQ(user(job_commit), "job\n\nA\ta\n");
}

TEST_P(Layer, CommitsArriveAsABranchAndNothingElseOfGit) {
  user("echo a >a; echo b >b");
  commit_all();
  user(
      "echo staged >b; git add b; cd .git/hooks;"
      "printf '#!/bin/sh\\ntouch ../hooked || :' >reference-transaction; chmod +x reference-*");
  const auto* const state = "cat .git/HEAD .git/index .git/config | cksum; git show-ref; ls ..";
  const auto before = user(state);
  run(commit_a + "git tag t; git branch other; git config user.name job; touch uncommitted");
  EXPECT_FALSE(keep().branch);
  const auto changes = apply();
  EXPECT_EQ(changes.branch, "troupe/run");
  EXPECT_THAT(changes.files, ElementsAre("a", "uncommitted"));
  EXPECT_EQ(user("git fsck;" + job_commit), "job\n\nM\ta\nM\tb\n");
  EXPECT_FALSE(undo().branch);
  EXPECT_EQ(user(state), before);
}

TEST_P(Layer, UndoLeavesABranchThatHasMoved) {
  commit_all();
  run("git checkout -qb side; git commit -qm job --allow-empty; git checkout -q -");
  EXPECT_EQ(apply().state, applied);
  user("git branch -f troupe/run HEAD");
  const auto changes = undo();
  EXPECT_EQ(changes.branch, "troupe/run");
  EXPECT_THAT(changes.message, HasSubstr("it has moved"));
}

TEST_P(Layer, TheUsersCommitsAreNotTakenForTheJobs) {
  commit_all();
  create();
  user("touch mine; git add mine; git commit -qm user; git gc -q");
  job("git log");
  const auto changes = apply();
  EXPECT_EQ(changes.state, none);
  EXPECT_EQ(changes.message, "");
}

TEST_P(Layer, ARepositoryWithNoCommitWorks) {
  user("git init -q");
  run(":");
  EXPECT_EQ(apply().message, "");
  run(commit_a);
  apply();
  EXPECT_EQ(user(job_commit), "job\n\nA\ta\n");
}

TEST_P(Layer, FilesArriveThoughTheJobWreckedGit) {
  commit_all();
  run("touch a; rm -r .git/HEAD .git/refs");
  const auto changes = apply();
  EXPECT_EQ(changes.state, applied);
  EXPECT_THAT(changes.message, HasSubstr("commits could not be read"));
}

TEST_P(Layer, GitWorksInASubfolderOfALinkedWorktree) {
  user("mkdir sub; echo a >sub/a; echo secret >outside; echo '*.o' >.gitignore");
  commit_all();
  user("git worktree add -q ../linked");
  request.folder = root / "home/linked/sub";
  EXPECT_EQ(run("touch x.o; git status --porcelain; ls ..;" + commit_a), "sub\n");
  EXPECT_THAT(apply().files, ElementsAre("a"));
  EXPECT_EQ(user(job_commit), "job\n\nM\tsub/a\n");
  EXPECT_EQ(user("git ls-files -t ../outside"), "H ../outside\n");
}

TEST_P(Layer, GitWorksInAndAroundASubmodule) {
  user("git init -q ../lib; cd ../lib; echo '*.o' >.gitignore; git add .; git commit -qm lib");
  user("git init -q; git -c protocol.file.allow=always submodule -q add ../lib lib");
  commit_all();
  EXPECT_EQ(run("touch lib/x.o lib/new; git -C lib status --porcelain"), "?? new\n");
  EXPECT_THAT(keep().files, ElementsAre("lib/new"));
  request.folder /= "lib";
  run(commit_a);
  apply();
  EXPECT_EQ(user(job_commit), "job\n\nA\ta\n");
}

TEST_P(Layer, GitWorksInACloneThatBorrowsObjects) {
  commit_all();
  user("git clone -q --shared . ../clone");
  request.folder = root / "home/clone";
  run(commit_a);
  EXPECT_EQ(apply().branch, "troupe/run");
}

TEST_P(Layer, ARepositoryOfTheHomeOrThatIgnoresTheFolderIsNotShown) {
  const auto* const probe = "git rev-parse 2>/dev/null || echo none; touch a";
  user("git init -q ..");
  EXPECT_EQ(run(probe), "none\n");
  user("git init -q; echo scratch/ >.gitignore; mkdir -p scratch/sub");
  request.folder /= "scratch/sub";
  EXPECT_EQ(run(probe), "none\n");
  EXPECT_THAT(apply().files, ElementsAre("a"));
}

TEST_P(Layer, TheJobFindsNoCredentialsInGit) {
  commit_all();
  user(
      "git init -q nested; for r in . nested; do"
      "  git -C $r remote add origin https://me:SECRET@example.com/r;"
      "  git -C $r config http.https://example.com/.extraHeader 'Authorization: SECRET';"
      "  git -C $r config credential.helper '!echo SECRET'; echo SECRET >$r/.git/credentials;"
      "done");
  EXPECT_EQ(run("grep -r SECRET . || git remote get-url origin"), "https://example.com/r\n");
  request.git.reset();
  EXPECT_EQ(run("grep -r SECRET . || touch a"), "");
  EXPECT_THAT(apply().files, ElementsAre("a"));
}

TEST(GitConfig, LosesCredentialsHoweverTheyAreWritten) {
  EXPECT_EQ(
      layers::without_credentials("[Credential \"x]\"] helper = a\n"
                                  "[http] ExtraHeader = b \\\n c\n"
                                  "# url = d\n"
                                  "[url \"https://e@f@host/\"]\n insteadOf = https://host/a@b"),
      "[http]\n[url \"https://host/\"]\n\tinsteadOf = https://host/a@b\n");
}

}  // namespace
}  // namespace troupe
