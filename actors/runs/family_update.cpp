#include "actors/runs/family_update.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace troupe::runs {

StoredRun& FamilyUpdate::run(const RunId& id) {
  const auto found = std::ranges::find(family.runs, id, &StoredRun::id);
  if (found == family.runs.end()) {
    throw std::out_of_range("run " + id.text + " is not of the family of " + root().id.text);
  }
  return *found;
}

StoredAttempt* FamilyUpdate::attempt(const AttemptId& id) {
  auto& attempts = run(id.run).attempts;
  const auto found = std::ranges::find(attempts, id.number, &StoredAttempt::number);
  return found == attempts.end() ? nullptr : &*found;
}

void FamilyUpdate::journal(const AttemptId& id, Event event) {
  event.run = id.run;
  event.attempt = id.number;
  journal(std::move(event));
}

void FamilyUpdate::announce(const StoredRun& changed) {
  effects.announces = effects.announces || is_hosted_root(changed);
}

std::string outcome_text(std::string_view name, const std::string& message) {
  return std::string(name) + (message.empty() ? "" : ": ") + message;
}

}  // namespace troupe::runs
