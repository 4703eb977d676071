#include "drivers/agents/agent.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "drivers/agents/model_access.hpp"
#include "messages/text/wording.hpp"

namespace troupe {

#define AGENT(folder, name) \
  namespace folder {        \
  extern const Agent agent; \
  }
#include "builtin_agents.inc"
#undef AGENT

std::span<const KnownAgent> known_agents() {
#define AGENT(folder, name) KnownAgent{name, &folder::agent},
  static constexpr std::array agents{
#include "builtin_agents.inc"
  };
#undef AGENT
  return agents;
}

const KnownAgent* agent_of(const Manifest& driver) {
  for (const auto& known : known_agents()) {
    if (driver.protocol && driver.protocol->name == known.name) {
      return &known;
    }
  }
  return nullptr;
}

std::optional<std::string> api_mismatch(const Agent& agent, const RunSpec& spec,
                                        const Config& config) {
  const auto* provider = provider_of(spec, config);
  if (provider == nullptr || !agent.api || provider->api == *agent.api) {
    return std::nullopt;
  }
  return fmt::format("{} speaks only {}, and the provider \"{}\" has `api: {}`", agent.title,
                     name_of(*agent.api), spec.model.value().provider, name_of(provider->api));
}

std::optional<std::string> objection_to_args(const Agent& agent,
                                             const std::vector<std::string>& args) {
  for (const std::string_view arg : args) {
    // A value may be attached: to a long option with "=", and to a short one directly.
    const bool is_short = arg.starts_with('-') && !arg.starts_with("--");
    const auto word = arg.substr(0, is_short ? 2 : arg.find('='));
    if (arg == "-" || arg == "--" || std::ranges::count(agent.reserved_args, word) > 0) {
      return fmt::format(
          "`args` has {}, which would undo how Troupe starts {} and talks to it; remove it. The "
          "model, MCP servers and conversations have keys of their own",
          reading::quote(arg), agent.title);
    }
  }
  if (!args.empty() && !args.front().starts_with('-')) {
    return fmt::format(
        "`args` starts with {}, which {} would take for its task; put that in `task`",
        reading::quote(args.front()), agent.title);
  }
  return std::nullopt;
}

Model model_for(const LaunchContext& context) {
  const auto& spec = context.job.spec;
  const auto* provider = provider_of(spec, context.config);
  return provider == nullptr ? Model{}
                             : model_of(*provider, model_id(*provider, spec.model.value().name));
}

bool keeps_conversation(const LaunchContext& context) {
  return keeps_changes(context.job.lineage.role) && takes_messages(context.job.spec);
}

}  // namespace troupe
