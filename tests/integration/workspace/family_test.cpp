// These tests cover layers that start from the work of another.

#include "drivers/posix/files.hpp"
#include "tests/integration/workspace/layer_fixture.hpp"

namespace troupe {
namespace {

using enum ChangeState;
using enum Purpose;

const std::string list_files = "find . -name .git -prune -o ! -type d -print | cut -c3- | sort;";

TEST_P(Layer, EveryKindOfChangeGoesDownThreeLayersAndIsUndone) {
  user(varied_files + "mkdir -m 750 shut; echo a >shut/a; chmod 550 shut");
  const auto before = picture();
  const auto first = run(varied_edits + "echo b >shut/a;" + take_picture);
  EXPECT_EQ(run_next(take_picture), first);
  const auto second =
      job(std::string("echo child >>edit; rm -r new/deep to_file; mkdir gone; touch gone/new;") +
          take_picture);
  switch_mode();
  EXPECT_EQ(run_next(take_picture), second);
  const auto third = job(std::string("rm -r to_folder; echo last >drop;") + take_picture);
  EXPECT_EQ(picture(), before);
  ASSERT_TRUE(remove_tree(root / "layer"));
  ASSERT_TRUE(remove_tree(root / "layer-heir"));
  user("chmod 750 shut");
  EXPECT_EQ(apply().message, "");
  user("chmod 550 shut");
  EXPECT_EQ(picture(), third);
  user("chmod 750 shut");
  EXPECT_EQ(undo().message, "");
  user("chmod 550 shut");
  EXPECT_EQ(picture(), before);
}

TEST_P(Layer, AChangeThatIsTakenBackIsNone) {
  user("mkdir d; echo a >a; echo b >b; echo f >d/f; ln -s a l");
  commit_all();
  run("echo job >a; rm -r b d l; mkdir b n; touch n/f new; git add -A; git commit -qm job");
  run_next("git reset -q --hard HEAD~");
  const auto changes = apply();
  EXPECT_EQ(changes.state, none);
  EXPECT_EQ(changes.message, "");
}

TEST_P(Layer, ABaseServesManyAndIsStillSettled) {
  user("echo '*.o' >.gitignore; echo a >a");
  commit_all();
  run("echo root >a; echo root >x.o; git commit -qam root");
  const auto so_far = written_by([&](int fd) { return write_diff_so_far(request.layer, fd); });
  EXPECT_THAT(so_far, HasSubstr("-a\n+root\n"));
  descend();
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(run("cat a x.o; git log -1 --format=%s; echo child | tee -a a >>x.o;"
                  "chmod 600 a; git commit -qam child"),
              "root\nroot\nroot\n");
  }
  const auto child = std::exchange(request.layer, *request.base);
  EXPECT_EQ(apply().state, applied);
  EXPECT_EQ(diff(), so_far);
  EXPECT_EQ(
      user("cat a; git log --format=%s troupe/run; find " + request.layer.string() + " -name x.o"),
      "root\nroot\nfirst\n");
  undo();
  ASSERT_TRUE(remove_tree(std::exchange(request.layer, child)));
  EXPECT_EQ(keep().state, kept);
  EXPECT_THAT(diff(), HasSubstr("-a\n+root\n+child\n"));
  EXPECT_EQ(apply().state, applied);
  EXPECT_EQ(user("git log --format=%s troupe/run"), "child\nroot\nfirst\n");
}

TEST_P(Layer, ASettledLayerIsABaseAndAMissingOneIsNot) {
  run("echo root >a");
  keep();
  EXPECT_EQ(run_next("cat a"), "root\n");
  request.base = request.layer;
  EXPECT_EQ(create_layer(request).error().fault, Fault::invalid);
  request.base = root / "missing";
  EXPECT_EQ(create_layer(request).error().fault, Fault::not_found);
  EXPECT_EQ(write_diff_so_far(*request.base, STDOUT_FILENO).error().fault, Fault::not_found);
}

TEST_P(Layer, WhatTheUserChangedBetweenRunsIsAConflict) {
  user("mkdir up; for f in edited deleted both other up/f; do echo $f >$f; done");
  commit_all();
  run("for f in edited deleted made up/f; do echo job >$f; done; rm both");
  user(
      "for f in edited made both other; do echo user >$f; done; rm deleted;"
      "mv up ..; ln -s ../up .");
  EXPECT_EQ(run_next("cat edited deleted made up/f other; test ! -e both; echo child >>edited"),
            "job\njob\njob\njob\nuser\n");
  run_next(":");
  const auto before = picture();
  EXPECT_THAT(apply().conflicts, ElementsAre("both", "deleted", "edited", "made", "up/f"));
  EXPECT_EQ(picture(), before);
  EXPECT_EQ(user("cat up/f"), "up/f\n");
  EXPECT_THAT(diff(), HasSubstr("-edited\n+job\n+child\n"));
  user("git checkout -q edited deleted both; rm made up; mv ../up .");
  EXPECT_THAT(apply().files, ElementsAre("both", "deleted", "edited", "made", "up/f"));
  EXPECT_EQ(user("cat edited other"), "job\nchild\nuser\n");
}

TEST_P(Layer, ADeletedFolderKeepsProtectedFilesAndTheUsersNewOnes) {
  user("mkdir a b c d; touch a/f a/DECISIONS.md b/f c/f d/f");
  run("rm -r a b c d; touch d");
  user("touch b/mine d/mine");
  EXPECT_EQ(run_next(list_files + "ls"), "a/DECISIONS.md\nb/mine\nd\na\nb\nd\n");
  EXPECT_THAT(apply().conflicts, ElementsAre("d"));
  user("rm d/mine");
  const auto changes = apply();
  EXPECT_THAT(changes.files, ElementsAre("a/f", "b/f", "c/f", "d", "d/f"));
  EXPECT_THAT(changes.withheld, ElementsAre("a/DECISIONS.md"));
  EXPECT_EQ(user(list_files), "a/DECISIONS.md\nb/mine\nd\n");
}

TEST_P(Layer, WithheldChangesAreOutOfViewAndStayInTheRecord) {
  user(
      "printf '*.local.json\\nbuild/\\n' >.gitignore; mkdir .claude build;"
      "for f in troupe.yaml .claude/a.local.json build/.mcp.json b; do echo user >$f; done");
  commit_all();
  user("echo uncommitted >b");
  run("git checkout -q b; mkdir -p sub/.pi; rm -r build; mkdir -p build/.git;"
      "for f in troupe.yaml .claude/a.local.json .claude/b.local.json sub/.pi/s build/.git/config "
      "  .git/hooks/pre-commit; do echo rigged >$f; done; git config user.name rigged");
  const std::string look =
      "grep -rl rigged . || :; ls; cat troupe.yaml .claude/* build/.mcp.json b;";
  const auto* const expected = "b\nbuild\ntroupe.yaml\nuser\nuser\nuser\nuncommitted\n";
  EXPECT_EQ(run_next(look + "echo child >.mcp.json"), expected);
  EXPECT_EQ(run_next(look), expected);
  const auto changes = apply();
  EXPECT_THAT(changes.files, IsEmpty());
  EXPECT_THAT(changes.withheld, ElementsAre(".mcp.json", "b", "sub/.pi/s", "troupe.yaml"));
  EXPECT_EQ(changes.message, "The job discarded uncommitted work in b; that is withheld.");
  EXPECT_THAT(diff(), testing::AllOf(HasSubstr("-user\n+rigged\n"), HasSubstr("+child\n")));
}

TEST_P(Layer, AStashDoesNotWithholdWhatAnEarlierRunDeleted) {
  user("echo a >a");
  commit_all();
  user("touch junk");
  run("rm junk");
  run_next("echo b >a; git stash -q");
  EXPECT_THAT(apply().files, ElementsAre("junk"));
}

TEST_P(Layer, OneBranchHoldsTheCommitsOfAll) {
  user("mkdir sub; echo a >sub/a; echo outside >outside");
  commit_all();
  user("git worktree add -q ../linked");
  request.folder = root / "home/linked/sub";
  run("echo root >a; git commit -qam root; touch loose");
  EXPECT_EQ(run_next("git status --porcelain; git add -A; git commit -qm child"), "?? sub/loose\n");
  EXPECT_EQ(run_next("git status --porcelain; git log --format=%s"), "child\nroot\nfirst\n");
  run_next("rm -r $(git rev-parse --git-dir)/HEAD");
  EXPECT_THAT(apply().message, HasSubstr("commits could not be read"));
  EXPECT_EQ(user("git fsck; git log --format=%s --name-only troupe/run; git log --format=%s"),
            "child\n\nsub/loose\nroot\n\nsub/a\nfirst\n\noutside\nsub/a\nfirst\n");
}

TEST_P(Layer, AFirstCommitIsHandedOn) {
  user("git init -q");
  run("touch a; git add a; git commit -qm root");
  EXPECT_EQ(run_next("git status --porcelain; git log --format=%s"), "root\n");
  EXPECT_EQ(apply().branch, "troupe/run");
}

TEST_P(Layer, IgnoredFilesGoDownTheChainAndNeverArrive) {
  user(
      "printf 'build/\\nmodules/\\n*.o\\n' >.gitignore; mkdir -p build/old;"
      "for f in build/stale build/old/f build/same build/edit old.o; do echo user >$f; done");
  commit_all();
  const auto first = run(
      std::string("rm -r build/stale build/old old.o; echo job >build/edit; touch -d @1000 src;"
                  "mkdir -p modules/m build/empty only; echo job >modules/m/f; ln -s m modules/l;"
                  "touch -d @2000 only/x.o;") +
      take_picture);
  EXPECT_EQ(run_next(take_picture), first);
  const auto second =
      job(std::string("rm -r build; mkdir build; touch build/b only/y.o only/y.c;") + take_picture);
  switch_mode();
  EXPECT_EQ(run_next(take_picture), second);
  user("echo build/ >.gitignore");
  EXPECT_EQ(run_next("stat -c %Y src only/x.o; cat modules/l/f"), "1000\n2000\njob\n");
  EXPECT_THAT(apply().files, ElementsAre("only/y.c", "src"));
  EXPECT_EQ(user("ls; cat build/edit"), "build\nold.o\nonly\nsrc\nuser\n");
}

TEST_P(Layer, WorkIsNotLostWhenTheUserStartsToIgnoreIt) {
  user("mkdir out; touch out/mine");
  user("git init -q; git commit -qm first --allow-empty");
  run("touch out/new notes");
  user("printf 'out/\\nnotes\\n' >.gitignore");
  run_next(":");
  EXPECT_THAT(apply().files, ElementsAre("notes", "out/new"));
}

TEST_P(Layer, NoLinkOfAJobLiesOnTheWayToAMount) {
  user("mkdir conf ../elsewhere; touch conf/registry");
  request.protected_paths = {request.folder / "conf/registry"};
  request.allow_changes = {"conf"};
  run("rm -r conf; ln -s ../elsewhere conf");
  run_next("test -d conf; test ! -L conf");
  EXPECT_THAT(apply().files, ElementsAre("conf", "conf/registry"));
}

TEST_P(Layer, AJobCannotRigItsReviewer) {
  user(
      "echo '*.o' >.gitignore; mkdir docs sub; ln -s docs/rules CLAUDE.md;"
      "for f in AGENTS.md sub/GEMINI.md docs/rules DECISIONS.md a; do echo user >$f; done");
  commit_all();
  request.allow_changes = {"DECISIONS.md", ".pi"};
  run("echo job >a; git commit -qam job; rm -r sub; mkdir -p .pi new/deep; touch new/code;"
      "for f in AGENTS.md docs/rules DECISIONS.md .pi/s new/deep/claude.MD x.o; do"
      "  echo rigged >$f; done");
  EXPECT_EQ(run_next("grep -rl rigged . | wc -l"), "6\n");
  EXPECT_EQ(run_next(list_files + "cat AGENTS.md CLAUDE.md DECISIONS.md a; git log --format=%s;"
                                  "echo reviewer >a",
                     review),
            ".gitignore\nAGENTS.md\nCLAUDE.md\nDECISIONS.md\na\ndocs/rules\nnew/code\n"
            "sub/GEMINI.md\nuser\nuser\nuser\njob\njob\nfirst\n");
  request.layer = *request.base;
  EXPECT_THAT(apply().files, ElementsAre(".pi/s", "AGENTS.md", "DECISIONS.md", "a", "docs/rules",
                                         "new/code", "new/deep/claude.MD", "sub/GEMINI.md"));
  EXPECT_EQ(user("cat a"), "job\n");
}

TEST_P(Layer, NorThroughTheDocumentsThatInstructionsImport) {
  user(
      "mkdir docs; ln -s docs/rules CLAUDE.md; echo '@a.md, @new.md' >docs/rules;"
      "echo '@../b.md @a.md' >docs/a.md; echo user >b.md");
  run("for f in docs/a.md docs/new.md b.md free.md; do echo rigged >$f; done");
  EXPECT_EQ(run_next("grep -rl rigged .", review), "./free.md\n");
}

TEST_P(Layer, AKilledHandOverIsRepeated) {
  user(varied_files + "echo '*.o' >.gitignore");
  commit_all();
  const auto first = request;
  bool ended = false;
  for (std::chrono::microseconds delay(500); !ended; delay = delay * 3 / 2) {
    SCOPED_TRACE(delay.count());
    request = first;
    const auto after =
        run(varied_edits + "touch x.o; git add -A; git commit -qm job;" + take_picture);
    descend();
    ended = kill_after(delay, [&] { create(); });
    ASSERT_EQ(run(std::string("git status --porcelain;") + take_picture), after);
  }
}

}  // namespace
}  // namespace troupe
