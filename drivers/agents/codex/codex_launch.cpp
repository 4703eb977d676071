#include <fmt/core.h>

#include "drivers/agents/agent.hpp"
#include "drivers/agents/mcp_access.hpp"
#include "drivers/agents/model_access.hpp"
#include "drivers/json.hpp"

namespace troupe::codex {
namespace {

// The gateway may hold a call for long while it waits for the provider, and `silence` is the limit
// on that. Codex multiplies its two kinds of retries, and only the first covers an overload. Nobody
// is there to approve a command. A login shell would reset PATH, and the features that are off call
// home, cost more than the listed price, or go on after the answer.
constexpr std::string_view config_template = R"(model_provider = "troupe"
model_providers.troupe.name = "Troupe's gateway"
model_providers.troupe.base_url = "{url}"
model_providers.troupe.env_key = "{key_variable}"
model_providers.troupe.wire_api = "responses"
model_providers.troupe.supports_websockets = false
model_providers.troupe.stream_idle_timeout_ms = 2147483647
model_providers.troupe.request_max_retries = 2
model_providers.troupe.stream_max_retries = 4
web_search = "{web_search}"
approval_policy = "never"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
features.apps = false
features.enable_request_compression = false
features.fast_mode = false
features.goals = false
features.hooks = false
features.multi_agent_v2.expose_spawn_agent_model_overrides = false
features.plugins = false
features.shell_snapshot = false
)";

// Codex refuses `rm -f`, also behind these wrappers, unless a rule allows the command. In the
// sandbox it removes files only from the job's own copy.
constexpr const char* sandbox_rules = R"(prefix_rule(
    pattern = [["rm", "/bin/rm", "/usr/bin/rm", "env", "sudo", "trap",
                "bash", "/bin/bash", "/usr/bin/bash", "sh", "/bin/sh", "/usr/bin/sh"]],
    decision = "allow",
)
)";

constexpr auto reserved_args = std::to_array<std::string_view>({"--cd",
                                                                "-C",
                                                                "--cloud",
                                                                "--ephemeral",
                                                                "--help",
                                                                "-h",
                                                                "--ignore-user-config",
                                                                "--json",
                                                                "--local-provider",
                                                                "--model",
                                                                "-m",
                                                                "--oss",
                                                                "--remote",
                                                                "--sandbox",
                                                                "-s",
                                                                "--version",
                                                                "-V",
                                                                "--worktree",
                                                                "fork",
                                                                "resume",
                                                                "review"});

// Codex has no setting for the length of a reply. It knows how the built-in models reason.
std::string model_config(const LaunchContext& context) {
  const auto model = model_for(context);
  const auto* provider = provider_of(context.job.spec, context.config);
  std::string config;
  if (model.context_window) {
    config += fmt::format("model_context_window = {}\n", *model.context_window);
  }
  if (model.reasoning && provider != nullptr && !provider->builtin) {
    config += *model.reasoning ? "model_reasoning_effort = \"medium\"\n"
                               : "model_reasoning_summary = \"none\"\n";
  }
  return config;
}

// TOML's strings, numbers and lists are JSON's, except that DEL must be escaped too.
std::string toml_value(const Json& value) {
  std::string quoted;
  for (const char c : to_text(value)) {
    quoted += c == '\x7f' ? "\\u007f" : std::string(1, c);
  }
  return quoted;
}

// Codex gives a server only those of the job's variables that are listed, and the launcher needs
// those with secrets.
std::string mcp_config(const McpPlan& server) {
  Json settings{{"required", true},
                {"default_tools_approval_mode", "approve"},
                {"startup_timeout_sec",
                 std::chrono::ceil<std::chrono::seconds>(server.start_timeout).count()},
                {"tool_timeout_sec", mcp_call_timeout.count()}};
  if (server.is_remote()) {
    settings["url"] = job_side_url(server);
    settings["bearer_token_env_var"] = mcp_key_variable;
  } else {
    settings["command"] = server.launcher.front();
    settings["args"] = std::vector(server.launcher.begin() + 1, server.launcher.end());
    for (const auto& [name, holder] : server.secrets) {
      settings["env_vars"].push_back(holder);
    }
  }
  std::string config;
  for (const auto& setting : settings.items()) {
    config += fmt::format("mcp_servers.{}.{} = {}\n", server.name, setting.key(),
                          toml_value(setting.value()));
  }
  return config;
}

// A job wrote the text, and the id becomes an argument and part of a file's name.
std::optional<std::string> thread_of(std::string_view conversation) {
  auto head = parse_foreign(conversation.substr(0, conversation.find('\n')));
  const auto id = head.is_object() && head["payload"].is_object() ? head["payload"]["id"] : Json();
  const auto text = id.is_string() ? id.get<std::string>() : "";
  const bool is_uuid = text.size() == 36 && !text.starts_with('-') &&
                       text.find_first_not_of("0123456789abcdef-") == std::string::npos;
  return is_uuid ? std::optional(text) : std::nullopt;
}

// Codex finds a conversation only under such a name, and would go back to the earlier checkout.
void resume(const std::string& earlier, WorkerCommand& command, AttemptFiles& attempt_files) {
  // Codex refuses a conversation without an id, and the run then starts afresh.
  const auto thread = thread_of(earlier).value_or("00000000-0000-0000-0000-000000000000");
  const auto& sessions = command.sessions.value();
  attempt_files.folders.push_back(sessions);
  attempt_files.files[sessions / ("rollout-2000-01-01T00-00-00-" + thread + ".jsonl")] = earlier;
  command.argv.insert(command.argv.end(), {"--cd", command.cwd, "resume", thread});
}

Checked<Done> prepare(const LaunchContext& context, WorkerCommand& command,
                      AttemptFiles& attempt_files) {
  const auto own = context.folder.home() / ".codex";
  attempt_files.folders.push_back(own);
  command.env["CODEX_HOME"] = own;

  auto config =
      fmt::format(config_template, fmt::arg("url", job_side_url(ModelApi::openai_responses)),
                  fmt::arg("key_variable", command.token_variable),
                  fmt::arg("web_search", context.job.spec.network.open ? "live" : "disabled"));
  config += model_config(context);
  for (const auto& server : command.mcp) {
    config += mcp_config(server);
  }
  if (context.config.sandbox != Sandbox::none) {
    attempt_files.folders.push_back(own / "rules");
    attempt_files.files[own / "rules" / "troupe.rules"] = sandbox_rules;
  }
  const auto& instructions = attempt_files.files.at(context.folder.instructions());
  if (keeps_conversation(context)) {
    command.sessions = own / "sessions";
  }
  if (const auto& earlier = context.resumption.conversation) {
    // A conversation keeps its first developer instructions, which name another attempt's files.
    attempt_files.files[own / "AGENTS.md"] =
        "These replace Troupe's earlier instructions, whose paths no longer exist.\n\n" +
        instructions;
    resume(*earlier, command, attempt_files);
  } else {
    config += "developer_instructions = " + toml_value(instructions) + '\n';
  }
  attempt_files.files[own / "config.toml"] = std::move(config);
  command.marked_files.push_back(own / "config.toml");
  command.argv.emplace_back("-");
  return Done{};
}

}  // namespace

extern const Agent agent{.title = "Codex",
                         .package = "@openai/codex",
                         .oldest = {0, 177, 0},
                         .node = {16, 0},
                         .api = ModelApi::openai_responses,
                         .reserved_args = reserved_args,
                         .prepare = prepare};

}  // namespace troupe::codex
