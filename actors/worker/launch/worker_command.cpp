#include <algorithm>

#include <fmt/core.h>

#include "actors/worker/launch/launch.hpp"
#include "config/placeholders.hpp"
#include "drivers/keeper/node_variables.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/secrets/secrets.hpp"

namespace troupe {
namespace {

PlaceholderValues placeholder_values(const LaunchContext& context) {
  using enum Placeholder;
  const auto& [job, config, host, driver, folder, workspace, flow, snapshot, base, forge_event,
               project, resumption] = context;
  PlaceholderValues values{
      {project_root, workspace},
      {run_id, job.lineage.root.text},
      {task_id, job.attempt.run.text},
      {agent_run_dir, folder.job()},
      {driver_id, driver.id},
      {capsule_path, folder.capsule()},
      {worker_prompt_path, folder.prompt()},
      {expected_report_path, folder.report()},
      {stdout_path, folder.root() / driver.stdout_name},
      {stderr_path, folder.root() / driver.stderr_name},
      {heartbeat_path, folder.job() / driver.heartbeat_name},
      {exit_path, folder.marker()},
      {agent_model, job.spec.model ? job.spec.model->name : ""},
      {attempt, std::to_string(job.attempt.number)},
      {event_path, folder.event()},
      {outbox_dir, folder.outbox()},
  };
  if (job.spec.executable) {
    values[executable] = *job.spec.executable;
  }
  if (const auto distribution = env_value("PF_DISTRIBUTION")) {
    values[processforge_root] = *distribution;
  }
  if (job.spec.image) {
    values[python_executable] = "python3";
  } else if (driver.source.find("python_executable") != std::string::npos) {
    // A search of PATH is too dear to make for every job.
    if (const auto python = host.find_executable("python3", config.root)) {
      values[python_executable] = *python;
    }
  }
  return values;
}

// Fills in a manifest's texts, and remembers the first placeholder that has no value.
class Filler {
 public:
  explicit Filler(const LaunchContext& context) : values_(placeholder_values(context)) {}

  std::string operator()(const std::string& text) {
    auto filled = substitute(text, values_);
    if (!filled && !missing_) {
      missing_ = filled.error();
    }
    return filled.value_or("");
  }

  [[nodiscard]] const std::string& value(Placeholder name) const { return values_.at(name); }
  [[nodiscard]] const std::optional<std::string>& missing() const { return missing_; }

 private:
  PlaceholderValues values_;
  std::optional<std::string> missing_;
};

tl::unexpected<Refusal> lacks(const Manifest& driver, const std::string& placeholder) {
  const char* fix = "give the run an `executable` (on the command line, --executable)";
  if (placeholder == "python_executable") {
    fix = "put python3 on the node's PATH";
  } else if (placeholder == "processforge_root") {
    fix = "set PF_DISTRIBUTION in the node's environment";
  }
  return refuse(Reason::executable_missing,
                fmt::format("the driver \"{}\" needs {{{}}}; {}", driver.id, placeholder, fix));
}

Checked<Done> add_run_variables(const RunSpec& spec, WorkerCommand& command) {
  for (const auto& [name, value] : spec.env) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      command.env[name] = *text;
      continue;
    }
    const auto secret = grant_secret(std::get<SecretRef>(value));
    if (!secret) {
      return refuse(Reason::secret_missing,
                    fmt::format("the secret for env.{} is missing: {}", name, secret.error()));
    }
    command.env[name] = *secret;
    command.secret_variables.insert(name);
  }
  return Done{};
}

void add_reserved_variables(const RunSpec& spec, const Filler& fill, WorkerCommand& command) {
  using enum Placeholder;
  constexpr auto reserved = std::to_array<std::pair<const char*, Placeholder>>({
      {"PF_RUN_ID", run_id},
      {"PF_TASK_ID", task_id},
      {"PF_WORKER_RUN_ID", run_id},
      {"PF_WORKER_TASK_ID", task_id},
      {"PF_AGENT_RUN_DIR", agent_run_dir},
      {"PF_AGENT_EXIT_PATH", exit_path},
      {"PF_AGENT_MODEL", agent_model},
      {"PF_PROJECT_ROOT", project_root},
      {"PF_RUNTIME_DRIVER_ID", driver_id},
      {"PF_WORKER_ATTEMPT", attempt},
      {"TROUPE_EVENT_PATH", event_path},
      {"TROUPE_OUTBOX", outbox_dir},
      {"TROUPE_REPORT_PATH", expected_report_path},
  });
  for (const auto& [name, placeholder] : reserved) {
    command.env[name] = fill.value(placeholder);
  }
  if (spec.command) {
    command.env["PI_COMMAND"] = spec.command->text();
  }
}

// A manifest that hands its program a script, by a path of its own, means the job to read it.
void note_reads(const LaunchContext& context, WorkerCommand& command) {
  const auto distribution = env_value("PF_DISTRIBUTION");
  if (distribution && context.driver.source.find("{processforge_root}") != std::string::npos) {
    command.reads.insert(*distribution);
  }
  for (const auto& arg : context.driver.args) {
    std::error_code ignored;
    if (arg.starts_with('/') && std::filesystem::is_regular_file(arg, ignored)) {
      command.reads.insert(arg);
    }
  }
  if (context.flow) {
    command.reads.insert(context.flow->folder);
  }
}

}  // namespace

Checked<WorkerCommand> worker_command(const LaunchContext& context) {
  const auto& driver = context.driver;
  const auto& spec = context.job.spec;
  if (driver.require_explicit_executable && !spec.executable) {
    return lacks(driver, "executable");
  }
  Filler fill(context);
  const auto program =
      driver.protocol && spec.executable ? *spec.executable : fill(driver.executable);
  WorkerCommand command{.argv = {program},
                        .cwd = context.workspace / fill(driver.working_directory)};
  std::ranges::transform(driver.args, std::back_inserter(command.argv), std::ref(fill));
  if (const auto& shell = context.project.shell_command) {
    command.argv.insert(command.argv.end(), {"-ec", "exec 2>&1; " + *shell});
  }
  if (!fill.value(Placeholder::agent_model).empty()) {
    std::ranges::transform(driver.model_args, std::back_inserter(command.argv), std::ref(fill));
  }
  command.argv.insert(command.argv.end(), spec.args.begin(), spec.args.end());
  if (driver.inherit_environment) {
    command.env = node_variables_for(spec, {"TERM"});
  }
  for (const auto& [name, text] : driver.variables) {
    command.env[name] = fill(text);
  }
  if (const auto& missing = fill.missing()) {
    return lacks(driver, *missing);
  }
  const auto found =
      spec.image ? std::optional(context.host.executable_in_image(program, context.config.root))
                 : context.host.find_executable(program, context.config.root);
  if (!found) {
    return refuse(Reason::executable_missing,
                  fmt::format("\"{}\" is neither an executable file nor a program on the node's "
                              "PATH; install it, or name it in `executable`",
                              program));
  }
  command.argv.front() = *found;
  if (const auto added = add_run_variables(spec, command); !added) {
    return failure_of(added);
  }
  add_reserved_variables(spec, fill, command);
  if (spec.when) {
    command.env["TROUPE_WHEN_OUTPUT"] = context.folder.when_output();
  }
  note_reads(context, command);
  return command;
}

}  // namespace troupe
