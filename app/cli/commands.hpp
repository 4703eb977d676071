#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "app/node/node_mode.hpp"
#include "config/config.hpp"
#include "drivers/http/client.hpp"
#include "drivers/http/query.hpp"
#include "messages/changes.hpp"
#include "messages/failure.hpp"

namespace troupe::cli {

enum class Exit : std::uint8_t { success, unsuccessful, refused };

// A failure is printed by `main`, which also picks the exit status for it.
using Outcome = Result<Exit>;

inline Exit exit_for(const Failure& failure) {
  return is_callers_fault(failure.fault) ? Exit::refused : Exit::unsuccessful;
}

// The options that every command takes, and the node that the environment names.
struct Invocation {
  std::optional<std::filesystem::path> config_file;
  bool json = false;
  std::string command;
  std::optional<http::Remote> remote;

  // Fails if the command is meant for a remote node.
  [[nodiscard]] Result<Done> require_local() const;

  // These fail in the same way, so that no command acts on the local project by mistake.
  [[nodiscard]] Result<Project> project() const;
  [[nodiscard]] Result<Config> config() const;
  [[nodiscard]] Result<std::filesystem::path> state() const;

  // Names the project or the URL, as in "no runs in the project /srv/app".
  [[nodiscard]] std::string place() const;
};

// Reads TROUPE_URL and TROUPE_TOKEN, and takes the token out of the environment, so that no child
// process inherits it. It must be called before any thread starts.
Result<Invocation> with_environment(Invocation call);

// config_commands.cpp
Outcome validate(const Invocation& call);
Outcome list_triggers(const Invocation& call);
Outcome next_ticks(const Invocation& call, const std::string& id,
                   const std::optional<std::string>& from, int count);

// driver_commands.cpp
using ProjectRoot = std::optional<std::filesystem::path>;
Outcome list_drivers(const Invocation& call, const ProjectRoot& root);
Outcome validate_driver(const Invocation& call, const ProjectRoot& root, const std::string& id);
Outcome describe_driver(const Invocation& call, const ProjectRoot& root, const std::string& id);

// steering_commands.cpp
struct ContinueOptions {
  std::optional<std::string> task;
  std::optional<std::string> usd;
  std::optional<std::string> turns;
  bool detach = false;
};
Outcome continue_run(const Invocation& call, const std::string& id, const ContinueOptions& options);
Outcome say(const Invocation& call, const std::string& id, const std::string& text);

// run_command.cpp
struct RunOptions {
  std::optional<std::string> folder;
  std::optional<std::string> repository;
  std::optional<std::string> branch;
  std::optional<std::string> forge;
  std::optional<std::string> task;
  std::optional<std::string> task_file;
  std::optional<std::string> flow;
  std::optional<std::string> command;
  std::optional<std::string> trigger;
  std::optional<std::string> driver;
  std::optional<std::string> executable;
  std::optional<std::string> model;
  std::optional<std::string> timeout;
  std::optional<std::string> node;
  std::optional<std::string> key;
  bool detach = false;
};
Outcome run(const Invocation& call, const RunOptions& options);

struct SetupOptions {
  std::optional<std::string> trigger;
  std::optional<std::string> folder;
  std::optional<std::string> repository;
  std::optional<std::string> forge;
};

Outcome set_up(const Invocation& call, const SetupOptions& options);

// history_commands.cpp
// The options of a list are kept under the names of the API's parameters.
Outcome list_runs(const Invocation& call, Query options);
Outcome show(const Invocation& call, const std::string& id);
Outcome wait(const Invocation& call, const std::string& id);

// logs_command.cpp
struct LogOptions {
  int attempt = 0;  // 0 stands for the last attempt.
  bool follow = false;
};
Outcome logs(const Invocation& call, const std::string& id, const LogOptions& options);

// transcript_command.cpp
Outcome transcript(const Invocation& call, const std::string& id, const LogOptions& options);

// change_commands.cpp
Outcome diff(const Invocation& call, const std::string& id);
Outcome move_changes(const Invocation& call, const std::string& id, ChangeIntent intent);

// costs_command.cpp
Outcome costs(const Invocation& call, const std::string& by, int days);

// control_commands.cpp
Outcome cancel(const Invocation& call, const std::string& id);
Outcome retry(const Invocation& call, const std::string& id);
Outcome collect(const Invocation& call, const std::string& id,
                const std::optional<std::string>& status);
Outcome pause(const Invocation& call);
Outcome resume(const Invocation& call, const std::optional<std::string>& trigger);

// node_commands.cpp
Outcome node(const Invocation& call, NodeMode mode, std::optional<LogFormat> format);
Outcome status(const Invocation& call);
Outcome reload(const Invocation& call);
// An empty `node` stands for this one.
Outcome list_actors(const Invocation& call, const std::string& node);
Outcome kill_actor(const Invocation& call, const std::string& name, const std::string& node);

// trace_command.cpp
Outcome trace_actor(const Invocation& call, const std::string& name, const std::string& node);

}  // namespace troupe::cli
