#include "drivers/agents/agent.hpp"
#include "drivers/agents/model_access.hpp"
#include "drivers/json.hpp"

namespace troupe::claude_code {
namespace {

// These outrank the project's own settings.
Json settings(const Briefing& briefing) {
  const auto& job = briefing.job;
  // Even a trusted hook may start a script that the work under review has changed. Work in a
  // worktree would never arrive, and what wakes it later would outlast its answer.
  Json all{
      {"disableAllHooks", true},
      {"skipWebFetchPreflight", true},
      {"permissions",
       {{"deny", {"EnterWorktree", "ExitWorktree", "Monitor", "ScheduleWakeup", "Workflow"}}}}};
  if (!job.spec.open_network) {
    all["permissions"]["deny"].push_back("WebSearch");  // The provider runs it.
  }
  // The files are someone else's work, and only imports of Markdown come from a trusted version.
  if (job.spec.forge || !has_a_say(job.lineage.role)) {
    all["claudeMdExcludes"] = {"**/!(*.md)"};
  }
  return all;
}

Checked<Done> prepare(const Briefing& briefing, WorkerCommand& command, Material& material) {
  const auto own = briefing.folder.home() / ".claude";
  material.folders.push_back(own);
  material.files[own / "troupe.json"] = to_text(settings(briefing), 2) + '\n';

  auto& env = command.env;
  env["CLAUDE_CONFIG_DIR"] = own;
  env["ANTHROPIC_BASE_URL"] = job_side_url(ModelApi::anthropic_messages);
  command.token_variable = "ANTHROPIC_API_KEY";
  if (briefing.config.sandbox != Sandbox::none) {
    env["IS_SANDBOX"] = "1";  // Elsewhere it refuses to work unasked as root.
  }

  auto& argv = command.argv;
  argv.insert(argv.end(), {"--settings", own / "troupe.json", "--append-system-prompt-file",
                           briefing.folder.instructions()});
  if (!keeps_conversation(briefing)) {
    argv.emplace_back("--no-session-persistence");
    return Done{};
  }
  // The instructions name this attempt's files, so the earlier ones must not be used again.
  argv.insert(argv.end(), {"--system-prompt-snapshot", "off"});
  command.sessions = own;
  if (auto earlier = earlier_conversation(briefing)) {
    material.files[own / "earlier.jsonl"] = std::move(*earlier);
    argv.insert(argv.end(), {"--resume", own / "earlier.jsonl"});
  }
  return Done{};
}

}  // namespace

extern const Agent agent{.title = "Claude Code",
                         .package = "@anthropic-ai/claude-code",
                         .oldest = {2, 1, 358},
                         .api = ModelApi::anthropic_messages,
                         .prepare = prepare};

}  // namespace troupe::claude_code
