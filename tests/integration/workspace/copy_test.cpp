// These tests cover the copy that a job works on, and its way from one run to the next.

#include <cstdlib>

#include "tests/integration/workspace/layer_fixture.hpp"

namespace troupe {
namespace {

using enum ChangeState;

const std::string key = "a-secret-of-the-node";

// A copy is used again only for files that were not written in the same tick as it.
void age_files(const std::function<void()>& run_once) {
  run_once();
  run_once();
}

TEST_P(Layer, OnlyWhatHasChangedIsCopiedAgain) {
  user("mkdir d; for f in d/same d/user d/job; do echo old >$f; done");
  const auto* const identity = "stat -c '%i %z' d/same";
  std::string first;
  age_files([&] {
    first = run(identity);
    keep();
  });
  run("touch -r d/job /dev/shm/t; echo job >d/job; touch -r /dev/shm/t d/job");
  keep();
  user("touch -r d/user ../t; echo new >d/user; touch -r ../t d/user");
  EXPECT_EQ(run(identity), first);
  EXPECT_EQ(job("cat d/user d/job"), "new\nold\n");
  keep();
  request.boot_id = "another";
  EXPECT_NE(run(identity), first);
}

TEST_P(Layer, ADiscardedLayerLeavesNothingInTheCopy) {
  user("mkdir d; echo old >d/f");
  age_files([&] {
    run(":");
    keep();
  });
  run("touch -r d/f /dev/shm/t; echo job >d/f; touch -r /dev/shm/t d/f");
  ASSERT_TRUE(discard_layer(request.layer));
  EXPECT_TRUE(std::filesystem::exists(*request.cache));
  EXPECT_EQ(run("cat d/f"), "old\n");
}

TEST_P(Layer, ALargeIgnoredFolderIsSeenAndHandedOnButNeverArrives) {
  user(
      "echo data >.gitignore; mkdir -p data/old; truncate -s 1G data/large; echo user | tee data/a "
      "data/old/f");
  commit_all();
  run("rm -r data/old data/a; mkdir data/old; echo job | tee data/old/new data/wanted; git add -f "
      "data/wanted");
  EXPECT_EQ(workspace.notes.find("data") != std::string::npos, GetParam());
  const auto* const listing = "find data -type f | sort";
  const auto* const expected = "data/large\ndata/old/new\ndata/wanted\n";
  EXPECT_EQ(run_next(listing), expected);
  request.overlays = false;
  EXPECT_EQ(run_next("find data -type f ! -name wanted | sort"), "data/large\ndata/old/new\n");
  EXPECT_THAT(apply().files, ElementsAre("data/wanted"));
  EXPECT_EQ(user(listing), "data/a\ndata/large\ndata/old/f\ndata/wanted\n");
}

TEST_P(Layer, ACachedFileIsHiddenOnceItsTextBecomesASecret) {
  user("echo " + key + " >notes");
  age_files([&] {
    EXPECT_EQ(run("ls"), "notes\n");
    keep();
  });
  ::setenv("NODE_KEY", key.c_str(), 1);
  request.node_secrets = {{.name = "NODE_KEY"}};
  EXPECT_EQ(run("ls"), "");
  EXPECT_THAT(keep().hidden, ElementsAre("notes"));
}

TEST_P(Layer, NoSecretIsInGitsHooksConfigOrStash) {
  commit_all();
  user("echo " + key + " | tee .git/hooks/pre-push .env; git config tool.key " + key +
       "; git stash -qu; git stash apply -q");
  ::setenv("NODE_KEY", key.c_str(), 1);
  request.node_secrets = {{.name = "NODE_KEY"}};
  EXPECT_EQ(run("(grep -r '' .; git log --all --reflog -p) | grep -ac " + key + " || :"), "0\n");
}

TEST_P(Layer, AFolderThatStaysForItsIgnoredFilesIsNamed) {
  user("echo '*.db' >.gitignore; mkdir web; touch web/page web/dev.db");
  commit_all();
  run("git mv web site");
  const auto changes = apply();
  EXPECT_THAT(changes.files, ElementsAre("site/page", "web/page"));
  EXPECT_THAT(changes.message, HasSubstr("the folder web, but its ignored"));
}

TEST_P(Layer, TheDiffHasTheJobsVersionEvenIfTheEarlierOneIsLost) {
  user("echo out >.gitignore; truncate -s 5M out");
  commit_all();
  run("rm .gitignore; echo job >out");
  user("echo user >out");
  EXPECT_EQ(apply().state, kept);
  EXPECT_THAT(diff(), HasSubstr("#> +job\n"));
}

}  // namespace
}  // namespace troupe
