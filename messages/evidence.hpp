#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "messages/checks.hpp"
#include "messages/continuation.hpp"
#include "messages/metering.hpp"
#include "messages/names.hpp"
#include "messages/outcome.hpp"
#include "messages/resources.hpp"
#include "messages/setup.hpp"
#include "messages/time.hpp"

// These types describe what an attempt leaves behind, from which its verdict is drawn.
namespace troupe {

enum class WorkerKind : std::uint8_t {
  manual,    // A person does the work.
  plain,     // The worker's exit code is its verdict.
  detached,  // The program is a launcher, which returns while its worker goes on.
  agent,     // The worker runs under the runner, which reads its verdict from its events.
};

constexpr auto names(WorkerKind /*tag*/) {
  using enum WorkerKind;
  return name_table<WorkerKind>(
      {{manual, "manual"}, {plain, "plain"}, {detached, "detached"}, {agent, "agent"}});
}

enum class StopCause : std::uint8_t {
  cancel,
  timeout,
  silence,
  gateway,      // The gateway's meter says why.
  overuse,      // The end's `overuse` names the resource.
  interrupted,  // Someone other than Troupe told the keeper to end.
};

constexpr auto names(StopCause /*tag*/) {
  using enum StopCause;
  return name_table<StopCause>({{cancel, "cancel"},
                                {timeout, "timeout"},
                                {silence, "silence"},
                                {gateway, "gateway"},
                                {overuse, "overuse"},
                                {interrupted, "interrupted"}});
}

struct Pids {
  int worker = 0;
  int keeper = 0;
};

// An AgentReport is what the runner has read from an agent's events.
struct AgentReport {
  std::optional<Reason> result;
  std::string message;
  std::optional<int> signal;  // This signal killed the agent before it had a result.
  int messages_taken = 0;     // The agent has taken this many messages since its prompt.
};

// How the command in a run's `when` ended, if it kept the worker from starting.
struct WhenStop {
  std::optional<int> exit_code;
  std::optional<int> signal;
  std::string errors;  // The end of its standard error, or why it could not be run.

  [[nodiscard]] bool is_skip() const { return exit_code == 1; }
};

struct WorkerEnd {
  Instant at;
  std::optional<Refusal> refusal;  // The worker was never started.
  std::optional<StopCause> stopped;
  std::optional<int> exit_code;
  std::optional<int> signal;
  bool left_running = false;  // Descendants outlived the worker, and had to be killed.
  bool output_lost = false;   // The logs could not be written in full.
  std::optional<Overuse> overuse;
};

// A KeeperRecord is the content of process.json. If that file exists, the worker may have started.
struct KeeperRecord {
  WorkerKind kind = WorkerKind::plain;
  Pids pids;
  bool sandboxed = false;
  AgentReport agent;
  std::optional<Meter> meter;  // Only an attempt with a gateway has a meter.
  std::optional<WorkerEnd> end;
  std::optional<WhenStop> when;

  [[nodiscard]] bool is_skipped() const { return when && when->is_skip(); }
};

// An ExitMarker is the worker's own report of how it ended. It has at least one of its two members.
struct ExitMarker {
  std::optional<int> exit_code;
  std::optional<std::string> status;
};

struct Evidence {
  KeeperRecord record;  // The record has no end if the keeper was lost.
  std::optional<ExitMarker> marker;
  std::string mounts_advice;  // This names any paths that the job lacked, and how to show them.
  bool rebooted = false;      // The machine has rebooted since the attempt was claimed.
  bool layered = false;       // The attempt worked on a private layer over its folder.
  bool has_outbox = false;    // The attempt's outbox may hold something.
  std::optional<Duration> retry_after;  // A forge that refused the checkout asked for this delay.
  std::optional<SetupRecord> setup;
  std::optional<CheckRun> check;  // Only a run of the check has this.
  bool wants_check = false;       // The attempt left changes that a check applies to.
  Briefing briefing;
  std::optional<std::string> question;
};

}  // namespace troupe
