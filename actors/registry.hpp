#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "actors/slot.hpp"
#include "messages/actors/store.hpp"

namespace troupe {

using CommitSubscriber = caf::typed_actor<caf::reacts_to<Committed>>;
using ReloadSubscriber = caf::typed_actor<caf::reacts_to<Reconfigured>>;

// Lets actors find each other, and passes commits and reloads to the actors that subscribed to
// them. An actor's entries are removed when it ends. Any thread may use the registry.
class Registry {
 public:
  // Makes an actor findable by its interface. `name` tells apart actors that share an interface,
  // such as those of two forges.
  template <class Handle>
  void add(const Handle& actor, const std::string& name = {}) {
    auto& place = slot<Handle>(name);
    place.set(actor);
    actor->attach_functor([&place, id = actor.id()] {
      place.update([id](Handle& current) {
        if (current && current.id() == id) {  // A successor may have taken the place already.
          current = nullptr;
        }
      });
    });
  }

  // Returns a null handle while there is no such actor. A request to that fails as `unavailable`.
  template <class Handle>
  [[nodiscard]] Handle find(const std::string& name = {}) {
    return slot<Handle>(name).get();
  }

  // Returns the slot that holds such an actor across its restarts. It lives as long as the
  // registry.
  template <class Handle>
  [[nodiscard]] Slot<Handle>& slot(const std::string& name = {}) {
    const std::scoped_lock lock(mutex_);
    auto& found = slots_[{typeid(Handle), name}];
    if (!found) {
      found = std::make_shared<Slot<Handle>>();
    }
    return *static_cast<Slot<Handle>*>(found.get());
  }

  // The subscriber gets each commit that has an event of one of `kinds`, or else every commit.
  void subscribe(const CommitSubscriber& subscriber, std::optional<std::vector<EventKind>> kinds);
  void subscribe_to_reloads(const ReloadSubscriber& subscriber);

  void publish(const Committed& committed) const;
  void publish(Reconfigured reload) const;

  // Lists the kinds of event that subscribers have named.
  [[nodiscard]] std::vector<EventKind> subscribed_kinds() const;

 private:
  struct Subscription {
    CommitSubscriber subscriber;
    std::optional<std::vector<EventKind>> kinds;
  };

  void unsubscribe(caf::actor_id actor);

  mutable std::mutex mutex_;
  std::map<std::pair<std::type_index, std::string>, std::shared_ptr<void>> slots_;
  std::map<caf::actor_id, Subscription> to_commits_;
  std::map<caf::actor_id, ReloadSubscriber> to_reloads_;
};

}  // namespace troupe
