#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "messages/names.hpp"

namespace troupe {

enum class RunState : std::uint8_t {
  queued,
  held,
  running,
  manual_required,
  completed,
  failed,
  refused,
  timed_out,
  cancelled,
  unknown_exit,
};

constexpr auto names(RunState /*tag*/) {
  using enum RunState;
  return name_table<RunState>({{queued, "queued"},
                               {held, "held"},
                               {running, "running"},
                               {manual_required, "manual_required"},
                               {completed, "completed"},
                               {failed, "failed"},
                               {refused, "refused"},
                               {timed_out, "timed_out"},
                               {cancelled, "cancelled"},
                               {unknown_exit, "unknown_exit"}});
}

constexpr bool has_ended(RunState state) { return state >= RunState::completed; }

enum class Reason : std::uint8_t {
  // Free checks.
  driver_not_found,
  driver_commands_unsupported,
  feature_unavailable,
  sandbox_unavailable,
  folder_not_found,
  flow_not_found,
  flow_invalid,
  task_missing,
  executable_missing,
  extension_not_found,
  secret_missing,
  model_missing,
  provider_unknown,
  provider_key_missing,
  launch_failed,
  // Troupe or a person ended it.
  cancelled,
  timeout,
  silence,
  collected,
  internal_error,
  // The worker said how it ended.
  exit,
  marker,
  // It was lost.
  left_running,
  signal,
  keeper_lost,
  reboot,
  no_marker,
  // The runner read it from an agent's events.
  stop,
  length,
  command_completed,
  provider_error,
  no_terminal_message,
  command_error,
  provider_auth,
  provider_quota,
  config,
  command_unregistered,
};

constexpr auto names(Reason /*tag*/) {
  using enum Reason;
  return name_table<Reason>({{driver_not_found, "driver-not-found"},
                             {driver_commands_unsupported, "driver-commands-unsupported"},
                             {feature_unavailable, "feature-unavailable"},
                             {sandbox_unavailable, "sandbox-unavailable"},
                             {folder_not_found, "folder-not-found"},
                             {flow_not_found, "flow-not-found"},
                             {flow_invalid, "flow-invalid"},
                             {task_missing, "task-missing"},
                             {executable_missing, "executable-missing"},
                             {extension_not_found, "extension-not-found"},
                             {secret_missing, "secret-missing"},
                             {model_missing, "model-missing"},
                             {provider_unknown, "provider-unknown"},
                             {provider_key_missing, "provider-key-missing"},
                             {launch_failed, "launch-failed"},
                             {cancelled, "cancelled"},
                             {timeout, "timeout"},
                             {silence, "silence"},
                             {collected, "collected"},
                             {internal_error, "internal-error"},
                             {exit, "exit"},
                             {marker, "marker"},
                             {left_running, "left-running"},
                             {signal, "signal"},
                             {keeper_lost, "keeper-lost"},
                             {reboot, "reboot"},
                             {no_marker, "no-marker"},
                             {stop, "stop"},
                             {length, "length"},
                             {command_completed, "command-completed"},
                             {provider_error, "provider-error"},
                             {no_terminal_message, "no-terminal-message"},
                             {command_error, "command-error"},
                             {provider_auth, "provider-auth"},
                             {provider_quota, "provider-quota"},
                             {config, "config"},
                             {command_unregistered, "command-unregistered"}});
}

// The runner's exit code for one of its reasons: 0 done, 1 worth another try, 2 final.
int agent_exit_code(Reason reason);

struct Usage {
  std::int64_t turns = 0;
  std::int64_t input_tokens = 0;  // Without those read from or written to a cache.
  std::int64_t output_tokens = 0;
  std::int64_t cache_read_tokens = 0;
  std::int64_t cache_write_tokens = 0;
  std::optional<double> cost_usd;  // Unknown is not zero.

  friend bool operator==(const Usage&, const Usage&) = default;
};

// US dollars for a million tokens.
struct Price {
  double input = 0;
  double output = 0;
  double cache_read = 0;
  double cache_write = 0;
};

// Unknown where a model was called that has no price, or that reported no tokens.
std::optional<double> cost_of(const Usage& usage, const std::optional<Price>& price);

// The cost of a sum is unknown if a part called a model at an unknown cost.
Usage operator+(const Usage& left, const Usage& right);

// How an attempt ended.
struct Verdict {
  RunState state = RunState::unknown_exit;
  Reason reason = Reason::no_marker;
  std::string message;
  std::optional<int> exit_code;
  std::optional<int> signal;
};

// A free check that failed.
struct Refusal {
  Reason reason = Reason::config;
  std::string message;
};

}  // namespace troupe
