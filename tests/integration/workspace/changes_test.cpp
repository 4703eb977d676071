// These tests check what counts as a change, and what is withheld.

#include "tests/integration/workspace/layer_fixture.hpp"

namespace troupe {
namespace {

using enum ChangeState;

TEST_P(Layer, AMissingOrHalfMadeLayerHasNoChanges) {
  run("touch new");
  std::filesystem::remove(request.layer / "live/origin");
  EXPECT_EQ(apply().state, none);
  request.layer = root / "missing";
  EXPECT_EQ(apply().state, none);
  EXPECT_EQ(diff(), "");
}

TEST_P(Layer, CreatingAgainStartsFromNothing) {
  run("mkdir -p a/b; chmod 0 a/b a");
  EXPECT_EQ(run("ls"), "");
}

TEST_P(Layer, TheJobSeesTimesAndModes) {
  user("mkdir -m 750 d; echo a >d/a; chmod 640 d/a; touch -d @1000000 d/a d");
  EXPECT_EQ(run("stat -c '%a %Y' d d/a"), "750 1000000\n640 1000000\n");
}

TEST_P(Layer, TouchedFilesAreNoChange) {
  user("mkdir d; echo a >a; echo b >d/b; ln -s a l");
  run("touch a; rm -r d l; mkdir d; echo b >d/b; ln -s a l; mkfifo pipe");
  EXPECT_EQ(apply().state, none);
}

TEST_P(Layer, AChangeThatKeepsSizeAndTimeIsFound) {
  user("mkdir a b; echo 1 >a/f; echo 2 >b/f; echo 3 >c; touch -d @5 a/f b/f c");
  run("mv a t; mv b a; mv t b; echo 4 >c; touch -d @5 c");
  EXPECT_THAT(apply().files, ElementsAre("a/f", "b/f", "c"));
}

TEST_P(Layer, LockedFilesArriveReadableAndNothingSetuid) {
  run("mkdir d; echo a >d/a; echo b >s; chmod 6755 s; chmod 0 d/a d .");
  EXPECT_EQ(apply().state, applied);
  EXPECT_EQ(user("stat -c %a d d/a s; cat d/a"), "700\n400\n755\na\n");
}

TEST_P(Layer, SparseFilesStaySparse) {
  user("truncate -s 200G old");
  run("echo end >>old; truncate -s 100G new");
  EXPECT_THAT(apply().files, ElementsAre("new", "old"));
  EXPECT_EQ(user("tail -c 4 old; stat -c %b new"), "end\n0\n");
  EXPECT_THAT(diff(), HasSubstr("# old: too large to show"));
  EXPECT_EQ(undo().state, kept);
}

TEST_P(Layer, ATreeTooDeepIsCutShortAndFreed) {
  run("touch a; p=$(printf 'deep/%.0s' $(seq 300)); mkdir t;"
      "for i in 1 2 3 4 5 6; do mkdir -p u/$p; mv t u/$p; mv u t; done");
  EXPECT_THAT(apply().message, HasSubstr("longer than 2048 bytes"));
  EXPECT_FALSE(std::filesystem::exists(request.layer / "live"));
  EXPECT_EQ(undo().state, kept);
  EXPECT_EQ(picture(), "");
}

TEST_P(Layer, LongListsAreCut) {
  run("seq 1001 | xargs touch");
  const auto changes = keep();
  EXPECT_EQ(changes.files.size(), 1000);
  EXPECT_EQ(changes.unlisted.files, 1);
  EXPECT_THAT(changes.message, HasSubstr("first 1000 of 1001"));
}

TEST_P(Layer, IgnoredFilesAreSeenButNotApplied) {
  user(
      "printf 'build/\\n*.log\\n' >.gitignore; mkdir build logs; echo o >build/o;"
      "touch logs/a.log kept.log; git init -q; git add -f kept.log");
  commit_all();
  EXPECT_EQ(run("cat build/o; echo p >build/o; echo mine >>.gitignore; echo 1 >kept.log;"
                "mkdir -p x/build y/build; touch x/build/o b.log :b.log mine logs/notes"),
            "o\n");
  EXPECT_THAT(apply().files, ElementsAre(".gitignore", "kept.log", "logs/notes", "mine"));
  EXPECT_EQ(user("cat build/o; ls"), "o\nbuild\nkept.log\nlogs\nmine\n");
}

TEST_P(Layer, ADeletedFolderKeepsWhatIsNotTheJobsToDelete) {
  user(
      "echo '*.o' >.gitignore; for d in a b c d e; do mkdir $d; touch $d/f; done;"
      "touch a/DECISIONS.md b/x.o c/key");
  commit_all();
  request.hidden = {request.folder / "c/key"};
  run("rm -r a b c d e");
  user("touch d/mine");
  EXPECT_EQ(apply().state, applied);
  EXPECT_EQ(user("ls -d */*; test ! -e e"), "a/DECISIONS.md\nb/x.o\nc/key\nd/mine\n");
}

TEST_P(Layer, ProtectedPathsAreWithheld) {
  user("mkdir flows; echo a >troupe.yaml; echo a >flows/f; echo a >registry");
  commit_all();
  user("git config core.hooksPath hooks; ln -s ../../check .git/hooks/pre-push");
  request.protected_paths = {request.folder / "flows", request.folder / "registry"};
  run("echo b >troupe.yaml; rm -r flows; echo b >registry; echo b >>.git/config;"
      "mkdir -p .github/workflows sub/.claude sub/.git hooks other;"
      "touch .github/workflows/ci.yml .github/notes sub/.claude/s sub/.git/c hooks/h check;"
      "touch other/.git other/free");
  const auto changes = apply();
  EXPECT_THAT(changes.withheld, ElementsAre(".github/workflows/ci.yml", "check", "flows/f",
                                            "hooks/h", "registry", "sub/.claude/s", "troupe.yaml"));
  EXPECT_THAT(changes.files, ElementsAre(".github/notes", "other/free"));
  EXPECT_EQ(user("cat troupe.yaml flows/f registry; ls -A .github other; test ! -e sub"),
            "a\na\na\n.github:\nnotes\n\nother:\nfree\n");
}

TEST_P(Layer, LinksDoNotGetAroundProtection) {
  user(
      "mkdir conf real sub .pi; touch conf/registry real/config sub/DECISIONS.md sub/f skill;"
      "ln -s real/config troupe.yaml; ln -s ../hop .pi/s; ln -s skill hop");
  request.protected_paths = {request.folder / "conf/registry", request.folder / "new/flow"};
  const auto before = picture();
  run("rm -r conf sub; for l in conf sub new .github; do ln -s real $l; done;"
      "echo x >troupe.yaml; echo x >skill; rm hop");
  const auto changes = apply();
  EXPECT_THAT(changes.files, IsEmpty());
  EXPECT_EQ(changes.state, kept);
  EXPECT_EQ(picture(), before);
}

TEST_P(Layer, AllowChangesLiftsProtectionButNotForGitOrHiddenPaths) {
  request.hidden = {request.folder / "key"};
  request.allow_changes = {"./.github/workflows/*.yml", ".pi/", "**/DECISIONS.md", "key", "x/.git"};
  run("mkdir -p .github/workflows .pi x;"
      "touch .github/workflows/a.yml .github/workflows/b.sh .pi/s DECISIONS.md key x/.git");
  const auto changes = apply();
  EXPECT_THAT(changes.files, ElementsAre(".github/workflows/a.yml", ".pi/s", "DECISIONS.md", "x"));
  EXPECT_THAT(changes.withheld, ElementsAre(".github/workflows/b.sh"));
}

TEST_P(Layer, TheLayerMayLieInTheFolder) {
  user("mkdir state; touch state/db a");
  commit_all();
  request.layer = request.folder / "state/layer";
  request.hidden = {request.folder / "state"};
  create();
  workspace.mounts.push_back({SandboxMount::Kind::hidden, request.folder / "state"});
  EXPECT_EQ(job("ls state; echo b >a; git status --porcelain; git commit -qam job"), " M a\n");
  const auto changes = apply();
  EXPECT_THAT(changes.files, ElementsAre("a"));
  EXPECT_EQ(changes.branch, "troupe/run");
}

}  // namespace
}  // namespace troupe
