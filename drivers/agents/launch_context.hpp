#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "config/flow.hpp"
#include "drivers/agents/trusted_snapshot.hpp"
#include "drivers/keeper/mcp_protocol.hpp"
#include "drivers/posix/host.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "drivers/workspace/workspace.hpp"
#include "messages/run.hpp"

namespace troupe {

// A run with a set-up has these paths in its sandbox, since what a set-up leaves often holds the
// paths at which it was made. A user's folder stays at its own path, which never changes.
constexpr const char* fixed_home = "/troupe/home";
constexpr const char* fixed_checkout = "/troupe/workspace";

// A ProjectLaunch says what `setup` and `check` add to a launch.
struct ProjectLaunch {
  std::optional<std::string> shell_command;  // The worker is this set-up or check.
  bool builds_setup = false;
  bool has_setup = false;
  std::optional<std::filesystem::path> setup_layer;
  std::optional<std::set<std::string>> only;  // LayerRequest explains this and the next.
  std::vector<ViewEdit> edits;
  // An agent is told these three. Each is empty where it does not apply.
  std::string setup_name;
  std::string check_name;
  std::string stale_setup;  // This says why the layer lacks what the run's own files ask for.
};

// A Resumption says what an attempt is told of earlier work.
struct Resumption {
  std::optional<std::string> conversation;  // This is as the earlier job left it.
  Briefing briefing;
  int messages_known = 0;  // The conversation has the messages up to this number.
};

// An attempt that has passed the checks which every driver shares.
struct LaunchContext {
  const Assignment& job;
  const Config& config;
  const Host& host;
  const Manifest& driver;
  AttemptFolder folder;
  std::filesystem::path workspace;
  std::optional<Flow> flow;
  TrustedSnapshot snapshot;
  std::optional<AttemptFolder> base;  // This attempt starts from the work in that folder.
  std::string forge_event;  // The event.json of the family's root, if a forge started that.
  ProjectLaunch project;
  Resumption resumption;
};

// Lists what must be in the attempt folder before the work begins.
struct AttemptFiles {
  std::vector<std::filesystem::path> folders;  // A parent comes before its children.
  std::map<std::filesystem::path, std::string> files;
  std::map<std::filesystem::path, std::filesystem::path> links;
};

struct WorkerCommand {
  std::vector<std::string> argv;
  std::map<std::string, std::string> env;
  std::set<std::string> secret_variables;
  std::filesystem::path cwd;
  std::set<std::filesystem::path> reads;  // The operator's files, which a sandbox has to show.
  // An agent finds the gateway's token in this variable, in place of its provider's key.
  std::string token_variable = "TROUPE_PROVIDER_KEY";
  std::vector<std::filesystem::path> marked_files;  // RunnerOrders explains this and the next two.
  std::optional<std::filesystem::path> sessions;
  std::optional<Network> proxy;
  std::vector<McpPlan> mcp;
};

// This driver starts the shell of a set-up or a check.
const Manifest& shell_driver();

// Tells whether the job gets a file that says what its workspace lacks.
bool has_workspace_notes(const LaunchContext& context);

// Gives the job a fresh HOME, which keeps the operator's logins and settings out of the run.
void give_home(const LaunchContext& context, WorkerCommand& command, AttemptFiles& attempt_files);

}  // namespace troupe
