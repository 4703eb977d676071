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
  const auto needs = std::to_array<std::pair<std::string_view, bool>>({
      {"image", spec.image.has_value()},
      {"node", spec.node.has_value()},
      {"loop",
       !spec.loop.empty() || (driver.starts_process && config.unavailable.contains(Feature::loop))},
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
  return &manifest;
}

}  // namespace

Checked<Briefing> brief(const Assignment& job, const Config& config, const Host& host) {
  const auto driver = usable_driver(job, config);
  if (!driver) {
    return failure_of(driver);
  }
  const auto& spec = job.spec;
  const AttemptFolder folder(config.state, job.attempt);
  Briefing briefing{job, config, host, **driver, folder, folder.scratch_workspace()};
  if (spec.folder) {
    std::error_code missing;
    briefing.workspace = std::filesystem::canonical(*spec.folder, missing);
    if (!std::filesystem::is_directory(briefing.workspace, missing)) {
      return refuse(Reason::folder_not_found,
                    fmt::format("the folder {} does not exist", spec.folder->string()));
    }
  }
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
