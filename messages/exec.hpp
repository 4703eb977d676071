#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "messages/evidence.hpp"
#include "messages/failure.hpp"
#include "messages/ids.hpp"
#include "messages/run_spec.hpp"

// One command with one result, on the node's host or against a running attempt.
namespace troupe {

constexpr std::size_t max_exec_arguments = 256;
constexpr std::size_t max_exec_argument_bytes = 32UL * 1024;
constexpr std::size_t max_exec_stream_bytes = 16UL << 20;
constexpr int max_open_execs = 256;
constexpr Duration approval_timeout = std::chrono::minutes(10);

struct ExecRequest {
  std::string id;  // Chosen by the caller, so that it can ask again.
  std::vector<std::string> argv;
  Duration timeout = std::chrono::seconds(60);  // From its approval.
  std::optional<AttemptId> attempt;             // Until it is stored, the run may be a prefix.
  std::string node;  // Empty for the node that is asked, and outside a cluster.
};

enum class ExecState : std::uint8_t {
  waiting,  // For a decision.
  running,
  completed,
  timed_out,
  cancelled,
  denied,  // Nothing ran.
  unknown_exit,
};

constexpr auto names(ExecState /*tag*/) {
  using enum ExecState;
  return name_table<ExecState>({{waiting, "waiting"},
                                {running, "running"},
                                {completed, "completed"},
                                {timed_out, "timed_out"},
                                {cancelled, "cancelled"},
                                {denied, "denied"},
                                {unknown_exit, "unknown_exit"}});
}

constexpr bool has_ended(ExecState state) {
  return state != ExecState::waiting && state != ExecState::running;
}

enum class ExecDecision : std::uint8_t {
  allow,  // By the config.
  allow_once,
  deny,
  expired,
};

constexpr auto names(ExecDecision /*tag*/) {
  using enum ExecDecision;
  return name_table<ExecDecision>(
      {{allow, "allow"}, {allow_once, "allow-once"}, {deny, "deny"}, {expired, "expired"}});
}

struct ExecRuling {
  ExecDecision decision = ExecDecision::deny;
  std::string by;  // A user and process, or a key of the config.
};

struct ExecOutcome {
  ExecState state = ExecState::waiting;
  std::optional<int> exit_code;
  std::optional<int> signal;
  bool output_lost = false;
  std::string message;
};

// Names an exec's folder. Unlike an id, which is free again after `retention`, it is never reused.
struct ExecKey {
  std::string text;

  friend std::strong_ordering operator<=>(const ExecKey&, const ExecKey&) = default;
};

struct ExecReceipt {
  ExecKey key;
  ExecRequest request;
  ExecOutcome outcome;
  std::string asked_by;
  std::optional<ExecRuling> ruling;
  std::string boot_id;       // At its approval.
  std::optional<Pids> pids;  // A keeper has been seen, so none may be started again.
  std::optional<std::string> cancelled_by;
  Instant created_at;
  Instant deadline;  // For the decision, and then for the command.
  std::optional<Instant> ended_at;
};

// A receipt, as the broker needs to know it.
struct OpenExec {
  ExecReceipt receipt;
  std::optional<RunSpec> spec;  // Of its attempt, while that runs and the exec has yet to start.
};

struct ExecOutput {
  std::string out;
  std::string err;
  bool truncated = false;
};

// What can be asked of the store. Each can be sent again.

struct ExecTicket {
  ExecReceipt receipt;
  bool repeated = false;  // It had been done before, and nothing has changed.
};

struct SubmitExec {
  using Reply = ExecTicket;
  ExecRequest request;
  std::string asked_by;
  std::optional<ExecRuling> ruling;  // The config's.
  std::string boot_id;
};

// Only the first decision counts.
struct ResolveExec {
  using Reply = ExecTicket;
  std::string id;
  ExecRuling ruling;
  std::string boot_id;
};

// Ends an exec that waits. For one that runs, notes the wish for the broker.
struct CancelExec {
  using Reply = ExecTicket;
  std::string id;
  std::string by;
};

struct FindExec {
  using Reply = ExecReceipt;
  std::string id;
};

struct ListExecs {
  using Reply = std::vector<ExecReceipt>;  // Newest first.
  std::optional<ExecState> state;
  int limit = max_open_execs;
};

struct ExecWork {
  std::vector<OpenExec> open;
  std::vector<ExecKey> stale;  // Folders to remove.
};

// Expires requests that nobody decided on, and forgets old receipts. Their keys are remembered
// until a later request reports their folders as removed.
struct SweepExecs {
  using Reply = ExecWork;
  Instant ended_before;
  std::vector<ExecKey> removed;
};

struct NoteExecStarted {
  using Reply = Done;
  ExecKey key;
  Pids pids;
};

// Only the first outcome counts.
struct FinishExec {
  using Reply = Done;
  ExecKey key;
  ExecOutcome outcome;
};

}  // namespace troupe
