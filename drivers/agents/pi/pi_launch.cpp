#include "config/extensions.hpp"
#include "drivers/agents/agent.hpp"
#include "drivers/agents/model_access.hpp"
#include "drivers/json.hpp"

namespace troupe::pi {
namespace {

const char* pi_api(ModelApi api) {
  switch (api) {
    case ModelApi::openai_responses: return "openai-responses";
    case ModelApi::anthropic_messages: return "anthropic-messages";
    case ModelApi::openai_chat: break;
  }
  return "openai-completions";
}

std::string models_json(const ModelRef& model, const Provider& provider,
                        const std::string& token_variable) {
  Json entry{{"baseUrl", job_side_url(provider.api)}, {"apiKey", '$' + token_variable}};
  // pi knows the built-in providers' models, but none of them by the chat API.
  if (!provider.builtin || provider.api == ModelApi::openai_chat) {
    entry["api"] = pi_api(provider.api);
    entry["models"][0]["id"] = model.name;
  }
  return to_text(Json{{"providers", {{model.provider, entry}}}}, 2) + '\n';
}

// The gateway may hold a call for long while it waits out a 429, and `silence` is the limit on
// that. Warming the cache would be a model call that nobody asked for.
constexpr const char* settings_json = R"({"httpIdleTimeoutMs": 0, "cacheWarming": "off"})";

// pi says that it is idle while a message for the model passes through `input` hooks. This one is
// the first of them, and tells the runner.
constexpr const char* herald_js = R"(export default function (pi) {
  pi.on("input", (event, ctx) => { ctx.ui.setStatus("troupe-message", "on its way"); });
}
)";

// pi goes to the folder that a session's first line names, and the earlier checkout is gone.
std::optional<std::string> earlier_session(const Briefing& briefing) {
  const auto session = earlier_conversation(briefing);
  if (!session) {
    return std::nullopt;
  }
  const auto line_end = session->find('\n');
  auto head = parse_foreign(std::string_view(*session).substr(0, line_end));
  if (!head.is_object()) {
    return std::nullopt;
  }
  head["cwd"] = briefing.workspace;
  return to_text(head) + session->substr(line_end);
}

void keep_session(const Briefing& briefing, WorkerCommand& command, Material& material) {
  const auto file = briefing.folder.conversation();
  std::erase(command.argv, "--no-session");
  command.argv.insert(command.argv.end(), {"--session", file});
  if (auto session = earlier_session(briefing)) {
    material.files[file] = std::move(*session);
  }
}

Checked<Done> prepare(const Briefing& briefing, WorkerCommand& command, Material& material) {
  const auto extensions = find_extensions(briefing.job.spec, briefing.workspace);
  if (!extensions) {
    return failure_of(extensions);
  }
  const auto agent_dir = briefing.folder.home() / ".pi" / "agent";
  material.folders.insert(material.folders.end(), {agent_dir.parent_path(), agent_dir});
  command.env["PI_CODING_AGENT_DIR"] = agent_dir;

  auto& argv = command.argv;
  material.files[agent_dir / "settings.json"] = settings_json;
  const auto& spec = briefing.job.spec;
  if (const auto* provider = provider_of(spec, briefing.config);
      provider != nullptr && spec.model) {
    material.files[agent_dir / "models.json"] =
        models_json(*spec.model, *provider, command.token_variable);
    command.marked_files.push_back(agent_dir / "models.json");
    argv.insert(argv.end(), {"--provider", spec.model->provider});
  }
  argv.insert(argv.end(), {"--append-system-prompt", briefing.folder.instructions()});
  if (keeps_conversation(briefing)) {
    keep_session(briefing, command, material);
  }
  if (spec.command) {
    material.files[agent_dir / "herald.js"] = herald_js;
    argv.insert(argv.end(), {"--extension", agent_dir / "herald.js"});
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
                         .prepare = prepare};

}  // namespace troupe::pi
