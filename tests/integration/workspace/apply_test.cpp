// These tests cover applying, undoing and showing changes.

#include <array>
#include <csignal>

#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "tests/integration/workspace/layer_fixture.hpp"

namespace troupe {
namespace {

using enum ChangeState;

TEST_P(Layer, EveryKindOfChangeIsAppliedAndUndone) {
  user(varied_files + "touch -d @1000 edit; chmod 2750 drop");
  const auto before = picture();
  const auto after = run(varied_edits + take_picture);
  EXPECT_EQ(keep().state, kept);
  EXPECT_EQ(picture(), before);
  for (const bool applying : {false, true, true, false, false, true, false}) {
    const auto changes = applying ? apply() : undo();
    EXPECT_EQ(changes.state, applying ? applied : kept);
    EXPECT_EQ(changes.message, "");
    EXPECT_EQ(picture(), applying ? after : before);
  }
  EXPECT_EQ(user("stat -c %Y edit"), "1000\n");
}

TEST_P(Layer, GitAppliesTheDiffWhateverHappenedSince) {
  user(varied_files);
  const auto after = run(varied_edits + take_picture);
  apply();
  const auto first = diff();
  undo();
  user("git apply", first);
  EXPECT_EQ(picture(), after);
  user("rm -r ./*");
  EXPECT_EQ(diff(), first);
}

TEST_P(Layer, TheDiffMarksWithheldFilesAndNeedsNoGit) {
  request.git.reset();
  user("echo a >z");
  run("echo b >z; echo c >troupe.yaml");
  keep();
  EXPECT_EQ(diff(),
            "diff --git a/z b/z\n--- a/z\n+++ b/z\n@@ -1 +1 @@\n-a\n+b\n"
            "# Withheld: Troupe does not apply the changes below\n"
            "diff --git a/troupe.yaml b/troupe.yaml\nnew file mode 100644\n"
            "--- /dev/null\n+++ b/troupe.yaml\n@@ -0,0 +1 @@\n+c\n");
}

TEST_P(Layer, AConflictAppliesNothingUntilItIsPutRight) {
  user("for f in clean dirty deleted free; do echo $f >$f; done");
  commit_all();
  user("echo uncommitted >dirty");
  run("for f in clean dirty deleted free made; do echo job >$f; done; git commit -qam job");
  user("for f in clean dirty made own; do echo user >$f; done; rm deleted");
  const auto before = picture();
  const auto changes = apply();
  EXPECT_EQ(changes.state, kept);
  EXPECT_THAT(changes.conflicts, ElementsAre("clean", "deleted", "dirty", "made"));
  EXPECT_THAT(changes.message, HasSubstr("troupe apply"));
  EXPECT_FALSE(changes.branch);
  EXPECT_EQ(picture(), before);
  EXPECT_THAT(diff(), testing::AllOf(HasSubstr("-clean\n+job"), HasSubstr("-uncommitted\n+job")));

  user("git checkout -q clean deleted; echo uncommitted >dirty; echo job >made");
  EXPECT_EQ(apply().state, applied);
  EXPECT_EQ(undo().state, kept);
  EXPECT_EQ(user("cat clean dirty made own"), "clean\nuncommitted\njob\nuser\n");
}

TEST_P(Layer, ABigFileIsKnownAgainByItsSizeAndTime) {
  user("truncate -s 5M big");
  run("echo job >big");
  user("mv big ../big");
  EXPECT_THAT(apply().conflicts, ElementsAre("big"));
  user("mv ../big big");
  EXPECT_EQ(apply().state, applied);
}

TEST_P(Layer, AFolderThatBecameALinkIsAConflict) {
  user("mkdir a b; touch a/f b/f");
  run("touch a/new; rm b/f");
  user("mv a b ..; ln -s ../a ../b .");
  EXPECT_THAT(apply().conflicts, ElementsAre("a/new", "b/f"));
  EXPECT_EQ(user("ls a/ b/"), "a/:\nf\n\nb/:\nf\n");
}

TEST_P(Layer, UndoSparesLaterWork) {
  run("mkdir d; echo job >a; echo job >d/b");
  apply();
  user("echo user >a; touch d/mine");
  const auto changes = undo();
  EXPECT_EQ(changes.state, applied);
  EXPECT_THAT(changes.conflicts, ElementsAre("a"));
  user("test -e d/b; echo job >a");
  EXPECT_EQ(undo().state, kept);
  EXPECT_EQ(user("find . -type f"), "./d/mine\n");
}

TEST_P(Layer, AFolderThatIsGoneKeepsTheChanges) {
  user("echo a >a");
  commit_all();
  run("echo b >a");
  user("mv ../project ../moved");
  const auto changes = apply();
  EXPECT_EQ(changes.state, kept);
  EXPECT_THAT(changes.message, HasSubstr("No such file"));
  user("mv home/moved home/project");
  EXPECT_EQ(apply().state, applied);
}

TEST_P(Layer, AWriteThatFailsTakesTheOthersBack) {
  user(varied_files);
  const auto before = picture();
  run(varied_edits + "seq 100000 >zzz");
  keep();
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100'000, usual.rlim_max};
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  ::setrlimit(RLIMIT_FSIZE, &tight);
  const auto changes = apply();
  ::setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(changes.state, kept);
  EXPECT_THAT(changes.message, HasSubstr("Nothing was applied: cannot write zzz"));
  EXPECT_EQ(picture(), before);
  EXPECT_EQ(apply().state, applied);
}

TEST_P(Layer, ADiskMountedInTheFolderIsSeenAndMayFillUp) {
  if (::unshare(CLONE_NEWNS) != 0 || ::mount("", "/", "", MS_REC | MS_PRIVATE, "") != 0) {
    GTEST_SKIP() << "only root can mount a disk";
  }
  user("mkdir disk; mount -t tmpfs -o size=64k none disk; echo a >disk/a");
  const auto before = picture();
  EXPECT_EQ(run("cat disk/a; echo b >disk/a; seq 100000 >disk/big"), "a\n");
  EXPECT_THAT(apply().message, HasSubstr("No space left"));
  EXPECT_EQ(picture(), before);
  user("umount disk");
}

// Makes modes stop this thread even as root, until the end of the scope.
class BoundByModes {
 public:
  BoundByModes() {
    ::syscall(SYS_capget, &header_, before_.data());
    auto fewer = before_;
    fewer[0].effective &= ~CAP_TO_MASK(CAP_DAC_OVERRIDE);
    ::syscall(SYS_capset, &header_, fewer.data());
  }
  BoundByModes(const BoundByModes&) = delete;
  BoundByModes& operator=(const BoundByModes&) = delete;
  ~BoundByModes() { ::syscall(SYS_capset, &header_, before_.data()); }

 private:
  __user_cap_header_struct header_{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> before_{};
};

TEST_P(Layer, AReadOnlyFolderKeepsTheChanges) {
  user("mkdir z");
  run("touch a z/b");
  user("chmod 555 z");
  const BoundByModes bound;
  EXPECT_THAT(apply().message, HasSubstr("Permission denied"));
  EXPECT_EQ(user("find . -type f"), "");
}

TEST_P(Layer, RootGivesFilesAndCommitsToTheFoldersOwner) {
  if (::geteuid() != 0) {
    GTEST_SKIP() << "only root can write for another user";
  }
  user("echo a >a");
  commit_all();
  user("chown -R 1234:1234 .; chmod 700 .");
  run("echo b >a; mkdir d; touch d/f; ln -s a l; git commit -qam job");
  EXPECT_EQ(apply().branch, "troupe/run");
  EXPECT_EQ(user("cat a; find . ! -uid 1234 -o ! -gid 1234"), "b\n");
}

TEST_P(Layer, AKilledCallIsFinishedByTheNext) {
  user(varied_files);
  commit_all();
  const auto before = picture();
  bool ended = false;
  for (std::chrono::microseconds delay(200); !ended; delay = delay * 5 / 4) {
    SCOPED_TRACE(delay.count());
    const auto after = run(varied_edits + "git add -A; git commit -qm job;" + take_picture);
    kill_after(delay, [&] { apply(); });
    ASSERT_EQ(apply().branch, "troupe/run");
    ASSERT_EQ(picture(), after);
    kill_after(delay, [&] { undo(); });
    ASSERT_EQ(undo().message, "");
    ASSERT_EQ(picture(), before);
    ended = kill_after(delay, [&] { apply(); });
    ASSERT_EQ(apply().message, "");
    ASSERT_EQ(picture(), after);
    ASSERT_FALSE(undo().branch);
  }
}

TEST_P(Layer, FinishingSparesWhatTheUserWroteAfterTheCrash) {
  run("for f in $(seq 100 199); do echo job >$f; done");
  keep();
  for (std::chrono::microseconds delay(200); user("ls 100 || :").empty(); delay = delay * 5 / 4) {
    kill_after(delay, [&] { apply(); });
  }
  user("echo user >100; echo user >199");
  EXPECT_EQ(apply().state, applied);
  EXPECT_EQ(user("cat 100 150 199; ls -A | wc -l"), "user\njob\nuser\n100\n");
}

}  // namespace
}  // namespace troupe
