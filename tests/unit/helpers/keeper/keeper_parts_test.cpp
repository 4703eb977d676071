#include <csignal>
#include <random>

#include <gmock/gmock.h>
#include <sys/wait.h>

#include "drivers/keeper/keeper_protocol.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/posix/line_splitter.hpp"
#include "drivers/secrets/secret_mask.hpp"
#include "helpers/keeper/capped_log.hpp"
#include "helpers/keeper/watch.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using enum Watch::Order;

constexpr Watch::Time start;

TEST(Watch, ATimeoutIsTermThenFiveSecondsThenKill) {
  Watch watch(WorkerKind::plain, {.timeout = 10s}, start);
  EXPECT_EQ(watch.next_deadline(start), start + 10s);
  EXPECT_EQ(watch.order(start + 9999ms), wait);
  EXPECT_EQ(watch.order(start + 10s), terminate);
  watch.worker_ended(W_EXITCODE(0, 0), start + 11s);
  EXPECT_EQ(watch.order(start + 14999ms), wait);
  EXPECT_EQ(watch.order(start + 15s), kill);
  EXPECT_EQ(watch.order(start + 1min), give_up);
  EXPECT_EQ(watch.end().stopped, StopCause::timeout);
}

TEST(Watch, AnOveruseKillsAtOnceAndOverrulesAnExitButNoStop) {
  const Overuse overuse{Resource::processes, 60, 50};
  Watch exited(WorkerKind::plain, {}, start);
  exited.worker_ended(W_EXITCODE(0, 0), start);
  exited.overused(overuse, start + 1s);
  EXPECT_EQ(exited.order(start + 1s), kill_job);
  EXPECT_EQ(exited.order(start + 6s), kill);
  EXPECT_EQ(exited.end().stopped, StopCause::overuse);

  Watch cancelled(WorkerKind::plain, {}, start);
  cancelled.stop(StopCause::cancel, start);
  EXPECT_EQ(cancelled.order(start), terminate);
  cancelled.overused(overuse, start + 1s);
  EXPECT_EQ(cancelled.order(start + 1s), kill_job);
  EXPECT_EQ(cancelled.end().stopped, StopCause::cancel);
}

TEST(Watch, ASignOfLifePutsOffTheSilenceLimit) {
  Watch watch(WorkerKind::plain, {.timeout = 1h, .silence = 5s}, start);
  watch.sign_of_life(start + 4s);
  EXPECT_EQ(watch.order(start + 8s), wait);
  EXPECT_EQ(watch.order(start + 9s), terminate);
  EXPECT_EQ(watch.end().stopped, StopCause::silence);
}

TEST(Watch, StragglersGetTwoSecondsAndNoLimitRewritesTheExit) {
  Watch watch(WorkerKind::plain, {.timeout = 2s}, start);
  watch.worker_ended(W_EXITCODE(0, 0), start + 1s);
  EXPECT_EQ(watch.order(start + 2999ms), wait);
  EXPECT_EQ(watch.order(start + 3s), terminate);
  EXPECT_TRUE(watch.end().left_running);
  EXPECT_EQ(watch.end().stopped, std::nullopt);
}

TEST(Watch, ASandboxThatIsSlowToGoIsNoStraggler) {
  Watch watch(WorkerKind::plain, {}, start);
  watch.worker_ended(W_EXITCODE(0, 0), start);
  watch.job_ended(start);
  EXPECT_EQ(watch.order(start + 4s), wait);
  watch.worker_ended(W_EXITCODE(0, SIGKILL), start + 6s);
  EXPECT_FALSE(watch.end().left_running);
  EXPECT_EQ(watch.end().signal, std::nullopt);
}

TEST(Watch, ADetachedWorkerGoesOnUnlessItsLauncherFailed) {
  Watch launched(WorkerKind::detached, {.timeout = 1min}, start);
  launched.worker_ended(W_EXITCODE(0, 0), start);
  EXPECT_EQ(launched.order(start + 59s), wait);
  EXPECT_EQ(launched.order(start + 1min), terminate);

  Watch failed(WorkerKind::detached, {}, start);
  failed.worker_ended(W_EXITCODE(0, SIGKILL), start);
  EXPECT_EQ(failed.order(start), terminate);
  EXPECT_EQ(failed.end().signal, SIGKILL);
}

TEST(Watch, AnAgentsResultOutlastsALaterStop) {
  Watch watch(WorkerKind::agent, {.timeout = 1s}, start);
  watch.agent_gave_result();
  EXPECT_EQ(watch.order(start + 1s), terminate);
  EXPECT_EQ(watch.end().stopped, std::nullopt);
}

TEST(SecretMask, MasksTheSameHoweverTheStreamIsCut) {
  const std::vector<std::string> secrets{"abcabc", "abcabc-longer", "say \"hi\"", "tiny"};
  const std::string text = R"(x abcabcabcabc abcabc-longer {"a": "say \"hi\""} tiny abcab)";
  std::mt19937 random(7);
  for (int round = 0; round < 500; ++round) {
    SecretMask mask(secrets);
    std::string seen;
    for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
      size = 1 + random() % 20;
      seen += mask.feed(text.substr(at, size));
    }
    ASSERT_EQ(seen + mask.finish(), R"(x [secret][secret] [secret] {"a": "[secret]"} tiny abcab)");
  }
}

TEST(LineSplitter, SplitsAtLineFeedsAloneAndDropsOverlongLines) {
  LineSplitter splitter(8);
  std::vector<std::string> lines;
  for (const char* chunk : {"a\u2028", "b\n\n12345", "6789\nend", "\nrest"}) {
    splitter.feed(chunk, [&](std::string_view line) { lines.emplace_back(line); });
  }
  EXPECT_THAT(lines, testing::ElementsAre("a\u2028b", "", "end"));
}

using KeeperFiles = ScratchProject;

TEST_F(KeeperFiles, AFullLogKeepsItsStartAndItsEndAndCountsTheRest) {
  std::string all;
  auto log = CappedLog::create(root / "log", 4096).value();
  for (int line = 0; line < 5000; ++line) {
    const auto text = std::to_string(line) + '\n';
    all += text;
    log.append(text);
    ASSERT_LE(std::filesystem::file_size(root / "log"), 4096);
  }
  const auto kept = read_regular_file(root / "log", 9999).value();
  const auto tail = kept.substr(kept.find("]\n") + 2);
  EXPECT_GE(tail.size(), 1024);
  EXPECT_EQ(kept, all.substr(0, 2048) +
                      "\n[troupe: " + std::to_string(all.size() - 2048 - tail.size()) +
                      " bytes of output left out]\n" + all.substr(all.size() - tail.size()));
}

TEST_F(KeeperFiles, ALogOfExactlyItsCapIsWhole) {
  CappedLog::create(root / "log", 4096).value().append(std::string(4096, 'x'));
  EXPECT_EQ(read_regular_file(root / "log", 9999), std::string(4096, 'x'));
}

TEST_F(KeeperFiles, ARecordFitsItsPageWhateverItsMessage) {
  const KeeperRecord record{.agent = {.message = std::string(9000, '\x01')},
                            .end = WorkerEnd{.exit_code = 5}};
  ASSERT_TRUE(RecordFile::create(root / "record", record));
  EXPECT_EQ(std::filesystem::file_size(root / "record"), 4096);
  EXPECT_EQ(read_record(root / "record", WorkerKind::plain)->value().end.value().exit_code, 5);
}

// A keeper that an earlier release started may still write this.
TEST_F(KeeperFiles, TheFirstRecordFormatStaysReadable) {
  write("record", R"({"kind": "agent", "pids": {"worker": 2, "keeper": 1},
    "agent": {"result": "stop", "message": "m", "signal": 9},
    "meter": {"stop": "turn-budget", "message": "b", "rate_limited": true, "refused_hosts": ["h"],
      "usage": {"turns": 1, "estimated": true,
      "input_tokens": 2, "output_tokens": 3, "cache_read_tokens": 4, "cache_write_tokens": 5,
      "cost_usd": 0.5}},
    "end": {"at": 7, "refusal": {"reason": "launch-failed", "message": "r"}, "stopped": "silence",
      "exit_code": 3, "signal": 15, "left_running": true, "output_lost": true}})");
  const auto [kind, pids, sandboxed, agent, meter, end, when] =
      read_record(root / "record", WorkerKind::plain)->value();
  EXPECT_EQ(kind, WorkerKind::agent);
  EXPECT_THAT(pids, testing::FieldsAre(2, 1));
  EXPECT_THAT(agent, testing::FieldsAre(Reason::stop, "m", 9, 0));
  EXPECT_THAT(meter.value(),
              testing::FieldsAre(Usage{1, 2, 3, 4, 5, 0.5, true}, Reason::turn_budget, "b", true,
                                 testing::ElementsAre(RefusedHost{"h"}), Usage{}, "",
                                 testing::Eq(std::nullopt), "", testing::IsEmpty()));
  EXPECT_THAT(end.value(),
              testing::FieldsAre(Instant(7ms),
                                 testing::Optional(testing::FieldsAre(Reason::launch_failed, "r")),
                                 StopCause::silence, 3, 15, true, true, testing::Eq(std::nullopt)));
}

}  // namespace
}  // namespace troupe
