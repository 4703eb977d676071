#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "drivers/posix/files.hpp"
#include "drivers/runtime/forge_checkout.hpp"
#include "drivers/runtime/launch.hpp"

namespace troupe {
namespace {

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
  if (job.spec.node && !config.cluster) {
    return refuse(Reason::feature_unavailable, "`node` needs a `cluster` in the config");
  }
  return &manifest;
}

Checked<Done> add_heritage(Briefing& briefing) {
  const auto& job = briefing.job;
  std::optional<Heritage> stored;
  if (job.attempt != job.first) {
    auto loaded = load_heritage(AttemptFolder(briefing.config.state, job.first).heritage());
    if (!loaded) {
      return refuse(Reason::launch_failed, loaded.error().message);
    }
    stored = std::move(*loaded);
  }
  if (stored || job.inheritance) {
    briefing.heritage = std::move(stored).value_or(Heritage{});
  } else {
    const auto folder = job.spec.folder ? std::optional(briefing.workspace) : std::nullopt;
    briefing.heritage = survey_heritage(folder, job.spec.skills_dir);
  }
  if (const auto& problem = briefing.heritage.decisions_problem;
      problem && (!has_a_say(job.lineage.role) || !job.spec.loop.empty())) {
    return refuse(Reason::config, "the decisions ledger cannot be used: " + *problem);
  }
  return Done{};
}

Checked<Done> add_flow(Briefing& briefing) {
  const auto& job = briefing.job;
  if (!job.spec.flow) {
    return Done{};
  }
  const auto& name = *job.spec.flow;
  // An agent chose it, so it is the text that passed the gate.
  if (job.origin.source == Source::chain || job.origin.source == Source::dispatch) {
    const auto& open = briefing.heritage.open_flows;
    if (!open.contains(name)) {
      return refuse(Reason::gate_deny,
                    fmt::format("the flow \"{}\" no longer has `ai-trigger: allow`", name));
    }
    briefing.flow = open.at(name);
    return Done{};
  }
  const auto known_as =
      job.spec.forge ? std::optional<std::string>("the repository's default branch") : std::nullopt;
  auto flow = find_flow(name, briefing.workspace, job.spec.skills_dir, known_as);
  if (!flow) {
    return failure_of(flow);
  }
  briefing.flow = std::move(*flow);
  return Done{};
}

Checked<Done> check_sandbox(const Briefing& briefing) {
  if (!briefing.driver.starts_process) {
    return Done{};
  }
  const bool sandboxed = briefing.config.sandbox != Sandbox::none;
  if (sandboxed && briefing.workspace == "/") {
    return refuse(Reason::sandbox_unavailable,
                  "its folder is /, which would show the job the whole machine; name another with "
                  "--folder, or `folder` in a rule");
  }
  if (!sandboxed && briefing.job.spec.image) {
    return refuse(Reason::sandbox_unavailable,
                  "an `image` is a sandbox, and the config says `sandbox: none`; remove either");
  }
  std::error_code ignored;
  if (!sandboxed && briefing.base && std::filesystem::exists(briefing.base->layer(), ignored)) {
    return refuse(Reason::sandbox_unavailable,
                  "its family's changes are in a private layer, which a run cannot see now that "
                  "the config says `sandbox: none`");
  }
  return Done{};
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
  if (spec.forge) {
    const auto file = CheckoutFolder(config.state, job.lineage.root).event();
    auto event = read_regular_file(file, std::string::npos);
    if (!event) {
      return refuse(Reason::checkout_failed, "cannot read " + file.string());
    }
    briefing.forge_event = std::move(*event);
  }
  if (job.inheritance) {
    briefing.base.emplace(config.state, job.inheritance->base);
  }
  return add_heritage(briefing)
      .and_then([&](Done) { return add_flow(briefing); })
      .and_then([&](Done) { return check_sandbox(briefing); })
      .map([&](Done) { return std::move(briefing); });
}

}  // namespace troupe
