#pragma once

#include <functional>
#include <optional>
#include <string>

#include <spdlog/spdlog.h>

#include "actors/actor.hpp"

namespace troupe {

// Works through the store's follow-ups of one kind, one at a time. It keeps nothing that the store
// does not have, so after any failure it just asks for the next one again.
template <class Handle>
class FollowUpActor : public Actor<Handle> {
 public:
  FollowUpActor(caf::actor_config& config, NodeContext* node, FollowUp kind)
      : Actor<Handle>(config, node), kind_(kind) {}

 protected:
  // To end in `conclude`.
  virtual void work_on(const ParentRun& run) = 0;

  // Stores what `rule` makes of `input`. Stored data that makes the rule throw must not take the
  // actor down again and again.
  template <class Input, class Rule>
  void conclude(const Result<Input>& input, Rule rule) {
    try {
      input ? this->ask_store(rule(*input), std::bind_front(&FollowUpActor::finish, this))
            : finish(failure_of(input));
    } catch (const std::exception& bug) {
      finish(fail(Fault::internal, bug.what()));
    }
  }

  void look() {
    outdated_ = busy_;
    if (std::exchange(busy_, true)) {
      return;
    }
    this->ask_store(NextFollowUp{kind_}, [this](const Result<std::optional<RunId>>& next) {
      next ? take_on(*next) : finish(failure_of(next));
    });
  }

  Result<ActorStatus> progress() {
    return this->status(trouble_.value_or(run_ ? "at run " + run_->text : "idle"));
  }

 private:
  void take_on(const std::optional<RunId>& run) {
    crashes_ = std::exchange(run_, run) == run ? crashes_ : 0;
    if (!run) {
      busy_ = false;
      trouble_.reset();
      outdated_ ? look() : void();
    } else if (crashes_ >= max_crashes) {
      this->ask_store(SetAside{*run, kind_, trouble_.value_or("")},
                      std::bind_front(&FollowUpActor::finish, this));
    } else {
      this->ask_store(LoadParent{*run}, [this](const Result<ParentRun>& loaded) {
        loaded ? work_on(*loaded) : finish(failure_of(loaded));
      });
    }
  }

  void finish(const Result<Done>& result) {
    busy_ = false;
    if (result) {
      crashes_ = 0;
      trouble_.reset();
      look();
      return;
    }
    const auto& failure = result.error();
    crashes_ += failure.fault == Fault::internal ? 1 : 0;
    if (std::exchange(trouble_, failure.message) != failure.message &&
        failure.fault != Fault::unavailable) {
      spdlog::error("run={} has to wait for its {}: {}", run_.value_or(RunId{}).text,
                    name_of(kind_), failure.message);
    }
    this->wake_after(delay_after(failure));
  }

  FollowUp kind_;
  bool busy_ = false;
  bool outdated_ = false;  // More became due meanwhile.
  std::optional<RunId> run_;
  int crashes_ = 0;
  std::optional<std::string> trouble_;
};

}  // namespace troupe
