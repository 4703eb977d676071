#pragma once

#include <functional>
#include <optional>
#include <string>

#include <spdlog/spdlog.h>

#include "actors/backlog_actor.hpp"

namespace troupe {

// Works through the store's follow-ups of one kind, and sets aside one that keeps failing on a bug.
template <class Handle>
class FollowUpActor : public BacklogActor<Handle> {
 public:
  FollowUpActor(caf::actor_config& config, NodeContext* node, FollowUp kind)
      : BacklogActor<Handle>(config, node), kind_(kind) {}

 protected:
  // The work must end with a call of `conclude`.
  virtual void work_on(const ParentRun& run) = 0;

  // Stores what `rule` makes of `input`. Stored data that makes the rule throw must not take the
  // actor down again and again.
  template <class Input, class Rule>
  void conclude(const Result<Input>& input, Rule rule) {
    try {
      input ? this->ask_store(rule(*input), std::bind_front(&FollowUpActor::end_turn, this))
            : end_turn(failure_of(input));
    } catch (const std::exception& bug) {
      end_turn(fail(Fault::internal, bug.what()));
    }
  }

  Result<ActorStatus> progress() {
    return this->status(trouble_.value_or(run_ ? "at run " + run_->text : "idle"));
  }

 private:
  void take_next() override {
    this->ask_store(NextFollowUp{kind_}, [this](const Result<std::optional<RunId>>& next) {
      next ? take_on(*next) : end_turn(failure_of(next));
    });
  }

  void take_on(const std::optional<RunId>& run) {
    crashes_ = std::exchange(run_, run) == run ? crashes_ : 0;
    if (!run) {
      trouble_.reset();
      this->rest();
    } else if (crashes_ >= max_crashes) {
      this->ask_store(SetAside{*run, kind_, trouble_.value_or("")},
                      std::bind_front(&FollowUpActor::end_turn, this));
    } else {
      this->ask_store(LoadParent{*run}, [this](const Result<ParentRun>& loaded) {
        loaded ? work_on(*loaded) : end_turn(failure_of(loaded));
      });
    }
  }

  void end_turn(const Result<Done>& result) {
    if (result) {
      crashes_ = 0;
      trouble_.reset();
    } else {
      note_failure(result.error());
    }
    this->finish(result);
  }

  void note_failure(const Failure& failure) {
    crashes_ += failure.fault == Fault::internal ? 1 : 0;
    if (std::exchange(trouble_, failure.message) != failure.message &&
        failure.fault != Fault::unavailable) {
      spdlog::error("run={} has to wait for its {}: {}", run_.value_or(RunId{}).text,
                    name_of(kind_), failure.message);
    }
  }

  FollowUp kind_;
  std::optional<RunId> run_;
  int crashes_ = 0;
  std::optional<std::string> trouble_;
};

}  // namespace troupe
