#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "messages/publication.hpp"
#include "messages/run.hpp"

// Rows that the store loads for the rules in actors/runs. A family has a header of its own.
namespace troupe {

// The names of the nodes that the cluster has given up.
using LostNodes = std::set<std::string>;

// A run near the head of the queue.
struct QueuedRun {
  RunId id;
  std::int64_t seq = 0;
  std::filesystem::path workspace;
  std::string placement;
  std::string repository;  // The hosted repository that the run checks out, or empty.
  WorkerKind kind = WorkerKind::plain;
  BudgetCharge charge;
  RunState state = RunState::queued;
  std::optional<Reason> reason;
  std::string message;
  bool retrying = false;
  std::optional<Reason> last_attempt_reason;  // Only a run that is retrying has one.
  Instant ready_at;
  Instant created_at;
};

// A root about some issue or pull request that has not ended.
struct SubjectRun {
  RunId id;
  RunState state = RunState::queued;
  bool has_begun = false;  // It has had an attempt since it was submitted or retried by hand.
};

// A root of some trigger that has not ended, whose family is open, that is yet to be published,
// or that waits for an answer.
struct OpenRoot {
  RunId id;
  RunState state = RunState::queued;
  std::string home_node;
  std::string rule_key;  // Only a root on a hosted repository has one.
};

struct StoredSchedule {
  std::string rule;
  std::string schedule;
  Instant seen_until;
};

// A node's lease. The two durations go by the database's clock.
struct NodeLease {
  std::string name;
  std::string identity;
  std::string labels;
  bool lost = false;
  Duration length{};
  Duration left{};        // It is negative once the lease is over.
  Duration steady_for{};  // The node has renewed its lease without a gap for this long.
};

// What a forge has been told about one family, and what it still has to be told.
struct StoredPublication {
  RunId root;
  std::string publishing_node;  // Only this node calls the forge about the family.
  int version = 0;
  std::optional<Instant> due_at;  // It is empty once the forge has been told of this version.
  int failures = 0;
  int loads = 0;
  std::optional<std::string> comment;
  bool by_hand = false;
  std::optional<Shipment> shipment;
  bool has_acted = false;
  ShownProgress shown;
};

}  // namespace troupe
