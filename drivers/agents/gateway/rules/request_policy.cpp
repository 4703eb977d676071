#include "drivers/agents/gateway/rules/request_policy.hpp"

#include <array>
#include <utility>

#include "drivers/agents/gateway/rules/json_members.hpp"
#include "drivers/agents/gateway/rules/json_outline.hpp"
#include "drivers/agents/gateway/rules/provider_features.hpp"
#include "drivers/agents/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

// These let Anthropic and OpenRouter answer with another model. pi sends the first unasked, so
// they are dropped rather than refused.
constexpr std::array fallback_keys{"fallbacks", "models"};

// Servers written in Go match keys in any case, and even fold some other letters into ASCII.
bool may_pass_for_another_key(const std::string& key) {
  const auto lower = lowercase(key);
  return std::ranges::any_of(key, [](unsigned char byte) { return byte >= 0x80; }) ||
         (lower != key && (lower.find('_') != std::string::npos ||
                           is_one_of(lower, {"model", "models", "fallbacks", "stream", "background",
                                             "speed", "container", "prompt", "plugins"})));
}

std::string list_models(const Upstream& upstream) {
  std::string list;
  for (const auto& [name, price] : upstream.models) {
    list.append(list.empty() ? "" : ", ").append(name);
  }
  return list;
}

std::optional<Rejection> find_objection(const Upstream& upstream, const Json& request) {
  for (const auto& item : request.items()) {
    if (may_pass_for_another_key(item.key())) {
      return Rejection{400, "write the key " + item.key() + " in lower-case ASCII"};
    }
  }
  if (!upstream.models.contains(std::string(text_of(member(request, "model"))))) {
    return Rejection{403, "this run may call only these models: " + list_models(upstream)};
  }
  if (const auto feature = find_unmetered_feature(request)) {
    return Rejection{403, *feature + " cannot be metered"};
  }
  if (const auto tool = upstream.provider_tools ? std::nullopt : find_provider_tool(request)) {
    return Rejection{403, *tool + " is handled by the provider, which needs `network: open`"};
  }
  return std::nullopt;
}

// Parses the whole body, so it is kept for the requests that need it.
Checked<std::string> amended(const std::string& body, bool ask_for_usage) {
  auto request = nlohmann::ordered_json::parse(body, nullptr, false);
  if (request.is_discarded()) {
    return reject(400, "the request holds a string that is not Unicode");
  }
  for (const auto* key : fallback_keys) {
    request.erase(key);
  }
  if (ask_for_usage) {
    auto& options = request["stream_options"];
    if (!options.is_object()) {
      options = nullptr;
    }
    options["include_usage"] = true;
  }
  return to_text(request);
}

}  // namespace

Checked<ModelRequest> check_request(const Upstream& upstream, std::string body) {
  const auto outline = read_outline(body);
  if (!outline) {
    return tl::unexpected(outline.error());
  }
  const Json& request = *outline;
  if (const auto objection = find_objection(upstream, request)) {
    return tl::unexpected(*objection);
  }
  const bool ask_for_usage = upstream.api == ModelApi::openai_chat &&
                             is_on(member(request, "stream")) &&
                             member(member(request, "stream_options"), "include_usage") != true;
  const auto is_present = [&](const char* key) { return request.contains(key); };
  if (ask_for_usage || std::ranges::any_of(fallback_keys, is_present)) {
    auto changed = amended(body, ask_for_usage);
    if (!changed) {
      return tl::unexpected(changed.error());
    }
    body = std::move(*changed);
  }
  return ModelRequest{std::move(body),
                      upstream.models.at(std::string(text_of(member(request, "model"))))};
}

}  // namespace troupe::gateway
