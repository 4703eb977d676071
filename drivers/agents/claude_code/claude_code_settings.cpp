#include "drivers/agents/claude_code/claude_code_settings.hpp"

#include <algorithm>
#include <array>

#include "config/variables.hpp"
#include "drivers/json.hpp"

namespace troupe::claude_code {
namespace {

constexpr auto steering_prefixes = std::to_array<std::string_view>(
    {"ANTHROPIC_", "API_FORCE_IDLE_TIMEOUT", "API_TIMEOUT_MS", "CLAUDE_", "DISABLE_AUTO_COMPACT",
     "DISABLE_COMPACT", "DISABLE_INTERLEAVED_THINKING", "DISABLE_PROMPT_CACHING",
     "ENABLE_PROMPT_CACHING", "ENABLE_TOOL_SEARCH", "FALLBACK_FOR_ALL_PRIMARY_MODELS",
     "FORCE_PROMPT_CACHING", "IS_SANDBOX", "MAX_THINKING_TOKENS"});

// Says whether a variable steers Claude Code itself. The project may set those of the shell tool.
bool steers(std::string_view name) {
  return !name.starts_with("CLAUDE_BASH_") &&
         std::ranges::any_of(steering_prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace

Variables model_variables(const Model& model) {
  Variables variables;
  if (model.context_window) {
    // Claude Code takes the first for a model that it does not know, and the second for the others.
    variables["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = std::to_string(*model.context_window);
    variables["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = std::to_string(*model.context_window);
  }
  if (model.max_output_tokens) {
    variables["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = std::to_string(*model.max_output_tokens);
  }
  if (!model.reasoning.value_or(true)) {
    variables["MAX_THINKING_TOKENS"] = "0";
    variables["CLAUDE_CODE_EFFORT_LEVEL"] = "auto";  // With this value a request names no effort.
  }
  return variables;
}

std::set<std::string> steering_variables(std::string_view settings_text) {
  std::set<std::string> names;
  auto settings = parse_foreign(settings_text);
  if (settings.is_object() && settings["env"].is_object()) {
    for (const auto& variable : settings["env"].items()) {
      if (is_variable_name(variable.key()) && steers(variable.key())) {
        names.insert(variable.key());
      }
    }
  }
  return names;
}

std::string path_in(std::string_view settings_text) {
  const auto settings = parse_foreign(settings_text);
  const auto path = "/env/PATH"_json_pointer;
  return settings.contains(path) && settings[path].is_string() ? settings[path].get<std::string>()
                                                               : "";
}

}  // namespace troupe::claude_code
