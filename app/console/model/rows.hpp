#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/api/inbox_json.hpp"
#include "app/api/node_json.hpp"
#include "app/api/run_json.hpp"
#include "app/api/run_rules.hpp"
#include "app/api/trigger_json.hpp"
#include "drivers/agents/activity_entry.hpp"
#include "messages/deliveries.hpp"

// The API's types, with what the console adds to them.
namespace troupe::console {

struct Actor : ActorSummary {
  double rate = 0;   // Messages a second, since the poll before.
  std::string node;  // This is empty for the console's own node.

  // An actor of another node is known as NAME@NODE.
  [[nodiscard]] std::string key() const { return key_beside(name); }
  [[nodiscard]] std::string key_beside(const std::string& other) const {
    return node.empty() ? other : other + '@' + node;
  }

  [[nodiscard]] bool is_session() const { return kind == "worker-session"; }
};

// Takes the key of an actor apart.
inline std::pair<std::string, std::string> name_and_node(const std::string& key) {
  const auto at = key.rfind('@');
  return {key.substr(0, at), at == std::string::npos ? "" : key.substr(at + 1)};
}

// A run with its family, and with the last steps of its last attempt.
struct OpenedRun : RunDetails {
  Activity activity;
  std::string errors;  // The end of standard error.
};

// Names the run's flow, its command or its part in a Loop, or else gives its title.
inline std::string work_or_title(const RunRecord& run) {
  const auto work = work_text(run);
  return work.empty() ? run.title : work;
}

// A run is in the inbox at most once, and has its id as the key.
inline std::string inbox_key(const InboxItem& item) {
  if (item.run) {
    return item.run->id.text;
  }
  return item.exec ? "exec " + item.exec->request.id
                   : "rule " + item.trigger.value_or("") + ' ' + item.repository.value_or("");
}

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

}  // namespace troupe::console
