#include "actors/worker/launch/project_step.hpp"

#include <algorithm>

#include "actors/worker/launch/check_step.hpp"
#include "actors/worker/launch/setup_step.hpp"
#include "drivers/workspace/findings.hpp"

namespace troupe {
namespace {

bool has_project_steps(const RunSpec& spec) { return spec.folder && (spec.setup || spec.check); }

LaunchStep<layers::Paths> untrusted_paths(const LaunchContext& context,
                                          const TrustedProject& project) {
  auto files = changed_by_family(context);
  if (!files) {
    return stop_failed(Reason::launch_failed, files.error());
  }
  files->written.merge(files->deleted);
  files->written.insert(project.differing.begin(), project.differing.end());
  return std::move(files->written);
}

LaunchStep<Done> take_project_steps(LaunchContext& context, const TrustedProject& project,
                                    ProjectRecord& record, const LaunchServices& services) {
  const auto& spec = context.job.spec;
  const bool delivers = keeps_changes(context.job.lineage.role) &&
                        (!spec.hosted || spec.hosted->publish == Publish::changes);
  record.has_check = delivers && !spec.checks && !project.check.shell.empty();
  record.is_on_draft = continues_a_draft(context);
  context.project.check_name = record.has_check ? project.check.name : "";
  context.project.setup_name = project.setup.shell.empty() ? "" : project.setup.name;
  auto changed =
      spec.checks ? aim_check(context, project, record) : untrusted_paths(context, project);
  return changed.and_then([&](const layers::Paths& paths) -> LaunchStep<Done> {
    return project.setup.shell.empty() ? Done{}
                                       : attach_setup(context, project, paths, record, services);
  });
}

// The job's commits may hold changes that its files do not, if it has left their branch.
bool has_changes_to_check(const AttemptFolder& folder) {
  const auto ended = layers::open_ended_layer({folder.layer()});
  if (!ended || !ended->findings) {
    return !ended;
  }
  return !ended->findings->commit.empty() ||
         std::ranges::any_of(ended->findings->changes,
                             [](const auto& change) { return !change.second.withheld; });
}

}  // namespace

LaunchStep<Done> prepare_project(LaunchContext& context, const LaunchServices& services) {
  const auto& spec = context.job.spec;
  if (!has_project_steps(spec) || !context.driver.starts_process || spec.review) {
    return Done{};
  }
  if (context.config.sandbox == Sandbox::none) {
    return stop_refused({Reason::sandbox_unavailable,
                         "`setup` and `check` run in the sandbox, and the config says `sandbox: "
                         "none`; remove that, or set both to none"});
  }
  const auto project = read_trusted_project(context, hidden_paths(context));
  if (!project) {
    return stop_failed(Reason::launch_failed, project.error());
  }
  auto record = read_project_record(context.folder);
  auto taken = take_project_steps(context, *project, record, services);
  const auto written = write_project_record(context.folder, record);
  return written ? taken : stop_failed(Reason::launch_failed, written.error());
}

AttemptStatus with_project_status(AttemptStatus status, const Assignment& job,
                                  const AttemptFolder& folder, const KeeperServices& services) {
  if (!has_project_steps(job.spec)) {
    return status;
  }
  auto record = read_project_record(folder);
  if (auto* running = std::get_if<Running>(&status)) {
    running->setup = record.setup;
  }
  auto* evidence = std::get_if<Evidence>(&status);
  if (evidence == nullptr) {
    return status;
  }
  if (const auto build = stop_builds(folder, record, services)) {
    return SettingUp{*build, record.setup.value_or(SetupRecord{})};
  }
  if (auto& setup =
          record.setup) {  // A set-up that the run's end has cut short is no longer at work.
    auto& state = setup->rerun ? *setup->rerun : setup->state;
    state = state == SetupState::building ? SetupState::failed : state;
  }
  remember_check(record, *evidence);
  evidence->setup = std::move(record.setup);
  evidence->check = std::move(record.check);
  evidence->wants_check =
      record.has_check && evidence->layered && (record.is_on_draft || has_changes_to_check(folder));
  return status;
}

}  // namespace troupe
