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

// An exec is one command with one result, on the node's host or against a running attempt.
namespace troupe {

constexpr std::size_t max_exec_arguments = 256;
constexpr std::size_t max_exec_argument_bytes = 32UL * 1024;
constexpr std::size_t max_exec_stream_bytes = 16UL << 20;
constexpr int max_open_execs = 256;
constexpr Duration approval_timeout = std::chrono::minutes(10);

struct ExecRequest {
  std::string id;  // The caller chooses the id, so that it can repeat the request.
  std::vector<std::string> argv;
  Duration timeout = std::chrono::seconds(60);  // The timeout counts from the approval.
  std::optional<AttemptId> attempt;  // Until the request is stored, the run's id may be a prefix.
  std::string node;  // This is empty for the node that is asked, and outside a cluster.
};

enum class ExecState : std::uint8_t {
  waiting,  // The exec waits for a decision.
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
  allow,  // The config allows the command.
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
  std::string by;  // This names a user and a process, or a key of the config.
};

struct ExecOutcome {
  ExecState state = ExecState::waiting;
  std::optional<int> exit_code;
  std::optional<int> signal;
  bool output_lost = false;
  std::string message;
};

// An ExecKey names an exec's folder. Unlike an id, which is free again after `retention`, it is
// never reused.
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
  std::string boot_id;       // This is the boot id at the approval.
  std::optional<Pids> pids;  // A keeper has been seen, so none may be started again.
  std::optional<std::string> cancelled_by;
  Instant created_at;
  Instant deadline;  // The deadline is first for the decision, and then for the command.
  std::optional<Instant> ended_at;
};

// An OpenExec is a receipt, with what else the broker needs to know.
struct OpenExec {
  ExecReceipt receipt;
  // This is the spec of its attempt, while that runs and the exec has yet to start.
  std::optional<RunSpec> spec;
};

struct ExecOutput {
  std::string out;
  std::string err;
  bool truncated = false;
};

// The requests below go to the store. Each can safely be sent again.

struct ExecTicket {
  ExecReceipt receipt;
  bool repeated = false;  // The request had been carried out before, and nothing has changed.
};

struct SubmitExec {
  using Reply = ExecTicket;
  ExecRequest request;
  std::string asked_by;
  std::optional<ExecRuling> ruling;  // This is the config's decision, if it has one.
  std::string boot_id;
};

// Only the first decision counts.
struct ResolveExec {
  using Reply = ExecTicket;
  std::string id;
  ExecRuling ruling;
  std::string boot_id;
};

// Ends an exec that waits. For one that runs, it records the request for the broker.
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
  using Reply = std::vector<ExecReceipt>;  // The newest comes first.
  std::optional<ExecState> state;
  int limit = max_open_execs;
};

struct ExecWork {
  std::vector<OpenExec> open;
  std::vector<ExecKey> stale;  // The folders of these execs are to be removed.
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
