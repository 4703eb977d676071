#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <tl/expected.hpp>

#include "messages/names.hpp"

namespace troupe {

enum class Placeholder : std::uint8_t {
  project_root,
  run_id,
  task_id,
  agent_run_dir,
  driver_id,
  capsule_path,
  worker_prompt_path,
  expected_report_path,
  stdout_path,
  stderr_path,
  heartbeat_path,
  exit_path,
  agent_model,
  executable,
  attempt,
  event_path,
  outbox_dir,
  python_executable,
  processforge_root,
};

constexpr auto names(Placeholder /*tag*/) {
  using enum Placeholder;
  return name_table<Placeholder>({{project_root, "project_root"},
                                  {run_id, "run_id"},
                                  {task_id, "task_id"},
                                  {agent_run_dir, "agent_run_dir"},
                                  {driver_id, "driver_id"},
                                  {capsule_path, "capsule_path"},
                                  {worker_prompt_path, "worker_prompt_path"},
                                  {expected_report_path, "expected_report_path"},
                                  {stdout_path, "stdout_path"},
                                  {stderr_path, "stderr_path"},
                                  {heartbeat_path, "heartbeat_path"},
                                  {exit_path, "exit_path"},
                                  {agent_model, "agent_model"},
                                  {executable, "executable"},
                                  {attempt, "attempt"},
                                  {event_path, "event_path"},
                                  {outbox_dir, "outbox_dir"},
                                  {python_executable, "python_executable"},
                                  {processforge_root, "processforge_root"}});
}

// Returns the names in braces that are no placeholder. Braces around anything but a name are plain
// text.
std::vector<std::string> unknown_placeholders(std::string_view text);

bool has_placeholder(std::string_view text);

using PlaceholderValues = std::map<Placeholder, std::string>;

// Substitutes in one pass, so a value that looks like a placeholder stays as it is. The error is
// the name of a placeholder that has no value.
tl::expected<std::string, std::string> substitute(std::string_view text,
                                                  const PlaceholderValues& values);

}  // namespace troupe
