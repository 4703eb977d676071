#include "drivers/agents/launch_context.hpp"

namespace troupe {

const Manifest& shell_driver() {
  static const Manifest shell{.id = "shell",
                              .executable = "/bin/sh",
                              .model_args = {},
                              .variables = {{"CI", "true"}},
                              .heartbeat = Heartbeat::none,
                              .create_prompt = false,
                              .create_capsule = false};
  return shell;
}

bool has_workspace_notes(const LaunchContext& context) {
  const auto& spec = context.job.spec;
  return spec.hosted || (spec.folder && context.config.sandbox != Sandbox::none &&
                         context.driver.starts_process && !spec.review);
}

void give_home(const LaunchContext& context, WorkerCommand& command, AttemptFiles& attempt_files) {
  const auto home = context.folder.home();
  command.env.try_emplace("HOME", context.project.has_setup ? fixed_home : home);
  attempt_files.folders.push_back(home);
  attempt_files.files[home / ".gitconfig"] =
      "[user]\n\tname = Troupe\n\temail = troupe@localhost\n";
}

}  // namespace troupe
