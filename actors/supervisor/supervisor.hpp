#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "actors/actor.hpp"
#include "actors/supervisor/restart_policy.hpp"
#include "messages/actors/supervisor.hpp"

namespace troupe {

struct ChildSpec {
  std::string name;
  std::string kind;
  std::function<Inspectable(caf::actor_system&)> start;
};

// Lists the children that a config calls for. A child that has started stays after a reload.
using ChildList = std::function<std::vector<ChildSpec>(const Config&)>;

// Starts its children in order and stops them in reverse. A child that ends is restarted alone;
// one that keeps crashing takes the supervisor down with it.
class Supervisor final : public Actor<SupervisorActor> {
 public:
  Supervisor(caf::actor_config& config, NodeContext* node, ChildList list)
      : Actor(config, node), list_(std::move(list)) {}

  behavior_type make_behavior() override;
  void on_exit() override;

 private:
  struct Child {
    ChildSpec spec;
    Inspectable handle;
    bool has_begun = false;
    int restarts = 0;
    CrashHistory crashes;
  };

  void add_children();
  void start_from(std::size_t index);
  void start(Child& child);
  void restart(std::size_t index);
  caf::typed_response_promise<Result<Done>> await_started();
  void on_down(const caf::down_msg& down);
  void shut_down(caf::error reason);
  void stop_last_child();
  void kill_last_child(Wake wake);
  [[nodiscard]] const Child* last_alive() const;
  [[nodiscard]] std::vector<ChildInfo> list_children() const;

  ChildList list_;
  std::vector<Child> children_;
  bool started_ = false;
  std::vector<caf::typed_response_promise<Result<Done>>> awaiting_start_;
  std::optional<caf::error> exit_reason_;  // This is set once the supervisor shuts down.
};

}  // namespace troupe
