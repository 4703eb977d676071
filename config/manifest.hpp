#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/problem.hpp"
#include "messages/names.hpp"
#include "messages/time.hpp"

namespace troupe {

// An AgentProtocol names one of the built-in agents.
struct AgentProtocol {
  std::string name;
};

enum class Heartbeat : std::uint8_t {
  none,      // Only output is a sign of life.
  optional,  // Both output and heartbeats are signs of life.
  required,  // Only heartbeats are signs of life.
};

// A Manifest says how a runtime driver starts its worker. The texts of the command, the working
// directory and the variables may hold placeholders, which have been checked.
struct Manifest {
  std::string id;
  std::string title;
  std::string source;  // This is the manifest as it was written.

  bool starts_process = true;  // This is false for `kind: manual` and for `do_not_start_process`.
  std::string executable;
  std::vector<std::string> args;
  std::vector<std::string> model_args{"--model", "{agent_model}"};
  std::string working_directory = "{project_root}";
  bool require_explicit_executable = false;

  bool inherit_environment = true;
  std::map<std::string, std::string> variables;

  bool prompt_on_stdin = false;
  std::string stdout_name = "stdout.log";  // These three are bare file names.
  std::string stderr_name = "stderr.log";
  std::string heartbeat_name = "heartbeat.json";
  Heartbeat heartbeat = Heartbeat::optional;

  std::optional<Duration> timeout;
  std::optional<Duration> silence;
  int max_retries = 0;
  std::int64_t max_output_bytes = 64L * 1024 * 1024;

  bool allow_network = false;
  bool create_prompt = true;
  bool create_capsule = true;
  bool detached = false;

  std::optional<AgentProtocol> protocol;
  bool runs_commands = false;
};

Loaded<Manifest> load_manifest(const std::filesystem::path& file);

// Parses text that is already in memory. `file` names it in problems.
Loaded<Manifest> parse_manifest(std::string text, const std::filesystem::path& file);

}  // namespace troupe
