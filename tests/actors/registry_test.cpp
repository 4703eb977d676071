#include "actors/registry.hpp"

#include <gmock/gmock.h>

#include "tests/actors/node_fixture.hpp"

namespace troupe {
namespace {

using ListenerActor = Inspectable::extend<caf::reacts_to<Committed>, caf::reacts_to<Reconfigured>>;

// Counts what it is sent, and reports the counts as its status.
class Listener final : public Actor<ListenerActor> {
 public:
  Listener(caf::actor_config& config, NodeContext* node, std::string name, EventKind kind)
      : Actor(config, node), name_(std::move(name)), kind_(kind) {}

  behavior_type make_behavior() override {
    register_self(name_);
    subscribe_to({kind_});
    subscribe_to_reloads();
    return {
        [this](const Committed&) { heard_ += "commit "; },
        [this](Reconfigured) { heard_ += "reload "; },
        [this](GetStatus) { return status(heard_); },
    };
  }

 private:
  std::string name_;
  EventKind kind_;
  std::string heard_;
};

class ActorRegistry : public NodeFixture {
 protected:
  ListenerActor listen(const std::string& name, EventKind kind) {
    auto listener = system.spawn<Listener>(&node, name, kind);
    scheduler.run();
    return listeners_.emplace_back(std::move(listener));
  }

  void end(const ListenerActor& listener) {
    caf::anon_send_exit(listener, caf::exit_reason::kill);
    scheduler.run();
  }

  std::string heard_by(const std::string& name) {
    const auto answer = answer_to(node.registry.find<ListenerActor>(name), GetStatus{});
    return answer ? answer->detail : "nobody";
  }

  void TearDown() override {
    for (const auto& listener : listeners_) {
      end(listener);
    }
    NodeFixture::TearDown();
  }

 private:
  std::vector<ListenerActor> listeners_;
};

TEST_F(ActorRegistry, AnActorGetsReloadsAndTheCommitsThatItSubscribedTo) {
  start_node();
  listen("submissions", EventKind::submitted);
  listen("deliveries", EventKind::delivery_stored);
  submit();
  configure("concurrency: 3");
  EXPECT_EQ(heard_by("submissions"), "commit reload ");
  EXPECT_EQ(heard_by("deliveries"), "reload ");
}

TEST_F(ActorRegistry, EverySubscriberIsWokenWhenAnotherNodeMayHaveCommittedAnything) {
  start_node();
  listen("deliveries", EventKind::delivery_stored);
  caf::anon_send(node.store.get(), CommittedElsewhere{});
  scheduler.run();
  EXPECT_EQ(heard_by("deliveries"), "commit ");
}

TEST_F(ActorRegistry, AnActorThatEndsIsRemovedButItsSuccessorStays) {
  const auto first = listen("one", EventKind::submitted);
  const auto second = listen("one", EventKind::ended);
  end(first);
  EXPECT_EQ(node.registry.find<ListenerActor>("one"), second);
  EXPECT_THAT(node.registry.subscribed_kinds(), testing::ElementsAre(EventKind::ended));
  end(second);
  EXPECT_EQ(heard_by("one"), "nobody");
  EXPECT_THAT(node.registry.subscribed_kinds(), testing::IsEmpty());
}

}  // namespace
}  // namespace troupe
