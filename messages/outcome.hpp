#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <tl/expected.hpp>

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
  skipped,  // The run's `when` found nothing to do.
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
                               {unknown_exit, "unknown_exit"},
                               {skipped, "skipped"}});
}

constexpr bool has_ended(RunState state) { return state >= RunState::completed; }

enum class Reason : std::uint8_t {
  // A check before the launch failed.
  driver_not_found,
  driver_commands_unsupported,
  feature_unavailable,
  sandbox_unavailable,
  folder_not_found,
  flow_not_found,
  flow_invalid,
  gate_deny,
  task_missing,
  executable_missing,
  extension_not_found,
  secret_missing,
  model_missing,
  provider_unknown,
  provider_key_missing,
  price_missing,
  cost_cap_missing,
  mount_not_found,
  job_image_missing,
  job_image_commands_unsupported,
  mcp_failed,
  launch_failed,
  checkout_failed,
  forge_unavailable,
  setup_failed,
  // The command in `when` ended the run.
  nothing_to_do,
  when_failed,
  // The project's check gave a result.
  check_passed,
  check_failed,
  // A budget was reached.
  over_budget,
  issue_rate_limit,
  turn_budget,
  token_budget,
  cost_budget,
  // The machine ran short, or the job reached a limit on its resources.
  low_memory,
  low_disk,
  memory_limit,
  disk_limit,
  process_limit,
  // Troupe or a person ended the run.
  cancelled,
  timeout,
  silence,
  rate_limited,
  collected,
  declared,
  restored,
  internal_error,
  // The work goes on in a further attempt.
  steered,
  conversation_unusable,
  // The worker said how it ended.
  exit,
  marker,
  question,
  // The worker was lost.
  left_running,
  signal,
  keeper_lost,
  reboot,
  no_marker,
  node_lost,
  // The runner read the reason from an agent's events.
  stop,
  length,
  command_completed,
  provider_error,
  no_terminal_message,
  command_error,
  config,
  command_unregistered,
  // The gateway saw a model call fail in a way that waiting cannot cure.
  provider_auth,
  provider_quota,
  provider_rejected,
  gateway_refused,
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
                             {gate_deny, "chain-gate-deny"},
                             {task_missing, "task-missing"},
                             {executable_missing, "executable-missing"},
                             {extension_not_found, "extension-not-found"},
                             {secret_missing, "secret-missing"},
                             {model_missing, "model-missing"},
                             {provider_unknown, "provider-unknown"},
                             {provider_key_missing, "provider-key-missing"},
                             {price_missing, "price-missing"},
                             {cost_cap_missing, "cost-cap-missing"},
                             {mount_not_found, "mount-not-found"},
                             {job_image_missing, "job-image-missing"},
                             {job_image_commands_unsupported, "job-image-commands-unsupported"},
                             {mcp_failed, "mcp-failed"},
                             {launch_failed, "launch-failed"},
                             {checkout_failed, "checkout-failed"},
                             {forge_unavailable, "forge-unavailable"},
                             {setup_failed, "setup-failed"},
                             {nothing_to_do, "nothing-to-do"},
                             {when_failed, "when-failed"},
                             {check_passed, "check-passed"},
                             {check_failed, "check-failed"},
                             {over_budget, "over-budget"},
                             {issue_rate_limit, "issue-rate-limit"},
                             {turn_budget, "turn-budget"},
                             {token_budget, "token-budget"},
                             {cost_budget, "cost-budget"},
                             {low_memory, "low-memory"},
                             {low_disk, "low-disk"},
                             {memory_limit, "memory-limit"},
                             {disk_limit, "disk-limit"},
                             {process_limit, "process-limit"},
                             {cancelled, "cancelled"},
                             {timeout, "timeout"},
                             {silence, "silence"},
                             {rate_limited, "rate-limited"},
                             {collected, "collected"},
                             {declared, "declared"},
                             {restored, "restored"},
                             {internal_error, "internal-error"},
                             {steered, "steered"},
                             {conversation_unusable, "conversation-unusable"},
                             {exit, "exit"},
                             {marker, "marker"},
                             {question, "question"},
                             {left_running, "left-running"},
                             {signal, "signal"},
                             {keeper_lost, "keeper-lost"},
                             {reboot, "reboot"},
                             {no_marker, "no-marker"},
                             {node_lost, "node-lost"},
                             {stop, "stop"},
                             {length, "length"},
                             {command_completed, "command-completed"},
                             {provider_error, "provider-error"},
                             {no_terminal_message, "no-terminal-message"},
                             {command_error, "command-error"},
                             {provider_auth, "provider-auth"},
                             {provider_quota, "provider-quota"},
                             {provider_rejected, "provider-rejected"},
                             {gateway_refused, "gateway-refused"},
                             {config, "config"},
                             {command_unregistered, "command-unregistered"}});
}

// Returns the runner's exit code for one of its reasons: 0 for success, 1 if a retry may help, and
// 2 otherwise.
int agent_exit_code(Reason reason);

// A Verdict says how an attempt ended.
struct Verdict {
  RunState state = RunState::unknown_exit;
  Reason reason = Reason::no_marker;
  std::string message;
  std::optional<int> exit_code;
  std::optional<int> signal;
};

inline bool is_stop_by_a_limit(const Verdict& verdict) {
  return verdict.state == RunState::timed_out || verdict.reason == Reason::turn_budget ||
         verdict.reason == Reason::token_budget || verdict.reason == Reason::cost_budget;
}

// A Refusal is a check that failed before anything was spent.
struct Refusal {
  Reason reason = Reason::config;
  std::string message;
};

template <class T>
using Checked = tl::expected<T, Refusal>;

inline tl::unexpected<Refusal> refuse(Reason reason, std::string message) {
  return tl::unexpected<Refusal>({reason, std::move(message)});
}

}  // namespace troupe
