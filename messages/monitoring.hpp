#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "messages/failure.hpp"
#include "messages/run.hpp"

// What those who watch a node are told, and what is asked of the store to tell them.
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

// The newest root of each of these triggers that has one.
struct FindLastRuns {
  using Reply = std::map<std::string, LastRun>;
  std::vector<std::string> triggers;
};

// One series of a stored counter.
struct Total {
  std::string counter;
  std::string label;
  std::string second_label;
  double value = 0;
};

struct Measurements {
  Census census;
  std::vector<Total> totals;
  std::map<std::string, Instant> last_successes;  // By trigger.
};

struct ReadMeasurements {
  using Reply = Measurements;
  Instant day_start;
};

// What is worth a notification.
struct NotifyOn {
  std::set<RunState> ends;
  bool blocked = false;  // A family's changes were held back.
  bool paused = false;   // A rule has paused on a repository.
};

// It holds all that it says, since its run may be retried or pruned before it is sent.
struct Notification {
  std::int64_t seq = 0;
  RunId run;
  RunId root;
  std::optional<std::string> trigger;
  std::optional<RunState> state;  // None for a family that was blocked.
  std::string reason;
  std::string message;             // May be a job's words.
  std::optional<double> cost_usd;  // Unknown is not zero.
  int tries = 0;
  Instant created_at;
  Instant due_at;
};

// The oldest. The others wait behind it, since what delays one would delay them all.
struct NextNotification {
  using Reply = std::optional<Notification>;
};

// Only the first word on each try counts.
struct NoteNotifying {
  using Reply = Done;
  Notification tried;
  EventKind outcome = EventKind::notified;
  std::string message;
  std::optional<Instant> retry_at;
};

// What a chat service made of a post.
struct ChatAnswer {
  int status = 0;
  std::string code;  // Such as Slack's no_service. Never free text, which might repeat the URL.
  std::optional<Duration> retry_after;
};

}  // namespace troupe
