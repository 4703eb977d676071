#include "actors/registry.hpp"

#include <algorithm>
#include <set>

#include <caf/send.hpp>

namespace troupe {

void Registry::subscribe(const CommitSubscriber& subscriber,
                         std::optional<std::vector<EventKind>> kinds) {
  {
    const std::scoped_lock lock(mutex_);
    to_commits_[subscriber.id()] = {subscriber, std::move(kinds)};
  }
  subscriber->attach_functor([this, id = subscriber.id()] { unsubscribe(id); });
}

void Registry::subscribe_to_reloads(const ReloadSubscriber& subscriber) {
  {
    const std::scoped_lock lock(mutex_);
    to_reloads_[subscriber.id()] = subscriber;
  }
  subscriber->attach_functor([this, id = subscriber.id()] { unsubscribe(id); });
}

void Registry::unsubscribe(caf::actor_id actor) {
  const std::scoped_lock lock(mutex_);
  to_commits_.erase(actor);
  to_reloads_.erase(actor);
}

void Registry::publish(const Committed& committed) const {
  const auto was_committed = [&](EventKind kind) {
    return std::ranges::count(committed.events, kind, &Event::kind) > 0;
  };
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, subscription] : to_commits_) {
    if (!subscription.kinds || std::ranges::any_of(*subscription.kinds, was_committed)) {
      caf::anon_send(subscription.subscriber, committed);
    }
  }
}

void Registry::publish(Reconfigured reload) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, subscriber] : to_reloads_) {
    caf::anon_send(subscriber, reload);
  }
}

std::vector<EventKind> Registry::subscribed_kinds() const {
  std::set<EventKind> kinds;
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, subscription] : to_commits_) {
    if (subscription.kinds) {
      kinds.insert(subscription.kinds->begin(), subscription.kinds->end());
    }
  }
  return {kinds.begin(), kinds.end()};
}

}  // namespace troupe
