#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "actors/actor.hpp"
#include "messages/actors/inspector.hpp"

namespace troupe {

// Walks the supervision tree, and asks every actor for its status.
class Inspector final : public Actor<InspectorActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;

 private:
  struct Walk;
  using Rows = std::vector<ActorRow>;

  caf::typed_response_promise<Result<Rows>> list_actors();
  caf::typed_response_promise<Result<Done>> kill_actor(const std::string& name);
  void walk_tree(std::function<void(Rows)> then);
  void visit(const std::shared_ptr<Walk>& walk, const ChildInfo& actor,
             const std::optional<std::string>& parent);
};

}  // namespace troupe
