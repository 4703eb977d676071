#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "actors/worker/launch/launch.hpp"
#include "actors/worker/launch/resumption.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/state/checkout_folder.hpp"

namespace troupe {
namespace {

Checked<const Manifest*> usable_driver(const Assignment& job, const Config& config) {
  if (job.spec.checks) {
    return &shell_driver();
  }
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
  // A manual run was admitted without a slot and without its folder, so it must start no process.
  if (job.kind == WorkerKind::manual && manifest.starts_process) {
    return refuse(Reason::driver_not_found,
                  fmt::format("the driver \"{}\" was manual when this run was submitted, and no "
                              "longer is; submit the run again",
                              manifest.id));
  }
  if (job.spec.when && !manifest.starts_process && !job.spec.review) {
    return refuse(Reason::config,
                  fmt::format("`when` runs in the job's sandbox, and the driver \"{}\" is manual, "
                              "so it has none; choose another `driver`, or set `when: \"\"`",
                              manifest.id));
  }
  if (job.spec.node && !config.cluster) {
    return refuse(Reason::feature_unavailable, "`node` needs a `cluster` in the config");
  }
  return &manifest;
}

Checked<Done> add_snapshot(LaunchContext& context) {
  const auto& job = context.job;
  std::optional<TrustedSnapshot> stored;
  if (job.attempt != job.first) {
    auto loaded = load_snapshot(AttemptFolder(context.config.state, job.first).snapshot());
    if (!loaded) {
      return refuse(Reason::launch_failed, loaded.error().message);
    }
    stored = std::move(*loaded);
  }
  if (stored || job.family_context) {
    context.snapshot = std::move(stored).value_or(TrustedSnapshot{});
  } else {
    const auto folder = job.spec.folder ? std::optional(context.workspace) : std::nullopt;
    context.snapshot = take_snapshot(folder, job.spec.skills_dir);
  }
  if (const auto& problem = context.snapshot.decisions_problem;
      problem && (reads_the_diff(job.lineage.role) || !job.spec.loop.empty())) {
    return refuse(Reason::config, "the decisions ledger cannot be used: " + *problem);
  }
  return Done{};
}

Checked<Done> add_flow(LaunchContext& context) {
  const auto& job = context.job;
  if (!job.spec.flow) {
    return Done{};
  }
  const auto& name = *job.spec.flow;
  // An agent chose this flow, so the run gets the text that passed the gate.
  if (job.origin.source == Source::chain || job.origin.source == Source::dispatch) {
    const auto& open = context.snapshot.open_flows;
    if (!open.contains(name)) {
      return refuse(Reason::gate_deny,
                    fmt::format("the flow \"{}\" no longer has `ai-trigger: allow`", name));
    }
    context.flow = open.at(name);
    return Done{};
  }
  const auto known_as = job.spec.hosted
                            ? std::optional<std::string>("the repository's default branch")
                            : std::nullopt;
  auto flow = find_flow(name, context.workspace, job.spec.skills_dir, known_as);
  if (!flow) {
    return failure_of(flow);
  }
  context.flow = std::move(*flow);
  return Done{};
}

Checked<Done> check_sandbox(const LaunchContext& context) {
  if (!context.driver.starts_process) {
    return Done{};
  }
  const bool sandboxed = context.config.sandbox != Sandbox::none;
  if (sandboxed && context.workspace == "/") {
    return refuse(Reason::sandbox_unavailable,
                  "its folder is /, which would show the job the whole machine; name another with "
                  "--folder, or `folder` in a rule");
  }
  if (!sandboxed && context.job.spec.image) {
    return refuse(Reason::sandbox_unavailable,
                  "an `image` is a sandbox, and the config says `sandbox: none`; remove either");
  }
  std::error_code ignored;
  if (!sandboxed && context.base && std::filesystem::exists(context.base->layer(), ignored)) {
    return refuse(Reason::sandbox_unavailable,
                  "its family's changes are in a private layer, which a run cannot see now that "
                  "the config says `sandbox: none`");
  }
  return Done{};
}

}  // namespace

Checked<LaunchContext> check_launch(const Assignment& job, const Config& config, const Host& host) {
  const auto driver = usable_driver(job, config);
  if (!driver) {
    return failure_of(driver);
  }
  const auto& spec = job.spec;
  const AttemptFolder folder(config.state, job.attempt);
  LaunchContext context{job, config, host, **driver, folder, folder.scratch_workspace()};
  if (spec.folder) {
    std::error_code missing;
    context.workspace = std::filesystem::canonical(*spec.folder, missing);
    if (!std::filesystem::is_directory(context.workspace, missing)) {
      return refuse(Reason::folder_not_found,
                    fmt::format("the folder {} does not exist", spec.folder->string()));
    }
  }
  if (spec.hosted) {
    const auto file = CheckoutFolder(config.state, job.lineage.root).event();
    auto event = read_regular_file(file, std::string::npos);
    if (!event) {
      return refuse(Reason::checkout_failed, "cannot read " + file.string());
    }
    context.forge_event = std::move(*event);
  }
  if (job.family_context) {
    context.base.emplace(config.state, job.family_context->base);
  }
  return add_earlier_work(context)
      .and_then([&](Done) { return add_snapshot(context); })
      .and_then([&](Done) { return add_flow(context); })
      .and_then([&](Done) { return check_sandbox(context); })
      .map([&](Done) { return std::move(context); });
}

}  // namespace troupe
