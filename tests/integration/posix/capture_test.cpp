#include "drivers/posix/capture.hpp"

#include <csignal>
#include <future>
#include <thread>

#include <sys/file.h>
#include <sys/resource.h>

#include "drivers/posix/files.hpp"
#include "drivers/posix/stopping.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

constexpr Duration timeout = 1min;

class Capturing : public ScratchProject {
 protected:
  [[nodiscard]] Program shell(const std::string& script) const {
    return {.argv = {"/bin/sh", "-c", script}, .env = {"PATH=/usr/bin:/bin"}, .cwd = root};
  }

  // A program and its children inherit this lock, so it is free once they have all ended.
  [[nodiscard]] Fd locked_folder() const {
    auto folder = open_folder(root).value();
    EXPECT_EQ(::flock(folder.get(), LOCK_EX), 0);
    return folder;
  }

  [[nodiscard]] bool lock_comes_free() const {
    const auto folder = open_folder(root).value();
    return eventually([&] { return ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0; });
  }

  static bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    while (!condition() && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(5ms);
    }
    return condition();
  }

  static void expect_failure(const Result<Captured>& ran, Fault fault, const std::string& message) {
    ASSERT_FALSE(ran);
    EXPECT_EQ(ran.error().fault, fault);
    EXPECT_EQ(ran.error().message, message);
  }
};

TEST_F(Capturing, GivesBothStreamsAndTellsAnExitCodeFromASignal) {
  const auto ran = capture(shell("cat; echo oops >&2; exit 9"), timeout, "input\n").value();
  EXPECT_EQ(ran.output, "input\n");
  EXPECT_EQ(ran.errors, "oops");
  EXPECT_EQ(ran.exit_code, 9);
  EXPECT_EQ(capture(shell("kill -9 $$"), timeout).value().exit_code, 128 + SIGKILL);
}

TEST_F(Capturing, StreamsLargerThanAPipeArriveWholeButErrorsAreCut) {
  const std::string input(3UL << 20, 'x');
  const auto ran = capture(shell("tee /dev/stderr"), timeout, input).value();
  EXPECT_TRUE(ran.output == input);
  EXPECT_EQ(ran.errors, input.substr(0, 2000));
}

TEST_F(Capturing, OutputJustBeforeTheExitIsNeverLostAndNoDescriptorIsLeft) {
  const auto before = names_in("/proc/self/fd");
  for (int round = 0; round < 300; ++round) {
    ASSERT_EQ(capture(shell("printf a; printf b"), timeout).value().output, "ab");
  }
  EXPECT_EQ(names_in("/proc/self/fd"), before);
}

TEST_F(Capturing, OutputMayReachTheLimitButNotPassIt) {
  EXPECT_EQ(capture(shell("printf 12345"), timeout, "", 5).value().output, "12345");
  expect_failure(capture(shell("printf 123456"), timeout, "", 5), Fault::conflict,
                 "/bin/sh printed more than 5 bytes");
  expect_failure(capture(shell("yes"), timeout, "", 1UL << 20), Fault::conflict,
                 "/bin/sh printed more than 1 MiB");
}

TEST_F(Capturing, ALateProgramIsKilledWithItsChildren) {
  expect_failure(capture(shell("sleep 100 & wait"), 200ms, "", 1, {.lock = locked_folder().get()}),
                 Fault::unavailable, "/bin/sh did not finish within 200ms");
  EXPECT_TRUE(lock_comes_free());
}

TEST_F(Capturing, ChildrenThatAProgramLeavesBehindAreKilled) {
  EXPECT_TRUE(capture(shell("sleep 100 &"), timeout, "", 1, {.lock = locked_folder().get()}));
  EXPECT_TRUE(lock_comes_free());
}

TEST_F(Capturing, ADaemonThatKeepsThePipesOpenIsNotWaitedFor) {
  const auto ran = capture(shell("setsid sh -c 'touch detached; exec sleep 100' & "
                                 "until [ -e detached ]; do sleep 0.01; done; echo $!"),
                           timeout);
  EXPECT_EQ(::kill(std::stoi(ran.value().output), SIGKILL), 0);
}

TEST_F(Capturing, CancellingKillsAProgramThatYields) {
  std::stop_source stop;
  auto running = std::async(std::launch::async, [&] {
    current_work = stop.get_token();
    return capture(shell("sleep 100 & touch began; wait"), timeout, "", 1,
                   {.yields_to_stop = true, .lock = locked_folder().get()});
  });
  EXPECT_TRUE(eventually([&] { return std::filesystem::exists(root / "began"); }));
  stop.request_stop();
  expect_failure(running.get(), Fault::unavailable, "the run was cancelled");
  EXPECT_TRUE(lock_comes_free());
}

TEST_F(Capturing, WhileTheProcessStopsOnlyProgramsThatDoNotYieldRun) {
  process_is_stopping = true;
  const auto yielding = capture(shell("touch ran"), timeout, "", 1, {.yields_to_stop = true});
  const auto other = capture(shell("sleep 0.2"), timeout);
  process_is_stopping = false;
  expect_failure(yielding, Fault::unavailable, "Troupe is stopping");
  EXPECT_FALSE(std::filesystem::exists(root / "ran"));
  EXPECT_EQ(other.value().exit_code, 0);
}

TEST_F(Capturing, AProgramThatCannotStartIsAStorageFault) {
  expect_failure(capture({.argv = {"/absent"}, .cwd = "/"}, timeout), Fault::storage,
                 "cannot start /absent: No such file or directory");
}

TEST_F(Capturing, RunningOutOfDescriptorsAtAnyStepIsAStorageFault) {
  rlimit usual{};
  ::getrlimit(RLIMIT_NOFILE, &usual);
  const auto first_free = static_cast<rlim_t>(open_folder(root).value().get());
  Result<Captured> ran = fail(Fault::storage, "not tried");
  for (auto limit = first_free; !ran && limit < first_free + 100; ++limit) {
    EXPECT_EQ(ran.error().fault, Fault::storage) << ran.error().message;
    const rlimit tight{limit, usual.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &tight);
    ran = capture(shell("echo ran"), timeout);
    ::setrlimit(RLIMIT_NOFILE, &usual);
  }
  EXPECT_EQ(ran.value().output, "ran\n");
}

}  // namespace
}  // namespace troupe
