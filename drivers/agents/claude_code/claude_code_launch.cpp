#include <algorithm>

#include "drivers/agents/agent.hpp"
#include "drivers/agents/claude_code/claude_code_settings.hpp"
#include "drivers/agents/mcp_access.hpp"
#include "drivers/agents/model_access.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"

namespace troupe::claude_code {
namespace {

constexpr std::size_t max_settings_bytes = 4UL << 20;

constexpr auto reserved_args = std::to_array<std::string_view>({"--append-system-prompt-file",
                                                                "--background",
                                                                "--bg",
                                                                "--cloud",
                                                                "--continue",
                                                                "-c",
                                                                "--desktop",
                                                                "--environment",
                                                                "--fallback-model",
                                                                "--fork-session",
                                                                "--from-pr",
                                                                "--help",
                                                                "-h",
                                                                "--input-format",
                                                                "--mcp-config",
                                                                "--model",
                                                                "--no-session-persistence",
                                                                "--output-format",
                                                                "--permission-prompt-tool",
                                                                "--remote-control",
                                                                "--resume",
                                                                "-r",
                                                                "--session-id",
                                                                "--settings",
                                                                "--teleport",
                                                                "--tmux",
                                                                "--version",
                                                                "-v",
                                                                "--worktree",
                                                                "-w"});

// The `env` of a project's settings outranks the environment. So each variable there that steers
// Claude Code is set back to the run's value, or to the empty text that counts as unset.
Variables restored_variables(const WorkerCommand& command) {
  Variables restored;
  for (const auto* name : {"settings.json", "settings.local.json"}) {
    std::error_code absent;
    const auto file = std::filesystem::canonical(command.cwd / ".claude" / name, absent);
    const auto text = read_regular_file(file, max_settings_bytes).value_or("");
    // The project's PATH replaces the job's, and a $PATH in it is not expanded.
    if (const auto path = path_in(text); !path.empty()) {
      restored["PATH"] = path + ':' +
                         (command.env.contains("PATH") ? command.env.at("PATH") + ':' : "") +
                         "/usr/local/bin:/usr/bin:/bin";
    }
    for (const auto& variable : steering_variables(text)) {
      const auto own = command.env.find(variable);
      if (!command.secret_variables.contains(variable)) {
        restored[variable] = own == command.env.end() ? "" : own->second;
      }
    }
  }
  // The runner completes these two, and Claude Code takes neither from a settings file.
  restored.erase("ANTHROPIC_BASE_URL");
  restored.erase(command.token_variable);
  return restored;
}

bool has_chosen_effort(const WorkerCommand& command) {
  return command.env.contains("CLAUDE_CODE_EFFORT_LEVEL") ||
         std::ranges::any_of(command.argv, [](auto& arg) { return arg.starts_with("--effort"); });
}

Json permissions(const LaunchContext& context) {
  // Work in a worktree would never arrive, what wakes Claude Code later would outlast its answer,
  // and nobody is there to answer a question or approve a plan.
  Json denied{"AskUserQuestion", "EnterPlanMode", "EnterWorktree",  "ExitPlanMode",
              "ExitWorktree",    "Monitor",       "ScheduleWakeup", "Workflow"};
  if (!context.job.spec.network.open) {
    denied.push_back("WebSearch");  // The provider would run the search.
  }
  auto allowed = Json::array();
  for (const auto& [name, server] : context.job.spec.mcp) {
    allowed.push_back("mcp__" + name);
  }
  // The mode and what is allowed count where a project forbids bypassing permissions, and the
  // folder where it forbids reading outside the workspace.
  return {{"deny", denied},
          {"allow", allowed},
          {"defaultMode", "default"},
          {"additionalDirectories", Json::array({context.folder.root()})}};
}

// These settings outrank the project's own.
Json settings(const LaunchContext& context, const WorkerCommand& command) {
  const auto& job = context.job;
  // Even a trusted hook may start a script that the work under review has changed. Claude Code's
  // own sandbox cannot start inside Troupe's, and a project's `agent` may lack the tools to work.
  Json all{{"disableAllHooks", true},           {"skipWebFetchPreflight", true},
           {"sandbox", {{"enabled", false}}},   {"agent", ""},
           {"autoCompactEnabled", true},        {"permissions", permissions(context)},
           {"env", restored_variables(command)}};
  if (const auto& model = job.spec.model) {
    all["availableModels"] = Json::array({model->name});
    all["modelOverrides"][model->name] = model->name;
  }
  if (!has_chosen_effort(command)) {
    all["maxEffortLevel"] = "high";  // This also holds for a project's skills and sub-agents.
  }
  // The files are someone else's work, and only imports of Markdown come from a trusted version.
  if (job.spec.hosted || !may_chain(job.lineage.role)) {
    all["claudeMdExcludes"] = {"**/!(*.md)"};
  }
  return all;
}

void add_mcp_servers(const std::filesystem::path& file, WorkerCommand& command,
                     AttemptFiles& attempt_files) {
  write_mcp_json(file, {{"timeout", Duration(mcp_call_timeout)}, {"alwaysLoad", true}}, command,
                 attempt_files);
  command.argv.push_back("--mcp-config=" + file.string());
  // A timer in JavaScript fires at once if its delay does not fit into 32 bits.
  const auto longest = std::ranges::max(command.mcp, {}, &McpPlan::start_timeout).start_timeout;
  command.env.try_emplace("MCP_TIMEOUT",
                          std::to_string(std::min(longest, Duration(INT32_MAX)).count()));
}

Checked<Done> prepare(const LaunchContext& context, WorkerCommand& command,
                      AttemptFiles& attempt_files) {
  const auto own = context.folder.home() / ".claude";
  attempt_files.folders.push_back(own);

  auto& env = command.env;
  env["CLAUDE_CONFIG_DIR"] = own;
  env["ANTHROPIC_BASE_URL"] = job_side_url(ModelApi::anthropic_messages);
  command.token_variable = "ANTHROPIC_API_KEY";
  if (context.config.sandbox != Sandbox::none) {
    env["IS_SANDBOX"] = "1";  // Otherwise Claude Code refuses to work unasked as root.
  }
  env.merge(model_variables(model_for(context)));  // The run's own `env` stays.
  if (!command.mcp.empty()) {
    add_mcp_servers(own / "mcp.json", command, attempt_files);
  }
  attempt_files.files[own / "troupe.json"] = to_text(settings(context, command), 2) + '\n';

  auto& argv = command.argv;
  argv.insert(argv.end(), {"--settings", own / "troupe.json", "--append-system-prompt-file",
                           context.folder.instructions()});
  if (!keeps_conversation(context)) {
    argv.emplace_back("--no-session-persistence");
    return Done{};
  }
  // The instructions name this attempt's files, so the earlier ones must not be used again.
  argv.insert(argv.end(), {"--system-prompt-snapshot", "off"});
  command.sessions = own;
  argv.emplace_back("--replay-user-messages");  // The echo tells when a message has been taken.
  if (const auto& earlier = context.resumption.conversation) {
    attempt_files.files[own / "earlier.jsonl"] = *earlier;
    argv.insert(argv.end(), {"--resume", own / "earlier.jsonl"});
  }
  return Done{};
}

}  // namespace

extern const Agent agent{.title = "Claude Code",
                         .package = "@anthropic-ai/claude-code",
                         .oldest = {2, 1, 358},
                         .api = ModelApi::anthropic_messages,
                         .takes_messages_at_work = true,
                         .reserved_args = reserved_args,
                         .prepare = prepare};

}  // namespace troupe::claude_code
