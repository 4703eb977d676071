#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/failure.hpp"
#include "messages/forge.hpp"

// These types say how far the polls of a repository have come, and are the poller's requests to
// the store. A time is by the node's clock unless its comment says otherwise.
namespace troupe {

// A TestedCommit is a head whose CI may yet fail.
struct TestedCommit {
  std::string commit;
  Instant since;  // CI that ended before this time of the forge's is history.
  Instant found_at;
  std::optional<Instant> checked_at;
  bool has_ended = false;
  std::string reported;  // This stands for the checks as they were at the last event.
};

// An update that is no older than `since` was first listed at `seen_at`.
struct NewestUpdate {
  Instant at;  // This is by the forge's clock.
  Instant seen_at;
};

// The first three times are by the forge's clock.
struct PollCursor {
  Instant floor;     // The watch began here.
  Instant since;     // All that happened before this has been stored.
  Instant ci_since;  // This is the same for CI, which updates no item.
  std::optional<NewestUpdate> newest;
  bool is_on_last_look = false;  // `since` passes `newest` once every item has been read again.
  std::map<std::string, std::string> versions;  // The items were last read in these versions.
  std::map<std::string, Instant> stored;        // These entries since `since` have been stored.
  std::map<std::string, TestedCommit> commits;  // The key is a pull request's number, or empty.
  Instant pulls_listed_at;
  std::string default_commit;
};

// A Watch is a repository that is polled, or a project where issues belong to projects.
struct Watch {
  RepositoryRef repository;
  bool is_listed = false;  // It is among the forge's `repos`. Any other is only caught up with.
  // If a delivery began the watch, it came at this time, and the forge gave it the second one.
  std::optional<Instant> first_heard_at;
  std::optional<Instant> first_event_at;
  std::optional<Instant> covered_at;  // Webhooks have brought what happened up to this time.
  bool is_unheard = false;  // Since the last webhook, a poll has found what none had brought.
  Instant active_at;
  Instant tried_at;
  int failures = 0;
  std::int64_t version = 0;
  std::optional<PollCursor> cursor;
  bool has_own_pulls = false;
};

struct DuePoll {
  bool is_own_turn = true;  // No other node is polling the forge.
  std::optional<Watch> watch;
  std::optional<Instant> next_due;
  int listed = 0;  // This many watches are among the forge's `repos`.
};

// Finds the watch that is most due, and keeps other nodes from the forge for the length of `lease`.
// Each watch is due once after a node's start.
struct NextPoll {
  using Reply = DuePoll;
  ForgeName forge;
  Instant started_at;
  Duration lease{};
  bool wants_to_list = false;
};

// Makes these the watches that are among the forge's `repos`.
struct ListWatches {
  using Reply = Done;
  ForgeName forge;
  std::vector<RepositoryRef> repositories;
  bool is_partial = false;  // A glob could not be expanded, so no watch ends.
};

struct EndWatches {
  using Reply = Done;
  ForgeName forge;
};

// Stores a poll's events and its cursor together, unless another poll has been stored meanwhile.
struct NotePoll {
  using Reply = Done;
  ForgeName forge;
  Watch watch;
  std::vector<ForgeEvent> events;
  std::optional<Instant> due_at;
};

}  // namespace troupe
