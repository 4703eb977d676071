#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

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

using PlaceholderValues = std::map<Placeholder, std::string>;

// One pass: a value that looks like a placeholder stays as it is. The error is the name of a
// placeholder that has no value.
tl::expected<std::string, std::string> substitute(std::string_view text,
                                                  const PlaceholderValues& values);

}  // namespace troupe
