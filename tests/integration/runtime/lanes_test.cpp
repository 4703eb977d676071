#include "actors/runtime/lanes.hpp"

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <gtest/gtest.h>
#include <pthread.h>

#include "drivers/posix/files.hpp"
#include "drivers/posix/stopping.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 1min;
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
  return condition();
}

std::size_t thread_count() { return names_in("/proc/self/task").value().size(); }

// While this exists, a new thread asks for a stack that no machine can give.
class NoThreads {
 public:
  NoThreads() {
    ::pthread_getattr_default_np(&usual_);
    pthread_attr_t huge;
    ::pthread_attr_init(&huge);
    ::pthread_attr_setstacksize(&huge, 1UL << 60);
    ::pthread_setattr_default_np(&huge);
    ::pthread_attr_destroy(&huge);
  }
  NoThreads(const NoThreads&) = delete;
  NoThreads& operator=(const NoThreads&) = delete;
  ~NoThreads() {
    ::pthread_setattr_default_np(&usual_);
    ::pthread_attr_destroy(&usual_);
  }

 private:
  pthread_attr_t usual_{};
};

class LanesTest : public testing::Test {
 protected:
  void TearDown() override { open = true; }

  void note(char mark) {
    const std::scoped_lock lock(mutex);
    log += mark;
  }

  bool log_becomes(const std::string& expected) {
    return eventually([&] {
      const std::scoped_lock lock(mutex);
      return log == expected;
    });
  }

  Lanes::Task quick(char mark) {
    return {[this, mark] { note(should_stop() ? '!' : mark); }, {mark}, [this] { note('-'); }};
  }

  Lanes::Task stalling(char mark) {
    return {[this, mark] {
              note(mark);
              eventually([this] { return open || should_stop(); });
            },
            {mark}};
  }

  std::mutex mutex;
  std::string log;
  std::atomic<bool> open = false;
  std::vector<std::function<void()>> retries;
  Lanes lanes{{.threads = 2, .idle_time = 10ms},
              [this](std::function<void()> retry) { retries.push_back(std::move(retry)); }};
};

TEST_F(LanesTest, AStalledTaskHoldsUpOnlyItsOwnLaneWhichKeepsItsOrder) {
  lanes.post("slow", stalling('a'));
  lanes.post("slow", quick('b'));
  lanes.post("slow", quick('c'));
  ASSERT_TRUE(log_becomes("a"));
  lanes.post("other", quick('x'));
  ASSERT_TRUE(log_becomes("ax"));
  open = true;
  EXPECT_TRUE(log_becomes("axbc"));
}

TEST_F(LanesTest, CancellingDropsAWaitingTaskAndStopsARunningOneButNotTheNext) {
  lanes.post("slow", stalling('a'));
  lanes.post("slow", quick('b'));
  lanes.post("slow", quick('c'));
  ASSERT_TRUE(log_becomes("a"));
  lanes.cancel("b");
  ASSERT_TRUE(log_becomes("a-"));
  lanes.cancel("a");
  EXPECT_TRUE(log_becomes("a-c"));
}

TEST_F(LanesTest, ThreadsAreBoundedAndEndWhenIdle) {
  const auto before = thread_count();
  lanes.post("1", stalling('a'));
  lanes.post("2", stalling('a'));
  lanes.post("3", quick('b'));
  lanes.post("4", quick('c'));
  ASSERT_TRUE(log_becomes("aa"));
  EXPECT_EQ(thread_count(), before + 2);
  lanes.cancel("b");
  open = true;
  EXPECT_TRUE(log_becomes("aa-c"));
  EXPECT_TRUE(eventually([&] { return thread_count() == before; }));
  lanes.post("1", quick('d'));
  EXPECT_TRUE(log_becomes("aa-cd"));
}

TEST_F(LanesTest, TasksWaitWhileTheSystemRefusesThreads) {
  {
    const NoThreads refusing;
    lanes.post("1", quick('a'));
    lanes.post("2", quick('a'));
    ASSERT_EQ(retries.size(), 1);
    std::exchange(retries, {}).front()();
    ASSERT_EQ(retries.size(), 1);
  }
  retries.front()();
  EXPECT_TRUE(log_becomes("aa"));
}

}  // namespace
}  // namespace troupe
