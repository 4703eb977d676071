#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/api/node_json.hpp"
#include "app/api/run_json.hpp"
#include "app/api/trigger_json.hpp"
#include "drivers/agents/activity_entry.hpp"
#include "messages/deliveries.hpp"

// The API's types, with what the console adds to them.
namespace troupe::console {

struct Actor : ActorSummary {
  double rate = 0;  // Messages a second, since the poll before.

  [[nodiscard]] bool is_session() const { return kind == "worker-session"; }
};

struct Run : RunRecord {
  std::string work;  // The flow, the command, the Loop's prompt, or the start of the task.
};

// A run with its family, and with what its last attempt's folder holds.
struct OpenedRun : RunDetails {
  std::map<RunId, std::string> work;  // As in Run, for the run and for each member.
  std::string task;
  std::vector<ActivityEntry> activity;
  std::string errors;  // The end of standard error.

  [[nodiscard]] std::string work_of(const RunRecord& one) const {
    return work.contains(one.id) ? work.at(one.id) : "";
  }
};

// Returns whether the record will still change. A root's changes are pending until its family has
// ended.
inline bool is_live(const RunRecord& run) {
  return !has_ended(run.state) ||
         (run.lineage.role == Role::root && run.changes.state == ChangeState::pending);
}

// A delivery that is sent again keeps its id. The space sets the key apart from any rule's id.
inline std::string key_of(const Delivery& delivery) {
  return delivery.id + ' ' + std::to_string(delivery.received_at.time_since_epoch().count());
}

// These return an empty text for a value that is absent.
inline std::string id_text(const std::optional<RunId>& id) { return id ? id->text : ""; }

template <NamedEnum E>
std::string name_text(const std::optional<E>& value) {
  return value ? std::string(name_of(*value)) : "";
}

inline std::optional<Reason> reason_of(const std::optional<Verdict>& verdict) {
  return verdict ? std::optional(verdict->reason) : std::nullopt;
}

// Names a run's workspace: its repository, with the number of any issue or pull request, or its
// folder.
inline std::string place_text(const RunRecord& run) {
  if (!run.hosted) {
    return run.folder.value_or("");
  }
  return run.hosted->repository + (run.about ? '#' + std::to_string(run.about->number) : "");
}

}  // namespace troupe::console
