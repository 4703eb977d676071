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

// What makes a sandbox of a layout: around the host's system, or around an image's.
using Enclosure = std::variant<Bubblewrap, Container>;

struct JobSandbox {
  Enclosure enclosure;
  SandboxLayout layout;               // What it sees of the host, but for the layer.
  std::vector<SandboxMount> own;      // What it sees of its attempt folder.
  std::optional<LayerRequest> layer;  // None for a scratch workspace.
  std::set<std::filesystem::path> hidden;
  std::filesystem::path blank;       // An empty file, to lay over a hidden one.
  std::filesystem::path notes_file;  // The layer adds its own notes to it.
};

constexpr Purpose purpose_of(Role role) {
  return role == Role::pass ? Purpose::review : Purpose::work;
}

// The state folder and the secrets' files, as real paths.
std::set<std::filesystem::path> hidden_paths(const LaunchContext& context);

// Decides what a job sees, and gives it a home and a temporary folder. `command` is the worker's
// own.
Checked<JobSandbox> plan_sandbox(const LaunchContext& context, const SandboxSupport& support,
                                 WorkerCommand& command, AttemptFiles& attempt_files);

// Creates the layer, and returns the whole layout. Adds the layer's variables to `env`.
Result<SandboxLayout> build_sandbox(JobSandbox sandbox, std::vector<std::string>& env);

}  // namespace troupe
