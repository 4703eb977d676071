#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/actors/basics.hpp"
#include "messages/inspection.hpp"

namespace troupe {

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
