#pragma once

#include <string>
#include <vector>

#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scheduler/test_coordinator.hpp>

#include "actors/actor.hpp"
#include "drivers/store/store.hpp"
#include "messages/actors/inspector.hpp"
#include "tests/actors/scripted_runtime.hpp"
#include "tests/support/scratch_project.hpp"

namespace troupe {

// This fixture runs a node's real actors and store, on CAF's test scheduler. Time passes only when
// a test says so.
class NodeFixture : public ScratchProject {
 protected:
  NodeFixture();
  void TearDown() override;

  void configure(const std::string& yaml);
  void start_node();
  void stop_node();

  // Lets time pass, one timer after another.
  void advance(Duration span);

  // Moves the wall clock alone, as an operator or a suspended machine does.
  void set_clock(const std::string& rfc3339);

  template <class Handle, class Request>
  Result<typename Request::Reply> answer_to(const Handle& actor, Request request) {
    std::optional<Result<typename Request::Reply>> answer;
    // Without an argument, CAF 0.17 dereferences a null pointer to an empty tuple.
    system.spawn(
        [&](caf::event_based_actor* self, const Handle& receiver) {
          ask(self, receiver, request, [&](auto reply) { answer = std::move(reply); });
        },
        actor);
    for (scheduler.run(); !answer;) {
      advance(std::chrono::seconds(1));
    }
    return std::move(*answer);
  }

  // Reads as the API does, once the store actor has handled all that was sent to it before.
  template <class Request>
  Result<typename Request::Reply> read(const Request& request) {
    return answer_to(node.store.get(), HasOnDemandWork{})
        .and_then([&](bool) { return Store::open(*node.config.get(), sql::Access::read_only); })
        .and_then([&](Store store) { return store.execute(request, node.now()); });
  }

  RunId submit(const RunSpec& spec = {.driver = "generic-shell"});
  RunHistory history(const RunId& run);
  std::vector<RunRecord> runs();  // The oldest comes first.
  std::map<std::string, ActorRow> actors();
  void kill(const std::string& actor);

  struct TestScheduler : caf::actor_system_config {
    TestScheduler() { set("scheduler.policy", caf::atom("testing")); }
  };

  TestScheduler system_config;
  caf::actor_system system{system_config};
  caf::scheduler::test_coordinator& scheduler;
  ScriptedRuntime runtime;
  NodeContext node;

 private:
  Duration wall_offset_{};
};

}  // namespace troupe
