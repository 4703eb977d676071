#include <cerrno>

#include <unistd.h>

#include "actors/checkout/forge_checkout.hpp"
#include "actors/checkout/origin_facts.hpp"
#include "actors/worker/launch/launch.hpp"
#include "actors/worker/launch/resumption.hpp"
#include "drivers/attempts/logs.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"

namespace troupe {
namespace {

using Facts = nlohmann::ordered_json;

constexpr std::size_t max_check_log = 1UL << 20;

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

void add_review(const LaunchContext& context, const FamilyContext& family_context, Facts& event) {
  for (const auto& declared : family_context.declared) {
    event["events"].push_back(facts_of(declared));
  }
  event["diffPath"] = context.folder.diff().string();
  event["decisionsPath"] = context.folder.decisions().string();
  if (const auto& prompt = context.job.lineage.prompt) {
    event["prompt"] = *prompt;
    return;
  }
  event["task"] = family_context.task;
  for (const auto& outcome : family_context.findings) {
    for (const auto& blocker : outcome.blockers) {
      event["blockers"].push_back(blocker);
    }
  }
}

std::string event_of(const LaunchContext& context) {
  const auto& job = context.job;
  if (job.forge_context) {
    return context.forge_event;
  }
  auto event = origin_facts(job.origin, job.spec);
  if (job.spec.hosted && job.lineage.role != Role::pass) {
    event["origin"] = Facts::parse(context.forge_event, nullptr, false);
  }
  if (const auto& parent = job.lineage.parent) {
    event.update({{"role", job.lineage.role},
                  {"root", job.lineage.root.text},
                  {"parent", parent->text},
                  {"depth", job.lineage.depth}});
  }
  if (job.family_context && reads_the_diff(job.lineage.role)) {
    add_review(context, *job.family_context, event);
  }
  return to_text(event, 2) + '\n';
}

// A JSON scalar is a YAML scalar too, whatever text it holds.
std::string capsule_of(const LaunchContext& context) {
  const auto& [job, config, host, driver, folder, workspace, flow, snapshot, base, forge_event,
               project, resumption] = context;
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

std::string checkout_notes(const LaunchContext& context) {
  const CheckoutFolder checkout(context.config.state, context.job.lineage.root);
  const auto start =
      context.job.spec.hosted ? starting_point(checkout).value_or(std::nullopt) : std::nullopt;
  std::string notes;
  for (const auto& gap : start.value_or(StartingPoint{}).gaps) {
    notes += gap + "\n\n";
  }
  return notes;
}

}  // namespace

std::string prompt_text(const RunSpec& spec, const std::optional<Flow>& flow,
                        const std::optional<std::filesystem::path>& forge_event) {
  if (spec.command) {
    return spec.command->prompt();
  }
  auto text = spec.task;
  if (forge_event) {
    text += (text.empty() ? "" : "\n\n") + ("What this is about is in " + forge_event->string()) +
            (spec.about ? ": the issue or pull request, its thread, and" : ":") +
            " what started this run. Read it first.";
  }
  return flow ? flow->body + (text.empty() ? "" : "\n\n") + text : text;
}

AttemptFiles plan_attempt_files(const LaunchContext& context) {
  const auto& [job, config, host, driver, folder, workspace, flow, snapshot, base, forge_event,
               project, resumption] = context;
  AttemptFiles attempt_files{.folders = {folder.job(), folder.outbox()}};
  if (!job.spec.folder) {
    attempt_files.folders.push_back(workspace);
  }
  if (!project.shell_command) {  // No text from a forge may steer a set-up or a check.
    attempt_files.files[folder.event()] = event_of(context);
  }
  if (has_workspace_notes(context)) {
    attempt_files.files[folder.notes()] =
        checkout_notes(context) +
        (project.stale_setup.empty()
             ? ""
             : "The installed packages may be out of date, since " + project.stale_setup + "\n\n");
  }
  if (const auto failed = job.family_context ? job.family_context->failed_check : std::nullopt;
      failed && job.lineage.role == Role::repair) {
    attempt_files.files[folder.check_log()] =
        read_log_end(AttemptFolder(config.state, *failed).stdout_log(), max_check_log);
  }
  if (reads_the_diff(job.lineage.role)) {
    attempt_files.files[folder.decisions()] = snapshot.decisions;
    attempt_files.files[folder.diff()] = "";  // `write_family_files` fills it.
  }
  const auto task =
      prompt_text(job.spec, flow,
                  job.origin.source == Source::forge || job.origin.source == Source::webhook
                      ? std::optional(folder.event())
                      : std::nullopt);
  if (driver.create_prompt || driver.prompt_on_stdin || driver.protocol) {
    attempt_files.files[folder.prompt()] = prompt_after_earlier_work(context, task);
  }
  plan_earlier_files(context, task, attempt_files);
  if (driver.create_capsule) {
    attempt_files.files[folder.capsule()] = capsule_of(context);
  }
  for (const auto& [usual, name] : {std::pair(folder.stdout_log(), driver.stdout_name),
                                    std::pair(folder.stderr_log(), driver.stderr_name)}) {
    if (usual.filename() != driver.stdout_name && usual.filename() != driver.stderr_name) {
      attempt_files.links[usual] = name;
    }
  }
  return attempt_files;
}

Result<Done> write_attempt_files(const AttemptFiles& attempt_files) {
  for (const auto& folder : attempt_files.folders) {
    if (auto made = make_folder(folder); !made) {
      return made;
    }
  }
  for (const auto& [file, bytes] : attempt_files.files) {
    if (auto written = write_file(file, bytes); !written) {
      return written;
    }
  }
  for (const auto& [link, target] : attempt_files.links) {
    if (::symlink(target.c_str(), link.c_str()) != 0 && errno != EEXIST) {
      return system_failure("create " + link.string());
    }
  }
  return Done{};
}

}  // namespace troupe
