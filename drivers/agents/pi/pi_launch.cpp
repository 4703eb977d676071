#include "config/extensions.hpp"
#include "drivers/agents/agent.hpp"
#include "drivers/agents/mcp_access.hpp"
#include "drivers/agents/model_access.hpp"
#include "drivers/agents/pi/pi_models.hpp"
#include "drivers/json.hpp"

namespace troupe::pi {
namespace {

// The gateway may hold a call for long while it waits for the provider, and `silence` is the limit
// on that. Warming the cache would be a model call that nobody asked for.
std::string settings_json(const Model& model) {
  Json settings{{"httpIdleTimeoutMs", 0}, {"cacheWarming", "off"}, {"steeringMode", "all"}};
  // pi's own margins for compaction would fill a small window, and it would compact at every turn.
  constexpr std::int64_t small_window = 65'536;
  if (const auto window = model.context_window; window && *window < small_window) {
    settings["compaction"] = {{"reserveTokens", *window / 4}, {"keepRecentTokens", *window / 4}};
  }
  return to_text(settings, 2) + '\n';
}

// pi's client for the chat API drops the signatures that Gemini puts on tool calls. This extension
// sends them back. A call from an earlier conversation gets Google's value for a missing one.
constexpr const char* signatures_js = R"(export default function (pi) {
  const signatures = new Map();
  const missing = { google: { thought_signature: "skip_thought_signature_validator" } };
  pi.on("provider_stream_event", ({ data }) => {
    for (const call of data?.choices?.[0]?.delta?.tool_calls ?? []) {
      if (call.extra_content) signatures.set(call.id, call.extra_content);
    }
  });
  pi.on("before_provider_request", ({ payload }) => {
    for (const { tool_calls } of payload.messages) {
      tool_calls?.forEach((call, index) => {
        call.extra_content = signatures.get(call.id) ?? (index === 0 ? missing : undefined);
      });
    }
    return payload;
  });
}
)";

// pi says that it is idle while a message for the model passes through `input` hooks. This one is
// the first of them, and tells the runner.
constexpr const char* input_hook_js = R"(export default function (pi) {
  pi.on("input", (event, ctx) => { ctx.ui.setStatus("troupe-message", "on its way"); });
}
)";

constexpr auto reserved_args =
    std::to_array<std::string_view>({"--agent-dir",   "--api-key", "--continue", "-c",
                                     "--export",      "--fork",    "--help",     "-h",
                                     "--list-models", "--mode",    "--model",    "--no-mcp",
                                     "--no-session",  "--print",   "-p",         "--provider",
                                     "--resume",      "-r",        "--session",  "--session-dir",
                                     "--session-id",  "--version", "-v"});

void add_mcp_servers(const std::filesystem::path& agent_dir, WorkerCommand& command,
                     AttemptFiles& attempt_files) {
  write_mcp_json(agent_dir / "mcp.json",
                 {{"exposure", "direct"}, {"timeout", mcp_call_timeout.count()}}, command,
                 attempt_files);
  command.argv.insert(command.argv.end(), {"--extension", "builtin:mcp"});
}

// pi goes to the folder that a session's first line names, and the earlier checkout is gone.
std::optional<std::string> earlier_session(const LaunchContext& context) {
  const auto& session = context.resumption.conversation;
  if (!session) {
    return std::nullopt;
  }
  const auto line_end = session->find('\n');
  auto head = parse_foreign(std::string_view(*session).substr(0, line_end));
  if (!head.is_object()) {
    return std::nullopt;
  }
  head["cwd"] = context.workspace;
  return to_text(head) + session->substr(line_end);
}

void keep_session(const LaunchContext& context, WorkerCommand& command,
                  AttemptFiles& attempt_files) {
  const auto file = context.folder.conversation();
  std::erase(command.argv, "--no-session");
  command.argv.insert(command.argv.end(), {"--session", file});
  if (auto session = earlier_session(context)) {
    attempt_files.files[file] = std::move(*session);
  }
}

void describe_provider(const Provider& provider, const ModelRef& model,
                       const std::filesystem::path& agent_dir, WorkerCommand& command,
                       AttemptFiles& attempt_files) {
  const auto id = model_id(provider, model.name);
  auto entry = provider_entry(provider, id);
  entry["baseUrl"] = job_side_url(provider.api);
  entry["apiKey"] = '$' + command.token_variable;
  attempt_files.files[agent_dir / "models.json"] =
      to_text(Json{{"providers", {{model.provider, entry}}}}, 2) + '\n';
  command.marked_files.push_back(agent_dir / "models.json");
  command.argv.insert(command.argv.end(), {"--provider", model.provider});
  if (needs_thought_signatures(provider, id)) {
    attempt_files.files[agent_dir / "signatures.js"] = signatures_js;
    command.argv.insert(command.argv.end(), {"--extension", agent_dir / "signatures.js"});
  }
}

Checked<Done> prepare(const LaunchContext& context, WorkerCommand& command,
                      AttemptFiles& attempt_files) {
  const auto extensions = find_extensions(context.job.spec, context.workspace);
  if (!extensions) {
    return failure_of(extensions);
  }
  const auto agent_dir = context.folder.home() / ".pi" / "agent";
  attempt_files.folders.insert(attempt_files.folders.end(), {agent_dir.parent_path(), agent_dir});
  command.env["PI_CODING_AGENT_DIR"] = agent_dir;

  auto& argv = command.argv;
  attempt_files.files[agent_dir / "settings.json"] = settings_json(model_for(context));
  const auto& spec = context.job.spec;
  if (const auto* provider = provider_of(spec, context.config); provider != nullptr && spec.model) {
    describe_provider(*provider, *spec.model, agent_dir, command, attempt_files);
  }
  argv.insert(argv.end(), {"--append-system-prompt", context.folder.instructions()});
  if (keeps_conversation(context)) {
    keep_session(context, command, attempt_files);
  }
  if (spec.command) {
    attempt_files.files[agent_dir / "herald.js"] = input_hook_js;
    argv.insert(argv.end(), {"--extension", agent_dir / "herald.js"});
  }
  if (!command.mcp.empty()) {
    add_mcp_servers(agent_dir, command, attempt_files);
  }
  for (const auto& extension : *extensions) {
    argv.insert(argv.end(), {"--extension", extension});
    command.reads.insert(extension);
  }
  return Done{};
}

}  // namespace

extern const Agent agent{.title = "pi",
                         .package = "@earendil-works/pi-coding-agent",
                         .oldest = {1, 0, 0},
                         .node = {22, 19},
                         .runs_commands = true,
                         .takes_messages_at_work = true,
                         .reserved_args = reserved_args,
                         .prepare = prepare};

}  // namespace troupe::pi
