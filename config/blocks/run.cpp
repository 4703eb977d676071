#include "config/blocks/run.hpp"

#include "config/blocks/blocks.hpp"
#include "config/blocks/mcp.hpp"
#include "config/blocks/named_values.hpp"
#include "config/blocks/network.hpp"
#include "config/blocks/settings.hpp"
#include "config/blocks/setup.hpp"
#include "config/document/scalars.hpp"
#include "config/document/sizes.hpp"
#include "config/flow.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

namespace fs = std::filesystem;
using Kind = Node::Kind;

constexpr std::string_view needs_value = "give it a value or remove it";

void read_command(Fields& run, RunSpec& spec) {
  run.forbid("flow", "cannot be set beside command; keep either flow or command");
  run.forbid("task", "cannot be set beside command; put any arguments in the command itself");
  spec.flow.reset();
  spec.task.clear();
  const auto value = run["command"];
  const auto text = as_text(value);
  if (!text) {
    return;
  }
  if (auto command = Command::parse(*text); !command) {
    value.reject(command.error());
  } else if (command->name().find(no_break_space) != std::string::npos) {
    value.reject("has the name " + quote(command->name()) + "; end it with an ordinary space");
  } else {
    spec.command = std::move(*command);
  }
}

void read_flow_and_task(Fields& run, RunSpec& spec) {
  const auto flow = run["flow"];
  const auto task = run["task"];
  if (flow || task) {
    spec.command.reset();
  }
  if (const auto name = as_text(flow)) {
    spec.flow = name;
    if (!is_flow_name(*name)) {
      flow.reject("cannot be " + quote(*name) +
                  "; a name has 1 to 64 of a-z 0-9 _ - with a letter or a digit at each end");
    }
  }
  assign(spec.task, as_text(task));
}

// An empty text takes back the `when` of the defaults.
void read_when(const Value& value, RunSpec& spec) {
  if (const auto text = as_shell_command(value)) {
    spec.when = is_blank(*text) ? std::nullopt : text;
  }
}

void check_when_driver(const Value& value, const RunSpec& spec, const Config& config) {
  const auto driver = config.drivers.resolve(spec.driver);
  if (value && spec.when && driver && !(*driver)->starts_process) {
    value.reject("runs in the job's sandbox, and the driver " + quote(spec.driver) +
                 " is manual, so it has none; choose another driver, or remove when");
  }
}

void read_worker(Fields& run, const Config& config, RunSpec& spec) {
  assign(spec.driver, as_name(run["driver"]));
  if (config.has_default_driver && spec.driver != config.defaults.driver) {
    spec.executable.reset();
    spec.args.clear();
  }
  assign(spec.args, as_argument_list(run["args"]));
  assign(spec.executable, as_executable(run["executable"], config.root));
}

// Beside `provider`, a model's name is taken whole, since many names have a slash in them.
void read_model(Fields& run, const Config& config, RunSpec& spec) {
  const auto provider = as_id(run["provider"]);
  const auto value = run["model"];
  const auto name = as_text(value);
  if (!name) {
    if (provider && spec.model) {
      spec.model->provider = *provider;
    }
  } else if (name->empty()) {
    spec.model.reset();
  } else if (provider) {
    spec.model = {.provider = *provider, .name = *name};
  } else {
    assign(spec.model, as_model(value, config));
  }
}

void read_limits(Fields& run, RunSpec& spec) {
  assign(spec.timeout, as_duration(run["timeout"]));
  assign(spec.silence, as_duration(run["silence"]));
  assign(spec.attempts, as_int(run["attempts"], 1, max_attempts));
  assign(spec.retry_delay, as_duration(run["retryDelay"], Duration::zero()));
  assign(spec.retry_lost, as_flag(run["retryLost"]));
  assign(spec.provider_wait, as_duration(run["providerWait"], Duration::zero()));
  assign(spec.max_turns, as_integer(run["maxTurns"], 1));
  assign(spec.max_tokens, as_integer(run["maxTokens"], 1));
  assign(spec.max_cost_usd, as_dollars(run["maxCostUsd"]));
}

void read_resource_limits(const Value& value, ResourceLimits& limits) {
  constexpr std::int64_t possible_processes = 1 << 22;
  read_fields(value, [&](Fields& fields) {
    assign(limits.memory, as_size(fields["memory"]));
    assign(limits.disk, as_size(fields["disk"]));
    assign(limits.processes, as_integer(fields["processes"], 1, possible_processes));
  });
}

void read_agent_parts(Fields& run, const fs::path& root, RunSpec& spec) {
  assign(spec.skills_dir, as_path(run["skillsDir"], root));
  assign(spec.packages, as_flag(run["packages"]));
  if (const auto extensions = run["extensions"]) {
    spec.extensions.clear();
    for (const auto& item : extensions.items()) {
      assign(spec.extensions.emplace_back(), as_path(item.required(needs_value), root));
    }
  }
}

Mount read_mount(const Value& value, const fs::path& root) {
  Mount mount;
  if (!value.is(Kind::mapping)) {
    assign(mount.path, as_path(value.required(needs_value), root));
    return mount;
  }
  read_fields(value, [&](Fields& fields) {
    assign(mount.path, as_path(fields["path"].required("give the path to show"), root));
    assign(mount.writable, as_flag(fields["writable"]));
  });
  return mount;
}

void read_surroundings(Fields& run, const fs::path& root, RunSpec& spec) {
  assign(spec.network, as_network(run["network"]));
  if (const auto mounts = run["mounts"]) {
    spec.mounts.clear();
    for (const auto& item : mounts.items()) {
      spec.mounts.push_back(read_mount(item, root));
    }
  }
  if (const auto paths = run["allowChanges"]) {
    spec.allow_changes = as_names(paths);
  }
  if (const auto paths = run["reveal"]) {
    spec.reveal = as_names(paths);
  }
  if (const auto kinds = run["loop"]) {
    spec.loop = as_ids(kinds);
  }
  assign(spec.image, as_name(run["image"]));
  assign(spec.node, as_name(run["node"]));
}

RunSpec read_over_defaults(Fields& run, const Config& config) {
  auto spec = config.defaults;
  if (run["command"]) {
    read_command(run, spec);
  } else {
    read_flow_and_task(run, spec);
  }
  // In a cluster the folder need not exist here, since another node may have it.
  assign(spec.folder, (config.cluster ? as_path : as_folder)(run["folder"], config.root));
  read_worker(run, config, spec);
  read_model(run, config, spec);
  read_when(run["when"], spec);
  read_limits(run, spec);
  read_resource_limits(run["limits"], spec.limits);
  read_env(run["env"], config.root, spec.env);
  read_mcp(run["mcp"], config.root, spec.mcp);
  read_setup_and_check(run, config.root, spec);
  read_agent_parts(run, config.root, spec);
  read_surroundings(run, config.root, spec);
  for (const auto* key : {"replicas", "github"}) {
    run.forbid(key, "is a pi-dispatch key that Troupe does not support; remove it");
  }
  return spec;
}

}  // namespace

RunSpec read_run(Fields& run, const Config& config) {
  auto spec = read_over_defaults(run, config);
  if (const auto provider = run["provider"]; provider && !spec.model && !run["model"]) {
    provider.reject("has no model to apply to; set model as well");
  }
  check_cost_cap(run["maxCostUsd"], spec, config);
  check_when_driver(run["when"], spec, config);
  check_mcp_driver(run["mcp"], spec, config);
  check_declared_kinds(run["loop"], spec, config);
  return spec;
}

void read_run_defaults(Fields& defaults, Config& config) {
  config.defaults = read_over_defaults(defaults, config);
  config.has_default_driver = static_cast<bool>(defaults["driver"]);
  if (const auto provider = defaults["provider"]) {
    config.default_provider = provider.node().text;
  }
}

std::optional<ModelRef> as_model(const Value& value, const Config& config) {
  const auto name = as_text(value).value_or("");
  const auto slash = name.find('/');
  if (name.empty()) {
    return std::nullopt;
  }
  if (slash == std::string::npos) {
    return ModelRef{.provider = config.default_provider.value_or(""), .name = name};
  }
  if (slash == 0 || slash + 1 == name.size()) {
    value.reject("must be MODEL or PROVIDER/MODEL, not " + quote(name));
    return std::nullopt;
  }
  return ModelRef{.provider = name.substr(0, slash), .name = name.substr(slash + 1)};
}

// The registry is empty only when it failed to load, which has been reported.
void check_driver(const Value& value, const std::string& driver, const Config& config) {
  if (!value || config.drivers.drivers.empty()) {
    return;
  }
  if (const auto manifest = config.drivers.resolve(driver); !manifest) {
    value.reject("cannot be used: " + manifest.error());
  }
}

}  // namespace troupe::reading
