#include <gmock/gmock.h>

#include "tests/actors/node_fixture.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::SizeIs;

class Notifying : public NodeFixture {
 protected:
  Notifying() {
    node.post_to_chat = [this](const SecretRef&, const std::string& text, const auto& then) {
      posts.push_back(text);
      then(answer);
    };
    configure("notify: {url: {env: HOOK}}");
    start_node();
  }

  RunId fail_a_run() {
    auto run = submit({.driver = "generic-shell", .attempts = 1});
    runtime.end({run, 1}, {.exit_code = 3});
    scheduler.run();
    return run;
  }

  std::ptrdiff_t count(const RunId& run, EventKind kind) {
    return std::ranges::count(history(run).timeline, kind, &Event::kind);
  }

  Result<ChatResponse> answer = ChatResponse{200};
  std::vector<std::string> posts;
};

TEST_F(Notifying, BacksOffAndGivesUpAfterADay) {
  answer = ChatResponse{500, "rollup_error"};
  const auto run = fail_a_run();
  advance(10s);
  EXPECT_THAT(posts, SizeIs(4));  // The tries were after 0, 1, 3 and 7 seconds.
  advance(23h);
  EXPECT_EQ(count(run, EventKind::notify_failed), 0);
  advance(2h);
  EXPECT_THAT(history(run).timeline.back().message, HasSubstr("given up after a day"));
  EXPECT_EQ(count(run, EventKind::notify_delayed), 1);
  const auto tries = posts.size();
  advance(2h);
  EXPECT_THAT(posts, SizeIs(tries));
}

TEST_F(Notifying, RetryAfterHoldsEveryNotificationBackAlsoAcrossARestart) {
  answer = ChatResponse{.status = 429, .retry_after = 10min};
  const auto first = fail_a_run();
  answer = ChatResponse{200};
  const auto second = fail_a_run();
  kill("notifier");
  advance(9min);
  EXPECT_THAT(posts, SizeIs(1));
  advance(2min);
  EXPECT_THAT(posts, testing::ElementsAre(HasSubstr(first.text), HasSubstr(first.text),
                                          HasSubstr(second.text)));
  EXPECT_EQ(count(second, EventKind::notified), 1);
}

TEST_F(Notifying, OneThatOutlivesItsRunIsStillSent) {
  configure("notify: {url: {env: HOOK}}\nretention: 1m");
  answer = fail(Fault::unavailable, "no route");
  const auto run = fail_a_run();
  advance(1h);
  ASSERT_THAT(runs(), SizeIs(0));
  answer = ChatResponse{200};
  posts.clear();
  advance(1h);
  EXPECT_THAT(posts, testing::ElementsAre(HasSubstr(run.text)));
}

TEST_F(Notifying, RemovingNotifyEndsWhatWaits) {
  answer = ChatResponse{503};
  const auto run = fail_a_run();
  configure("");
  advance(1h);
  EXPECT_THAT(posts, SizeIs(1));
  EXPECT_EQ(count(run, EventKind::notify_failed), 1);
}

}  // namespace
}  // namespace troupe
