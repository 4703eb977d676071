#pragma once

#include <optional>
#include <utility>

#include "actors/actor.hpp"

namespace troupe {

// Works through a backlog that is in the store, one item at a time. After each item, and after any
// failure, it asks for the next one again.
template <class Handle>
class BacklogActor : public Actor<Handle> {
 public:
  using Actor<Handle>::Actor;

 protected:
  // Asks the store for an item, and works on it. The work must end with a call of `finish` or
  // `rest`.
  virtual void take_next() = 0;

  void look() {
    outdated_ = std::exchange(busy_, true);
    if (!outdated_) {
      take_next();
    }
  }

  void on_wake(Wake wake) {
    if (this->is_due(wake)) {
      look();
    }
  }

  void finish(const Result<Done>& result) {
    busy_ = false;
    result ? look() : this->wake_after(delay_after(result.error()));
  }

  // Waits until `until`, or without that time, until the store has news.
  void rest(std::optional<Instant> until = std::nullopt) {
    busy_ = false;
    if (outdated_) {
      look();
    } else if (until) {
      this->wake_after(*until - this->node_context().now());
    }
  }

 private:
  bool busy_ = false;
  bool outdated_ = false;  // More work became due while the actor was busy.
};

}  // namespace troupe
