#include "actors/supervisor/supervisor.hpp"

#include <gmock/gmock.h>

#include "actors/inspector/inspector.hpp"
#include "tests/actors/node_fixture.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Diary = std::vector<std::string>;

struct Crash {};
struct Hang {};
using ProbeActor = Inspectable::extend<caf::reacts_to<Crash>, caf::reacts_to<Hang>>;

// A Probe notes its start and its end, and misbehaves when told to.
class Probe final : public Actor<ProbeActor> {
 public:
  Probe(caf::actor_config& config, NodeContext* node, std::string name, Diary* diary)
      : Actor(config, node), name_(std::move(name)), diary_(*diary) {}

  behavior_type make_behavior() override {
    diary_.push_back("+" + name_);
    return {
        [](Crash) { throw std::runtime_error("a bug"); },
        [this](Hang) {
          hanging_ = true;
          set_exit_handler([](const caf::exit_msg&) {});
        },
        [this](GetStatus) {
          auto promise = make_response_promise<Result<ActorStatus>>();
          return hanging_ ? promise : promise.deliver(status(""));
        },
    };
  }

  void on_exit() override { diary_.push_back("-" + name_); }

 private:
  std::string name_;
  Diary& diary_;
  bool hanging_ = false;
};

class Supervision : public NodeFixture {
 protected:
  Supervision() {
    std::vector<ChildSpec> specs;
    for (const char* name : {"a", "b", "c"}) {
      specs.push_back({name, "probe", [this, name](caf::actor_system& home) -> Inspectable {
                         return probes[name] = home.spawn<Probe>(&node, std::string(name), &diary);
                       }});
    }
    node.config.set(std::make_shared<Config>());
    supervisor =
        system.spawn<Supervisor>(&node, ChildList([specs](const Config&) { return specs; }));
    supervisor->attach_functor([this](const caf::error& reason) { end = describe(reason); });
    node.root.set({"root", "supervisor", 0, supervisor});
    scheduler.run();
  }

  Diary news() {
    scheduler.run();
    return std::exchange(diary, {});
  }

  // Returns how long it took until the child was back.
  Duration crash_and_wait(const std::string& name) {
    caf::anon_send(probes[name], Crash{});
    news();
    Duration waited{};
    for (; diary.empty() && !end; waited += 10ms) {
      advance(10ms);
    }
    return waited;
  }

  Diary diary;
  std::map<std::string, ProbeActor> probes;
  SupervisorActor supervisor;
  std::optional<std::string> end;
};

TEST_F(Supervision, ChildrenStartInOrderAndStopInReverse) {
  stop_node();
  EXPECT_THAT(news(), ElementsAre("+a", "+b", "+c", "-c", "-b", "-a"));
}

TEST_F(Supervision, AChildThatWillNotStopIsKilled) {
  caf::anon_send(probes["b"], Hang{});
  news();
  stop_node();
  EXPECT_THAT(news(), ElementsAre("-c"));
  advance(2s);
  EXPECT_THAT(news(), ElementsAre("-b", "-a"));
}

TEST_F(Supervision, CrashesBackOffAndThenEscalate) {
  for (const auto expected : {100ms, 200ms, 400ms, 800ms, 1600ms}) {
    EXPECT_EQ(crash_and_wait("b"), expected);
    EXPECT_THAT(news(), ElementsAre("+b"));
  }
  crash_and_wait("b");
  EXPECT_THAT(end.value_or(""), HasSubstr("b keeps crashing: a bug"));
}

TEST_F(Supervision, OldCrashesAreForgotten) {
  for (int crashes = 0; crashes < 10; ++crashes) {
    EXPECT_EQ(crash_and_wait("a"), 100ms);
    advance(61s);
  }
}

TEST_F(Supervision, AKilledChildReturnsAtOnceHoweverOften) {
  news();
  for (int kills = 0; kills < 20; ++kills) {
    caf::anon_send_exit(probes["c"], caf::exit_reason::kill);
    EXPECT_THAT(news(), ElementsAre("-c", "+c"));
  }
  EXPECT_EQ(answer_to(supervisor, GetStatus{})->children.at(2).restarts, 20);
}

TEST_F(Supervision, ASupervisorThatIsOrderedKilledOutlivesItsChildren) {
  news();
  supervisor->attach_functor([this] { diary.emplace_back("-root"); });
  caf::anon_send(caf::actor_cast<caf::actor>(supervisor), caf::exit_msg{{}, kill_order()});
  EXPECT_THAT(news(), ElementsAre("-c", "-b", "-a", "-root"));
  EXPECT_EQ(end, "it was killed");
}

TEST_F(Supervision, AKilledSupervisorTakesItsChildrenAlong) {
  news();
  caf::anon_send_exit(supervisor, caf::exit_reason::kill);
  EXPECT_THAT(news(), testing::UnorderedElementsAre("-a", "-b", "-c"));
}

TEST_F(Supervision, TheInspectorShowsTheRestBesideAnActorThatDoesNotAnswer) {
  const auto inspector = system.spawn<Inspector>(&node);
  caf::anon_send(probes["b"], Hang{});
  scheduler.run();
  const auto tree = actors();
  EXPECT_EQ(tree.at("b").state, ActorState::unresponsive);
  EXPECT_EQ(tree.at("c").state, ActorState::running);
  EXPECT_EQ(tree.at("c").parent, "root");
  caf::anon_send_exit(inspector, caf::exit_reason::kill);
  caf::anon_send_exit(probes["b"], caf::exit_reason::kill);
}

}  // namespace
}  // namespace troupe
