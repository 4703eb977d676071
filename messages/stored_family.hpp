#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/run.hpp"

// A family as the store loads and saves it, and as the rules in actors/runs change it.
namespace troupe {

// An attempt whose node was given up has one of these until that node reports how it ended.
enum class LossState : std::uint8_t {
  lost,        // The attempt goes on if its node comes back.
  superseded,  // The attempt is stopped if its node comes back.
};

constexpr auto names(LossState /*tag*/) {
  return name_table<LossState>({{LossState::lost, "lost"}, {LossState::superseded, "superseded"}});
}

struct StoredAttempt : AttemptRecord {
  std::string boot_id;  // The machine's boot at the time of the claim.
  std::optional<LossState> loss;
  double kept_usd = 0;  // A lost attempt may still spend this much.
};

struct StoredRun {
  // The rules only read these members.
  RunId id;
  Role role = Role::root;
  Source source = Source::manual;
  bool has_trigger = false;
  bool is_hosted = false;
  bool has_subject = false;
  bool has_workspace = false;
  bool has_called_a_model = false;  // In any attempt, as of the load.
  double cost_cap = 0;
  Instant created_at;

  // Only `runs::transition` changes these two.
  RunState state = RunState::queued;
  std::optional<Verdict> verdict;  // A held run has the reason for its hold here.

  int last_attempt = 0;
  int earlier_attempts = 0;  // These do not count against the run's limit on attempts.
  bool cancel_requested = false;
  int max_attempts = 1;
  int messages = 0;
  int messages_given = 0;
  bool awaits_answer = false;
  std::optional<RunId> continued_by;
  bool retrying = false;  // The run is queued between two attempts, until `ready_at`.
  bool counts_as_start = false;
  bool on_demand = false;
  double reserved_usd = 0;  // A root reserves for its whole family.
  std::string home_node;
  std::optional<FollowUp> follow_up;
  std::optional<AttemptId> layer;
  std::optional<ChangeIntent> change_intent;  // It stays until a publisher has carried it out.
  Instant ready_at;  // For a held run, the end of the hold, or `created_at` if no end is known.
  std::optional<Instant> ended_at;

  // The last attempt is at the back. An earlier one is here only while it has a `loss`.
  std::vector<StoredAttempt> attempts;
};

// Only a root with declared changes or an outbox has this record.
struct FamilyProgress {
  bool is_open = false;               // A family is open from its root's end to its own.
  std::optional<std::string> halted;  // The reason why no further run starts.
  std::optional<AttemptId> base;      // The family's next run starts from this attempt's work.
  bool has_declared = false;
  std::optional<LoopRecord> loop;
  std::optional<Instant> closed_at;
};

struct StoredFamily {
  std::vector<StoredRun> runs;  // The root is first, and the others follow by age.
  std::optional<FamilyProgress> progress;
};

// A root on a hosted repository makes the family's checkout, and its changes go to the forge.
inline bool is_hosted_root(const StoredRun& run) { return run.is_hosted && run.role == Role::root; }

}  // namespace troupe
