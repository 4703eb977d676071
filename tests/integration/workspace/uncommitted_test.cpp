// These tests check the user's uncommitted lines, against the job's own edits and its git commands.

#include "tests/integration/workspace/layer_fixture.hpp"

namespace troupe {
namespace {

using enum ChangeState;

const std::string dirty_file =
    "seq 20 >a; echo b >b; git init -q; git add .; git commit -qm first; sed -i '2a mine' a; sed "
    "-i '12a debug' a";

TEST_P(Layer, TheJobsOwnEditsOfUncommittedLinesStandAmongHarmlessCommands) {
  user(dirty_file);
  run("git stash -q; git stash pop -q; git show HEAD:b; git checkout -q -- b; git checkout -qb fix;"
      "sed -i -e /debug/d -e s/mine/fixed/ a; git commit -qam fix");
  const auto changes = apply();
  EXPECT_EQ(changes.state, applied);
  EXPECT_THAT(changes.message, HasSubstr("replace uncommitted lines in a"));
  EXPECT_EQ(user("grep '[a-z]' a"), "fixed\n");
}

TEST_P(Layer, ALineThatGitDroppedIsNotTakenForOneLikeItElsewhere) {
  user(dirty_file);
  run("git checkout -q a; echo mine >>a; echo debug >>a; git commit -qam job");
  EXPECT_THAT(apply().conflicts, ElementsAre("a"));
}

TEST_P(Layer, AnOverlapWaitsForAPersonAndThenMergesThroughTheStash) {
  user(dirty_file);
  run("git stash -q; sed -i '2a job' a");
  user("git stash -q");
  EXPECT_THAT(apply().message, HasSubstr("where you have uncommitted work"));
  user("git stash pop -q");
  EXPECT_EQ(apply().state, kept);
  user("git stash -q");
  EXPECT_EQ(apply().message, "");
  EXPECT_EQ(user("git add --all; git stash pop >/dev/null || grep -x -e job -e mine -e debug a"),
            "job\nmine\ndebug\n");
}

TEST_P(Layer, GitThatRanWithoutTheLogCountsAsHavingOverwritten) {
  user(dirty_file);
  run("env -u GIT_TRACE2 git checkout -q a; echo job >>a");
  EXPECT_EQ(apply().state, applied);
  EXPECT_EQ(user("grep '[a-z]' a"), "mine\ndebug\njob\n");
}

TEST_P(Layer, AStashCountsEvenIfTheUserHasTheVerySameCommit) {
  const std::string stash =
      "export GIT_AUTHOR_DATE='@1 +0000' GIT_COMMITTER_DATE='@1 +0000'; git stash -q;";
  user(dirty_file + ';' + stash + "git branch kept stash; git stash apply -q");
  EXPECT_EQ(run("git stash list;" + stash + "echo job >>a"), "");
  EXPECT_EQ(apply().state, applied);
  EXPECT_EQ(user("grep '[a-z]' a"), "mine\ndebug\njob\n");
}

TEST_P(Layer, GitCleanDeletesNothingInARepositoryWithoutCommits) {
  user("git init -q; echo mine >notes");
  run("git clean -fdq; touch new");
  EXPECT_THAT(apply().withheld, ElementsAre("notes"));
}

TEST_P(Layer, ALaterRunDoesNotTakeBackProtectedFilesThatItIsNotShown) {
  user("echo old >Jenkinsfile; echo a >a");
  commit_all();
  run("echo new >Jenkinsfile; git commit -qam root");
  EXPECT_EQ(
      run_next("cat Jenkinsfile; echo b >a; git commit -qam child; git show --format= --name-only"),
      "old\na\n");
}

}  // namespace
}  // namespace troupe
