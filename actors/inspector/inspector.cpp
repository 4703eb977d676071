#include "actors/inspector/inspector.hpp"

#include <algorithm>
#include <map>

namespace troupe {
namespace {

constexpr Duration status_deadline = std::chrono::seconds(2);

}  // namespace

struct Inspector::Walk {
  std::function<void(Rows)> then;
  std::string root;
  std::map<std::string, ActorRow> rows;
  int unanswered = 0;

  void answered() {
    if (--unanswered == 0) {
      Rows ordered;
      append(root, ordered);
      then(std::move(ordered));
    }
  }

  void append(const std::string& name, Rows& ordered) const {
    if (const auto row = rows.find(name); row != rows.end()) {
      ordered.push_back(row->second);
      for (const auto& child : row->second.status.children) {
        append(child.name, ordered);
      }
    }
  }
};

InspectorActor::behavior_type Inspector::make_behavior() {
  register_self();
  return {
      [this](ListActors) { return list_actors(); },
      [this](const KillActor& request) { return kill_actor(request.name); },
      [this](GetStatus) { return status(""); },
  };
}

caf::typed_response_promise<Result<Inspector::Rows>> Inspector::list_actors() {
  auto promise = make_response_promise<Result<Rows>>();
  walk_tree([promise](Rows rows) mutable { promise.deliver(Result<Rows>(std::move(rows))); });
  return promise;
}

caf::typed_response_promise<Result<Done>> Inspector::kill_actor(const std::string& name) {
  auto promise = make_response_promise<Result<Done>>();
  walk_tree([this, promise, name](const Rows& rows) mutable {
    const auto row = std::ranges::find(rows, name, [](const auto& r) { return r.actor.name; });
    if (row == rows.end()) {
      promise.deliver(Result<Done>(fail(
          Fault::not_found, "no actor is called \"" + name + "\"; `troupe actors` lists them")));
      return;
    }
    promise.deliver(Result<Done>());
    send_exit(row->actor.handle, kill_order());
  });
  return promise;
}

void Inspector::walk_tree(std::function<void(Rows)> then) {
  const auto root = node_context().root.get();
  visit(std::make_shared<Walk>(Walk{std::move(then), root.name}), root, std::nullopt);
}

void Inspector::visit(const std::shared_ptr<Walk>& walk, const ChildInfo& actor,
                      const std::optional<std::string>& parent) {
  ++walk->unanswered;
  request(actor.handle, status_deadline, GetStatus{})
      .then(
          [this, walk, actor, parent](const Result<ActorStatus>& answer) {
            const auto seen = answer.value_or(ActorStatus{});
            walk->rows[actor.name] = {actor, parent, ActorState::running, seen};
            for (const auto& child : seen.children) {
              visit(walk, child, actor.name);
            }
            walk->answered();
          },
          [walk, actor, parent](const caf::error& error) {
            if (error == caf::sec::request_timeout) {
              walk->rows[actor.name] = {actor, parent, ActorState::unresponsive};
            } else if (!actor.temporary) {
              walk->rows[actor.name] = {actor, parent, ActorState::restarting};
            }
            walk->answered();
          });
}

}  // namespace troupe
