#include "actors/worker/launch/sandbox_command.hpp"

#include <utility>
#include <variant>
#include <vector>

#include "actors/worker/launch/etc_copy.hpp"

namespace troupe {
namespace {

std::string nul_terminated(const std::vector<std::string>& texts) {
  std::string packed;
  for (const auto& text : texts) {
    packed.append(text).push_back('\0');
  }
  return packed;
}

// The job's variables are set inside. They hold secrets, and some would steer bubblewrap's loader.
void enclose(KeeperPlan& plan, const Bubblewrap& bubblewrap, SandboxLayout layout) {
  auto options = bubblewrap_options(std::move(layout));
  for (const auto& variable : std::exchange(plan.worker.env, {})) {
    const auto equals = variable.find('=');
    options.insert(options.end(),
                   {"--setenv", variable.substr(0, equals), variable.substr(equals + 1)});
  }
  // bubblewrap ties the sandbox to the keeper only once it is built. Until then it can be orphaned.
  plan.worker.env = {orphan_mark(AttemptFolder(plan.folder))};
  plan.sandbox_options = nul_terminated(options);
  auto& argv = plan.worker.argv;
  argv.insert(argv.begin(),
              {bubblewrap.program, "--args", std::to_string(runner_fd::sandbox_options), "--"});
  plan.worker.cwd = "/";
}

// Podman would write the job's variables to disk, so in a container the runner sets them.
void enclose(KeeperPlan& plan, const Container& container, const SandboxLayout& layout) {
  plan.sandbox_options = nul_terminated(std::exchange(plan.worker.env, {}));
  plan.worker = podman_run(container, layout, plan.worker, runner_fd::tether + 1);
  plan.in_container = true;
}

}  // namespace

std::string orphan_mark(const AttemptFolder& folder) {
  return "PF_AGENT_RUN_DIR=" + folder.job().string();
}

Result<Done> wrap_in_sandbox(KeeperPlan& plan, const JobSandbox& sandbox) {
  if (sandbox.layer) {
    plan.original = sandbox.layer->folder;
  }
  return build_sandbox(sandbox, plan.worker.env).map([&](SandboxLayout layout) {
    if (sandbox.etc_copies) {
      merge_mounts_in_etc(layout, *sandbox.etc_copies);
    }
    std::visit([&](const auto& enclosure) { enclose(plan, enclosure, std::move(layout)); },
               sandbox.enclosure);
    return Done{};
  });
}

}  // namespace troupe
