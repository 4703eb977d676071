#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/actors/basics.hpp"

namespace troupe {

enum class ActorState : std::uint8_t { running, restarting, unresponsive };

constexpr auto names(ActorState /*tag*/) {
  using enum ActorState;
  return name_table<ActorState>(
      {{running, "running"}, {restarting, "restarting"}, {unresponsive, "unresponsive"}});
}

struct ActorRow {
  ChildInfo actor;
  std::optional<std::string> parent;
  ActorState state = ActorState::running;
  ActorStatus status;
};

struct ListActors {
  using Reply = std::vector<ActorRow>;  // Each parent comes before its children.
};

struct KillActor {
  using Reply = Done;
  std::string name;
};

using InspectorActor = Inspectable::extend<Answers<ListActors>, Answers<KillActor>>;

}  // namespace troupe
