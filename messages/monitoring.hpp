#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "messages/access.hpp"
#include "messages/failure.hpp"
#include "messages/run.hpp"

// These types serve metrics, health checks and notifications, and include the store's requests for
// them.
namespace troupe {

// Fails unless the store can write.
struct CheckStore {
  using Reply = Done;
};

struct LastRun {
  RunId id;
  RunState state = RunState::queued;
  std::optional<Reason> reason;
  Instant created_at;
};

// Finds the newest root run of each of these triggers that has one.
struct FindLastRuns {
  using Reply = std::map<std::string, LastRun>;
  std::vector<std::string> triggers;
  Scope scope;
};

// A Total is one series of a stored counter.
struct Total {
  std::string counter;
  std::string label;
  std::string second_label;
  double value = 0;
};

struct Measurements {
  RunCounts census;
  std::vector<Total> totals;
  std::map<std::string, Instant> last_successes;  // The key is the trigger's id.
};

struct ReadMeasurements {
  using Reply = Measurements;
  Instant day_start;
};

// NotifyOn says which outcomes cause a notification.
struct NotifyOn {
  std::set<RunState> ends;
  bool blocked = false;  // A family's changes were held back.
  bool paused = false;   // A rule has paused on a repository.
  bool questions = false;
};

// A Notification holds all that it says, since its run may be retried or pruned before it is sent.
struct Notification {
  std::int64_t seq = 0;
  RunId run;
  RunId root;
  std::optional<std::string> trigger;
  std::optional<RunState> state;  // There is no state for a family that was blocked.
  std::string reason;
  std::string message;             // The message may be a job's own words.
  std::optional<double> cost_usd;  // An unknown cost is empty, and never zero.
  int tries = 0;
  Instant created_at;
  Instant due_at;
};

// Finds the oldest notification. The others wait behind it, since what delays one would delay them
// all.
struct NextNotification {
  using Reply = std::optional<Notification>;
};

// Only the first outcome of each try counts.
struct NoteNotification {
  using Reply = Done;
  Notification tried;
  EventKind outcome = EventKind::notified;
  std::string message;
  std::optional<Instant> retry_at;
};

// A ChatResponse is a chat service's response to a post.
struct ChatResponse {
  int status = 0;
  // This is a code such as Slack's no_service, and never free text, which might repeat the URL.
  std::string code;
  std::optional<Duration> retry_after;
};

}  // namespace troupe
