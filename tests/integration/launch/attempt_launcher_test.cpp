// These tests check what a node makes of an attempt folder in the states that a crash or a reboot
// can leave.

#include "actors/worker/launch/attempt_launcher.hpp"

#include <gtest/gtest.h>
#include <sys/file.h>
#include <sys/wait.h>

#include "actors/worker/verdicts.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

class AttemptLauncher : public ScratchProject {
 protected:
  AttemptLauncher() {
    std::filesystem::create_directories(folder.root());
    job.spec.driver = "generic-shell";
    job.spec.executable = "/bin/true";
  }

  // Polls until there is a verdict, and lets any keeper that it starts finish.
  std::string outcome() {
    std::vector<pid_t> keepers;
    while (true) {
      const auto seen = start_or_adopt_attempt(
          job, config, {{host, [&](pid_t pid) { keepers.push_back(pid); }}, {}, forges});
      for (const pid_t keeper : std::exchange(keepers, {})) {
        ++starts;
        ::waitpid(keeper, nullptr, 0);
      }
      if (const auto* evidence = std::get_if<Evidence>(&seen.value())) {
        const auto verdict = judge(*evidence);
        return std::string(name_of(verdict.state)) + ' ' + std::string(name_of(verdict.reason));
      }
    }
  }

  Config config = load("{sandbox: none, state: state}");
  Host host = this_host().value();
  Assignment job{.attempt = {{"abc"}, 1}, .boot_id = host.boot_id};
  AttemptFolder folder{config.state, job.attempt};
  ForgeClients forges;
  int starts = 0;
};

TEST_F(AttemptLauncher, AnAttemptThatNeverBeganStartsOnce) {
  write(folder.record(), "");
  EXPECT_EQ(outcome(), "completed exit");
  EXPECT_EQ(outcome(), "completed exit");
  EXPECT_EQ(starts, 1);
}

TEST_F(AttemptLauncher, NothingStartsAfterAReboot) {
  job.boot_id = "an earlier boot";
  EXPECT_EQ(outcome(), "unknown_exit reboot");
  write(folder.marker(), R"({"exit_code": 0})");
  EXPECT_EQ(outcome(), "completed marker");
  job.kind = WorkerKind::agent;
  EXPECT_EQ(outcome(), "unknown_exit reboot");
  EXPECT_EQ(starts, 0);
}

TEST_F(AttemptLauncher, AnEndRecordedBeforeARebootStands) {
  EXPECT_EQ(outcome(), "completed exit");
  job.boot_id = "an earlier boot";
  EXPECT_EQ(outcome(), "completed exit");
}

TEST_F(AttemptLauncher, AGarbledRecordMeansThatItMayHaveRun) {
  write(folder.record(), R"({"kind": "pla)");
  EXPECT_EQ(outcome(), "unknown_exit keeper-lost");
  EXPECT_EQ(starts, 0);
}

TEST_F(AttemptLauncher, ADeletedFolderDoesNotMakeItStartAgain) {
  job.began = true;
  std::filesystem::remove_all(folder.root());
  EXPECT_EQ(outcome(), "unknown_exit keeper-lost");
  EXPECT_EQ(starts, 0);
}

TEST_F(AttemptLauncher, ACancelBeforeTheStartBindsWhoeverLooksNext) {
  job.cancel_requested = true;
  EXPECT_EQ(outcome(), "cancelled cancelled");
  job.cancel_requested = false;
  EXPECT_EQ(outcome(), "cancelled cancelled");
  EXPECT_EQ(starts, 0);
}

TEST_F(AttemptLauncher, NothingStartsWhileSomeoneElseHoldsTheLock) {
  const auto lock = open_folder(folder.root()).value();
  ASSERT_EQ(::flock(lock.get(), LOCK_EX), 0);
  const auto seen =
      start_or_adopt_attempt(job, config, {{host, [&](pid_t) { ++starts; }}, {}, forges});
  EXPECT_TRUE(std::holds_alternative<Transitioning>(seen.value()));
  EXPECT_EQ(starts, 0);
}

TEST_F(AttemptLauncher, AnEndIsTakenWhileItsKeeperStillHoldsTheLock) {
  EXPECT_EQ(outcome(), "completed exit");
  const auto lock = open_folder(folder.root()).value();
  ASSERT_EQ(::flock(lock.get(), LOCK_EX), 0);
  EXPECT_TRUE(std::holds_alternative<Evidence>(
      start_or_adopt_attempt(job, config, {{host}, {}, forges}).value()));
}

}  // namespace
}  // namespace troupe
