#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "actors/worker/launch/launch.hpp"
#include "drivers/sandbox/container.hpp"
#include "drivers/sandbox/layout.hpp"
#include "drivers/sandbox/probe.hpp"
#include "drivers/workspace/workspace.hpp"

namespace troupe {

struct Bubblewrap {
  std::filesystem::path program;
};

// An enclosure makes a sandbox of a layout, around either the host's system or an image's.
using Enclosure = std::variant<Bubblewrap, Container>;

struct JobSandbox {
  Enclosure enclosure;
  SandboxLayout layout;               // What the job sees of the host, apart from its layer.
  std::vector<SandboxMount> own;      // What the job sees of its attempt folder.
  std::optional<LayerRequest> layer;  // A scratch workspace has no layer.
  std::set<std::filesystem::path> hidden;
  std::filesystem::path blank;       // This empty file is mounted over each hidden one.
  std::filesystem::path notes_file;  // The layer adds its own notes to it.
  std::vector<Mount> granted;        // These are the run's own `mounts`.
  bool has_fixed_home = false;
  // Where the checkout is at its fixed path, this folder has a link to there under its usual name.
  std::optional<std::filesystem::path> alias;
  std::optional<std::filesystem::path>
      etc_copies;  // The job may be shown a copy of /etc from here.
};

constexpr Purpose purpose_of(Role role) {
  if (role == Role::check) {
    return Purpose::check;
  }
  return role == Role::pass ? Purpose::review : Purpose::work;
}

// Returns the real paths of the state folder and of the secrets' files.
std::set<std::filesystem::path> hidden_paths(const LaunchContext& context);

// Decides what a job sees, and gives it a home and a temporary folder. `command` is the worker's
// own.
Checked<JobSandbox> plan_sandbox(const LaunchContext& context, const SandboxSupport& support,
                                 WorkerCommand& command, AttemptFiles& attempt_files);

// Creates the layer, and returns the whole layout. Adds the layer's variables to `env`.
Result<SandboxLayout> build_sandbox(JobSandbox sandbox, std::vector<std::string>& env);

}  // namespace troupe
