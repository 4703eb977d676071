#include "config/manifest.hpp"

#include <algorithm>

#include "config/blocks/settings.hpp"
#include "config/document/document.hpp"
#include "config/document/scalars.hpp"
#include "config/document/text.hpp"
#include "config/placeholders.hpp"
#include "config/variables.hpp"

namespace troupe {
namespace {

using namespace reading;
using namespace std::chrono_literals;

std::optional<std::string> as_template(const Value& value) {
  auto text = as_written(value);
  for (const auto& name : unknown_placeholders(text.value_or(""))) {
    value.reject("holds the unknown placeholder {" + excerpt(name) + "}; " +
                 suggest(name, names_of<Placeholder>()));
  }
  return text;
}

std::optional<std::vector<std::string>> as_driver_arguments(const Value& list) {
  std::vector<std::string> arguments;
  for (const auto& item : list.items()) {
    assign(arguments.emplace_back(), as_template(item.required(R"(write "" for an empty one)")));
  }
  return list ? std::optional(arguments) : std::nullopt;
}

// Manifests give whole paths, but every file lies in the attempt folder, so only the name counts.
std::optional<std::string> as_file_name(const Value& value, const Names& taken) {
  const auto path = as_template(value);
  if (!path) {
    return std::nullopt;
  }
  auto name = path->substr(path->rfind('/') + 1);
  if (name.empty() || name == "." || name == ".." || name.size() > 200 || has_placeholder(name)) {
    value.reject("must end in a file name of at most 200 bytes that has no placeholder");
  } else if (std::ranges::count(taken, name) > 0) {
    value.reject("ends in " + quote(name) + ", which the attempt folder uses; pick another name");
  }
  return name;
}

std::optional<std::string> as_log_name(const Value& value, std::string_view other_log) {
  return as_file_name(value, {other_log, "prompt.md", "event.json", "capsule.yaml", "process.json",
                              "instructions.md", "control", "job", "workspace"});
}

std::optional<Duration> as_seconds(const Value& value) {
  const auto seconds = as_integer(value, 1, max_duration / 1s);
  return seconds ? std::optional<Duration>(*seconds * 1s) : std::nullopt;
}

void read_command(Fields& command, Manifest& manifest) {
  assign(manifest.executable, as_template(command["executable"]));
  assign(manifest.args, as_driver_arguments(command["args"]));
  assign(manifest.model_args, as_driver_arguments(command["model_args"]));
}

void read_environment(Fields& environment, Manifest& manifest) {
  assign(manifest.inherit_environment, as_flag(environment["inherit"]));
  for (const auto& [name, value] : environment["variables"].entries()) {
    if (const auto objection = objection_to_variable(name)) {
      value.reject(*objection);
    } else {
      assign(manifest.variables[name], as_template(value.required(R"(write "" for an empty one)")));
    }
  }
}

void read_behavior(Fields& behavior, Manifest& manifest) {
  if (as_flag(behavior["do_not_start_process"]).value_or(false)) {
    manifest.starts_process = false;
  }
  assign(manifest.create_prompt, as_flag(behavior["create_worker_prompt"]));
  assign(manifest.create_capsule, as_flag(behavior["create_capsule"]));
  assign(manifest.detached, as_flag(behavior["detached"]));
}

void read_agent(Fields& agent, Manifest& manifest) {
  const auto protocol = agent["protocol"];
#define AGENT(folder, name) name,
  const Names agents{
#include "builtin_agents.inc"
  };
#undef AGENT
  const auto name = as_one_of(protocol, agents);
  if (!name) {
    return;
  }
  manifest.protocol = AgentProtocol{*name};
  if (manifest.detached || !manifest.create_prompt) {
    protocol.reject("needs a prompt and a worker that stays attached; leave behavior as it is");
  }
  manifest.timeout = 30min;
  manifest.silence = 10min;
}

void read_io(Fields& io, Manifest& manifest) {
  manifest.prompt_on_stdin = as_one_of(io["stdin"], {"none", "prompt"}) == "prompt";
  if (manifest.prompt_on_stdin && manifest.protocol) {
    io["stdin"].reject("cannot be prompt, since agent.protocol uses standard input; remove it");
  } else if (manifest.prompt_on_stdin && !manifest.create_prompt) {
    io["stdin"].reject("cannot be prompt while behavior.create_worker_prompt is false");
  }
  // The usual names stay in use, as links to logs that are named otherwise.
  assign(manifest.stdout_name, as_log_name(io["stdout"], "stderr.log"));
  assign(manifest.stderr_name, as_log_name(io["stderr"], "stdout.log"));
  if (io["stdout"] && io["stderr"] && manifest.stdout_name == manifest.stderr_name) {
    io["stderr"].reject("has the same file name as io.stdout; give each stream its own");
  }
}

void read_heartbeat(Fields& heartbeat, Manifest& manifest) {
  assign(manifest.heartbeat_name,
         as_file_name(heartbeat["path"], {"report.md", "exit.json", "outbox", "home"}));
  const bool is_required = !as_flag(heartbeat["optional"]).value_or(true);
  if (as_one_of(heartbeat["mode"], {"file", "none"}) == "none") {
    manifest.heartbeat = Heartbeat::none;
    if (is_required) {
      heartbeat["optional"].reject("cannot be false while mode is none; set mode to file");
    }
  } else if (is_required) {
    manifest.heartbeat = Heartbeat::required;
    manifest.silence = 60s;
  }
}

void read_limits(Fields& limits, Manifest& manifest) {
  assign(manifest.timeout, as_seconds(limits["timeout_seconds"]));
  assign(manifest.silence, as_seconds(limits["silence_seconds"]));
  assign(manifest.max_retries, as_int(limits["max_retries"], 0, max_attempts - 1));
  assign(manifest.max_output_bytes, as_integer(limits["max_output_bytes"], 4096));
}

void read_security(Fields& security, Manifest& manifest) {
  if (const auto shell = security["allow_shell"]; as_flag(shell).value_or(false)) {
    shell.reject("cannot be true, since no worker is started through a shell; start a script");
  }
  assign(manifest.require_explicit_executable, as_flag(security["require_explicit_executable"]));
  assign(manifest.allow_network, as_flag(security["allow_network"]));
  const auto reason = as_text(security["network_reason"]);
  if (manifest.allow_network && is_blank(reason.value_or(""))) {
    security["allow_network"].reject("needs a network_reason that says what the network is for");
  }
}

void read_manifest(Fields& top, Manifest& manifest) {
  check_schema_version(top["schema_version"].required("set it to 1"));
  assign(manifest.id, as_id(top["id"].required("give the name that runs call the driver by")));
  assign(manifest.title, as_name(top["title"].required("describe the driver in a few words")));
  const Names kinds{"manual", "shell"};
  manifest.starts_process = as_one_of(top["kind"].required(offer(kinds)), kinds) == "shell";
  assign(manifest.working_directory, as_template(top["working_directory"]));
  for (const auto& item : top["capabilities"].items()) {
    manifest.runs_commands |= as_one_of(item, {"commands"}).has_value();
  }

  // A block may check, or override, what those above it have set.
  const auto block = [&](std::string_view key, void (*read)(Fields&, Manifest&)) {
    read_fields(top[key], [&](Fields& fields) { read(fields, manifest); });
  };
  block("command", read_command);
  block("environment", read_environment);
  block("behavior", read_behavior);
  block("agent", read_agent);
  block("io", read_io);
  block("heartbeat", read_heartbeat);
  block("limits", read_limits);
  block("security", read_security);

  const auto executable = top["command"].member("executable");
  if (manifest.starts_process && executable.is_empty()) {
    executable.reject("is missing; name the program that the driver starts");
  }
}

}  // namespace

Loaded<Manifest> parse_manifest(std::string text, const std::filesystem::path& file) {
  Report report(file);
  Manifest manifest{.source = std::move(text)};
  if (const auto document = parse_document(manifest.source, file, report)) {
    read_fields(Value(*document, report).required("write schema_version, id, title and kind"),
                [&](Fields& top) { read_manifest(top, manifest); });
  }
  return report.result(std::move(manifest));
}

Loaded<Manifest> load_manifest(const std::filesystem::path& file) {
  Report report(file);
  auto text = load_text(file, report);
  return text ? parse_manifest(std::move(*text), file) : tl::make_unexpected(report.problems());
}

}  // namespace troupe
