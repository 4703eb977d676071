#include "tests/actors/node_fixture.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "actors/runs/new_run.hpp"
#include "actors/supervisor/node_tree.hpp"

namespace troupe {

NodeFixture::NodeFixture()
    : scheduler(dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler())) {
  spdlog::set_level(spdlog::level::off);
  node.runtime = &runtime;
  node.now = [this] {
    return Instant(std::chrono::floor<Duration>(scheduler.clock().now().time_since_epoch())) +
           wall_offset_;
  };
  runtime.now = node.now;
  set_clock("2027-01-01T00:00:00Z");
  configure("");
}

void NodeFixture::TearDown() {
  stop_node();
  EXPECT_EQ(system.registry().running(), 0) << "an actor outlived the node";
  system.await_actors_before_shutdown(false);
  ScratchProject::TearDown();
}

void NodeFixture::configure(const std::string& yaml) {
  node.config.set(std::make_shared<const Config>(load("state: .\n" + yaml)));
  node.registry.publish(Reconfigured{});
  scheduler.run();
}

void NodeFixture::start_node() {
  node.started_at = node.now();
  start_node_tree(system, node, StoreThread::shared);
  scheduler.run();
}

void NodeFixture::stop_node() {
  caf::anon_send_exit(node.root.get().handle, caf::exit_reason::user_shutdown);
  scheduler.run();
  node.root.set({});
}

void NodeFixture::advance(Duration span) {
  auto& clock = scheduler.clock();
  const auto end = clock.now() + span;
  for (scheduler.run(); clock.has_pending_timeout() && clock.schedule().begin()->first <= end;) {
    clock.trigger_timeout();
    scheduler.run();
  }
  clock.current_time = end;
}

void NodeFixture::set_clock(const std::string& rfc3339) {
  cctz::time_point<std::chrono::seconds> time;
  ASSERT_TRUE(cctz::parse("%Y-%m-%dT%H:%M:%S%Ez", rfc3339, cctz::utc_time_zone(), &time));
  wall_offset_ += time - node.now();
}

RunId NodeFixture::submit(const RunSpec& spec) {
  const auto run = new_run(spec, {}, {}, *node.config.get());
  return answer_to(node.store.get(), SubmitRuns{{run}}).value().at(0).run.id;
}

RunHistory NodeFixture::history(const RunId& run) { return read(FindRun{{run.text}}).value(); }

std::vector<RunRecord> NodeFixture::runs() {
  auto all = read(ListRuns{.limit = 1000}).value();
  std::ranges::reverse(all);
  return all;
}

std::map<std::string, ActorRow> NodeFixture::actors() {
  const auto rows = answer_to(node.registry.find<InspectorActor>(), ListActors{}).value();
  std::map<std::string, ActorRow> by_name;
  for (const auto& row : rows) {
    by_name[row.actor.name] = row;
  }
  return by_name;
}

void NodeFixture::kill(const std::string& actor) {
  ASSERT_TRUE(answer_to(node.registry.find<InspectorActor>(), KillActor{actor})) << actor;
}

}  // namespace troupe
