#include <cerrno>

#include <unistd.h>

#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/runtime/forge_checkout.hpp"
#include "drivers/runtime/launch.hpp"

namespace troupe {
namespace {

using Facts = nlohmann::ordered_json;

Facts facts_of(const Declaration& declared) {
  Facts event{{"kind", declared.kind}};
  if (!declared.summary.empty()) {
    event["summary"] = declared.summary;
  }
  if (!declared.paths.empty()) {
    event["paths"] = declared.paths;
  }
  if (!declared.meta.empty()) {
    event["meta"] = Facts::parse(declared.meta, nullptr, false);
  }
  if (declared.by) {
    event["run"] = declared.by->text;
  }
  return event;
}

void add_review(const Briefing& briefing, const Inheritance& inheritance, Facts& event) {
  for (const auto& declared : inheritance.declared) {
    event["events"].push_back(facts_of(declared));
  }
  event["diffPath"] = briefing.folder.diff().string();
  event["decisionsPath"] = briefing.folder.decisions().string();
  if (const auto& prompt = briefing.job.lineage.prompt) {
    event["prompt"] = *prompt;
    return;
  }
  event["task"] = inheritance.task;
  for (const auto& outcome : inheritance.findings) {
    for (const auto& blocker : outcome.blockers) {
      event["blockers"].push_back(blocker);
    }
  }
}

std::string event_of(const Briefing& briefing) {
  const auto& job = briefing.job;
  const auto& [source, trigger, pattern, scheduled_for] = job.origin;
  if (job.occasion) {
    return briefing.forge_event;
  }
  Facts event{{"source", source}};
  if (job.spec.forge && job.lineage.role != Role::pass) {
    event["origin"] = Facts::parse(briefing.forge_event, nullptr, false);
  }
  if (trigger) {
    event["trigger"] = {{"id", *trigger}, {"pattern", pattern}};
  }
  if (scheduled_for) {
    event["scheduledFor"] = format_instant(*scheduled_for);
  }
  if (const auto& parent = job.lineage.parent) {
    event.update({{"role", job.lineage.role},
                  {"root", job.lineage.root.text},
                  {"parent", parent->text},
                  {"depth", job.lineage.depth}});
  }
  if (job.inheritance && !has_a_say(job.lineage.role)) {
    add_review(briefing, *job.inheritance, event);
  }
  return to_text(event, 2) + '\n';
}

// A JSON scalar is a YAML scalar too, whatever text it holds.
std::string capsule_of(const Briefing& briefing) {
  const auto& [job, config, host, driver, folder, workspace, flow, heritage, base, forge_event] =
      briefing;
  const auto& spec = job.spec;
  const Facts facts{
      {"schema_version", 1},
      {"run_id", job.lineage.root.text},
      {"task_id", job.attempt.run.text},
      {"attempt", job.attempt.number},
      {"driver_id", driver.id},
      {"trigger", job.origin.trigger},
      {"flow", spec.flow},
      {"command", spec.command ? Facts(spec.command->text()) : Facts()},
      {"model", spec.model ? Facts(spec.model->name) : Facts()},
      {"project_root", workspace.string()},
      {"agent_run_dir", folder.job().string()},
      {"worker_prompt_path", folder.prompt().string()},
      {"event_path", folder.event().string()},
      {"expected_report_path", folder.report().string()},
      {"heartbeat_path", (folder.job() / driver.heartbeat_name).string()},
      {"exit_path", folder.marker().string()},
      {"outbox_dir", folder.outbox().string()},
  };
  std::string yaml;
  for (const auto& fact : facts.items()) {
    yaml += fact.key() + ": " + to_text(fact.value()) + '\n';
  }
  return yaml;
}

std::string checkout_notes(const Briefing& briefing) {
  const CheckoutFolder checkout(briefing.config.state, briefing.job.lineage.root);
  const auto start =
      briefing.job.spec.forge ? starting_point(checkout).value_or(std::nullopt) : std::nullopt;
  std::string notes;
  for (const auto& gap : start.value_or(StartingPoint{}).gaps) {
    notes += gap + "\n\n";
  }
  return notes;
}

}  // namespace

bool has_workspace_notes(const Briefing& briefing) {
  const auto& spec = briefing.job.spec;
  return spec.forge || (spec.folder && briefing.config.sandbox != Sandbox::none &&
                        briefing.driver.starts_process && !spec.review);
}

std::string prompt_text(const RunSpec& spec, const std::optional<Flow>& flow,
                        const std::optional<std::filesystem::path>& forge_event) {
  if (spec.command) {
    return spec.command->prompt();
  }
  auto text = spec.task;
  if (forge_event) {
    text += (text.empty() ? "" : "\n\n") + ("What this is about is in " + forge_event->string()) +
            ": the issue or pull request, its thread, and what started this run. Read it first.";
  }
  return flow ? flow->body + (text.empty() ? "" : "\n\n") + text : text;
}

Material launch_material(const Briefing& briefing) {
  const auto& [job, config, host, driver, folder, workspace, flow, heritage, base, forge_event] =
      briefing;
  Material material{.folders = {folder.job(), folder.outbox()}};
  if (!job.spec.folder) {
    material.folders.push_back(workspace);
  }
  material.files[folder.event()] = event_of(briefing);
  if (has_workspace_notes(briefing)) {
    material.files[folder.notes()] = checkout_notes(briefing);
  }
  if (!has_a_say(job.lineage.role)) {
    material.files[folder.decisions()] = heritage.decisions;
    material.files[folder.diff()] = "";  // Filled with the family's files.
  }
  if (driver.create_prompt || driver.prompt_on_stdin || driver.protocol) {
    material.files[folder.prompt()] =
        prompt_text(job.spec, flow, job.occasion ? std::optional(folder.event()) : std::nullopt);
  }
  if (driver.create_capsule) {
    material.files[folder.capsule()] = capsule_of(briefing);
  }
  for (const auto& [usual, name] : {std::pair(folder.stdout_log(), driver.stdout_name),
                                    std::pair(folder.stderr_log(), driver.stderr_name)}) {
    if (usual.filename() != driver.stdout_name && usual.filename() != driver.stderr_name) {
      material.links[usual] = name;
    }
  }
  return material;
}

void give_home(const Briefing& briefing, WorkerCommand& command, Material& material) {
  const auto home = briefing.folder.home();
  command.env.try_emplace("HOME", home);
  material.folders.push_back(home);
  material.files[home / ".gitconfig"] = "[user]\n\tname = Troupe\n\temail = troupe@localhost\n";
}

Result<Done> write_material(const Material& material) {
  for (const auto& folder : material.folders) {
    if (auto made = make_folder(folder); !made) {
      return made;
    }
  }
  for (const auto& [file, bytes] : material.files) {
    if (auto written = write_file(file, bytes); !written) {
      return written;
    }
  }
  for (const auto& [link, target] : material.links) {
    if (::symlink(target.c_str(), link.c_str()) != 0 && errno != EEXIST) {
      return system_failure("create " + link.string());
    }
  }
  return Done{};
}

}  // namespace troupe
