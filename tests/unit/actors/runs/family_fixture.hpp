#pragma once

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "actors/runs/attempts.hpp"
#include "actors/runs/family_update.hpp"
#include "actors/runs/queue.hpp"

namespace troupe::runs {

// A family in memory, whose root is queued. Each step starts with no effects, as a transaction
// does.
class FamilyFixture : public testing::Test {
 protected:
  FamilyFixture() {
    update.family.runs.reserve(8);  // References to runs stay valid as members are added.
    add("root", Role::root);
  }

  StoredRun& add(const std::string& id, Role role) {
    return update.family.runs.emplace_back(
        StoredRun{.id = {id}, .role = role, .created_at = now, .ready_at = now});
  }

  FamilyUpdate& step() {
    update.effects = {};
    update.now = now;
    return update;
  }

  AttemptId start(const std::string& id = "root") {
    claim(step(), {id}, "here", "boot");
    return {{id}, run(id).last_attempt};
  }

  // Ends the last attempt of the run.
  void finish(const std::string& id, RunState state, FinishAttempt request = {}) {
    request.attempt = {{id}, run(id).last_attempt};
    request.verdict.state = state;
    request.ended_at = now;
    finish_attempt(step(), request);
  }

  void work(const std::string& id, RunState state, FinishAttempt request = {}) {
    start(id);
    finish(id, state, std::move(request));
  }

  // Completes the root with changes, and leaves its family open with one queued member.
  StoredRun& open_with(const std::string& id, Role role) {
    work("root", RunState::completed, {.layer = ChangeIntent::apply, .has_outbox = true});
    root().follow_up.reset();
    return add(id, role);
  }

  StoredRun& run(const std::string& id) { return update.run({id}); }
  StoredRun& root() { return update.root(); }
  FamilyProgress& progress() { return update.family.progress.value(); }

  [[nodiscard]] std::vector<EventKind> journal() const {
    std::vector<EventKind> kinds;
    kinds.reserve(effects.journal.size());
    for (const auto& event : effects.journal) {
      kinds.push_back(event.kind);
    }
    return kinds;
  }

  Instant now{std::chrono::hours(1000)};
  FamilyUpdate update;
  const Effects& effects = update.effects;
};

}  // namespace troupe::runs
