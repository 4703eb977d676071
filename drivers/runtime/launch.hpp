#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <tl/expected.hpp>

#include "config/config.hpp"
#include "config/flow.hpp"
#include "drivers/runtime/attempt_folder.hpp"
#include "drivers/runtime/heritage.hpp"
#include "drivers/runtime/host.hpp"
#include "messages/run.hpp"

namespace troupe {

// An attempt that has passed the checks which every driver shares.
struct Briefing {
  const Assignment& job;
  const Config& config;
  const Host& host;
  const Manifest& driver;
  AttemptFolder folder;
  std::filesystem::path workspace;
  std::optional<Flow> flow;
  Heritage heritage;
  std::optional<AttemptFolder> base;  // Of the attempt whose work this one starts from.
  std::string forge_event;  // The event.json of the family's root, if a forge started that.
};

// What must be in the attempt folder before the work begins.
struct Material {
  std::vector<std::filesystem::path> folders;  // Parents first.
  std::map<std::filesystem::path, std::string> files;
  std::map<std::filesystem::path, std::filesystem::path> links;
};

struct WorkerCommand {
  std::vector<std::string> argv;
  std::map<std::string, std::string> env;
  std::set<std::string> secret_variables;
  std::filesystem::path cwd;
  std::set<std::filesystem::path> reads;  // The operator's files, which a sandbox has to show.
  // Where an agent finds the token that it has in place of its provider's key.
  std::string token_variable = "TROUPE_PROVIDER_KEY";
  std::vector<std::filesystem::path> marked_files;  // For both, see RunnerOrders.
  std::optional<std::filesystem::path> sessions;
};

// The free checks. None of these writes or starts anything.
Checked<Briefing> brief(const Assignment& job, const Config& config, const Host& host);
Checked<WorkerCommand> worker_command(const Briefing& briefing);

std::string prompt_text(const RunSpec& spec, const std::optional<Flow>& flow,
                        const std::optional<std::filesystem::path>& forge_event);

// Whether the job gets a file that says what its workspace lacks.
bool has_workspace_notes(const Briefing& briefing);

Material launch_material(const Briefing& briefing);

// A fresh one, which keeps the operator's logins and settings out of the run.
void give_home(const Briefing& briefing, WorkerCommand& command, Material& material);

Result<Done> write_material(const Material& material);

// After the material: a root notes how things stand, and a later run gets its family's work.
Result<Done> write_family_files(const Briefing& briefing);

// Removes what an attempt that has ended holds only for a family that will not need it.
void drop_family_files(const Assignment& job, const Evidence& evidence,
                       const std::filesystem::path& state);

}  // namespace troupe
