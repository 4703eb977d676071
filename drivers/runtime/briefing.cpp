#include <array>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "drivers/runtime/launch.hpp"

namespace troupe {
namespace {

// A run is never started without a limit or a check that it asks for.
std::optional<std::string_view> unavailable_key(const Assignment& job, const Config& config,
                                                const Manifest& driver) {
  const auto& spec = job.spec;
  const auto asks = [&](Feature feature) { return config.unavailable.contains(feature); };
  const bool counts_as_start = job.origin.source != Source::manual && asks(Feature::start_budget);
  const auto needs = std::to_array<std::pair<std::string_view, bool>>({
      {"image", spec.image.has_value()},
      {"maxTurns", spec.max_turns.has_value()},
      {"maxTokens", spec.max_tokens.has_value()},
      {"maxCostUsd", spec.max_cost_usd.has_value()},
      {"network", !spec.hosts.empty()},
      {"mounts", !spec.mounts.empty()},
      {"node", spec.node.has_value()},
      {"loop", !spec.loop.empty() || (driver.starts_process && asks(Feature::loop))},
      {"budgets", driver.protocol && (counts_as_start || asks(Feature::cost_budget))},
  });
  for (const auto& [key, needed] : needs) {
    if (needed) {
      return key;
    }
  }
  return std::nullopt;
}

Checked<const Manifest*> usable_driver(const Assignment& job, const Config& config) {
  const auto driver = config.drivers.resolve(job.spec.driver);
  if (!driver) {
    return refuse(Reason::driver_not_found, driver.error());
  }
  const Manifest& manifest = **driver;
  if (job.spec.command && !manifest.runs_commands) {
    return refuse(
        Reason::driver_commands_unsupported,
        fmt::format("the driver \"{}\" cannot run a command; use `driver: pi`", manifest.id));
  }
  // It was admitted without a slot and without its folder.
  if (job.kind == WorkerKind::manual && manifest.starts_process) {
    return refuse(Reason::driver_not_found,
                  fmt::format("the driver \"{}\" was manual when this run was submitted, and no "
                              "longer is; submit the run again",
                              manifest.id));
  }
  if (const auto key = unavailable_key(job, config, manifest)) {
    return refuse(Reason::feature_unavailable,
                  fmt::format("this version of Troupe cannot enforce `{}`, and does not run "
                              "without it; remove that key to run anyway",
                              *key));
  }
  if (manifest.starts_process && config.sandbox != Sandbox::none) {
    return refuse(Reason::sandbox_unavailable,
                  "this version of Troupe has no sandbox; to run jobs without one, with all of "
                  "your rights, set `sandbox: none` in troupe.yaml");
  }
  return &manifest;
}

}  // namespace

Checked<Briefing> brief(const Assignment& job, const Config& config, const Host& host) {
  const auto driver = usable_driver(job, config);
  if (!driver) {
    return failure_of(driver);
  }
  const auto& spec = job.spec;
  std::error_code ignored;
  if (spec.folder && !std::filesystem::is_directory(*spec.folder, ignored)) {
    return refuse(Reason::folder_not_found,
                  fmt::format("the folder {} does not exist", spec.folder->string()));
  }
  const AttemptFolder folder(config.state, job.attempt);
  Briefing briefing{job,      config, host,
                    **driver, folder, spec.folder.value_or(folder.scratch_workspace())};
  if (spec.flow) {
    auto flow = find_flow(*spec.flow, briefing.workspace, spec.skills_dir);
    if (!flow) {
      return failure_of(flow);
    }
    briefing.flow = std::move(*flow);
  }
  return briefing;
}

}  // namespace troupe
