#include "helpers/gateway/rules/provider_features.hpp"

#include "helpers/gateway/rules/json_members.hpp"
#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

using Finding = std::optional<std::string>;
using Rule = Finding (*)(std::string_view name, const Json& value);

// Anthropic's tool types end in a date, as in bash_20250124.
std::string_view kind_of(const Json& tool) {
  const auto type = text_of(member(tool, "type"));
  return type.substr(0, type.rfind("_20"));
}

// A kind that is not known to run in the job is taken to run at the provider.
bool runs_in_job(const Json& tool) {
  for (const auto& item : tool.items()) {
    if (item.key() != "type" && lowercase(item.key()) == "type") {
      return false;  // Some servers would read this key as the type.
    }
  }
  const auto kind = kind_of(tool);
  if (kind.empty()) {
    return tool.contains("name") || tool.contains("function");
  }
  if (kind == "shell") {
    return member(member(tool, "environment"), "type") == "local";
  }
  // A tool search looks only through the request's own tools.
  return kind.starts_with("tool_search") ||
         is_one_of(kind, {"function", "custom", "namespace", "local_shell", "apply_patch", "bash",
                          "text_editor", "memory", "computer", "computer_use_preview",
                          "computer_toolset", "browser_toolset"});
}

// Tools are also declared in the middle of a conversation, in lists or one by one.
Finding find_tool(std::string_view name, const Json& value, bool (*wanted)(const Json&)) {
  if (is_one_of(name, {"tools", "definition"}) && value.is_object() && wanted(value)) {
    return "the tool " + std::string(text_of(member(value, "type")));
  }
  return std::nullopt;
}

bool is_fetched(std::string_view name, const Json& value) {
  if (!name.ends_with("_url") && !is_one_of(name, {"source", "file_data"})) {
    return false;
  }
  const auto& url = value.is_object() || name == "source" ? member(value, "url") : value;
  return !url.is_null() && !text_of(url).starts_with("data:");
}

// Schemas and a tool's arguments are the job's own data, and may hold any names.
bool is_free_form(std::string_view name, const Json& value) {
  return name == "input_examples" ||
         (value.is_object() &&
          is_one_of(name, {"parameters", "input_schema", "output_schema", "schema", "input",
                           "arguments", "metadata", "client_metadata"}));
}

// Tries the rule on every value. An array's items are checked under the array's name.
Finding search(std::string_view name, const Json& value, Rule rule) {
  if (auto found = value.is_array() ? std::nullopt : rule(name, value)) {
    return found;
  }
  if (!value.is_structured()) {
    return std::nullopt;
  }
  for (auto part = value.begin(); part != value.end(); ++part) {
    const bool named = value.is_object();
    if (named && is_free_form(part.key(), *part)) {
      continue;
    }
    if (auto found = search(named ? lowercase(part.key()) : name, *part, rule)) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_provider_tool(const Json& request) {
  // A stored prompt brings its own tools. The last three keys belong to OpenAI-compatible
  // providers.
  for (const auto* name : {"web_search_options", "mcp_servers", "container", "prompt", "plugins",
                           "search_parameters", "enable_search"}) {
    if (const auto& value = member(request, name); is_on(value) && value != Json::array()) {
      return name;
    }
  }
  return search("", request, [](std::string_view name, const Json& value) -> Finding {
    if (is_fetched(name, value)) {
      return "a URL in " + std::string(name);
    }
    return find_tool(name, value, [](const Json& tool) { return !runs_in_job(tool); });
  });
}

std::optional<std::string> find_unmetered_feature(const Json& request) {
  if (is_on(member(request, "background"))) {
    return "a background response";
  }
  for (const auto* name : {"service_tier", "speed"}) {
    const auto tier = text_of(member(request, name));
    if (is_one_of(tier, {"priority", "fast", "ultrafast"})) {
      return std::string(name) + " " + std::string(tier);
    }
  }
  // An advisor is a second model.
  return search("", request, [](std::string_view name, const Json& value) {
    return find_tool(name, value, [](const Json& tool) { return kind_of(tool) == "advisor"; });
  });
}

}  // namespace troupe::gateway
