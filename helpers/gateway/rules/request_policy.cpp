#include "helpers/gateway/rules/request_policy.hpp"

#include <array>
#include <utility>

#include "helpers/gateway/rules/json_members.hpp"
#include "helpers/gateway/rules/json_outline.hpp"
#include "helpers/gateway/rules/provider_features.hpp"
#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

// These keys let Anthropic and OpenRouter answer with another model. pi sends the first unasked, so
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
  if (const std::string model(text_of(member(request, "model")));
      !upstream.models.contains(model)) {
    return Rejection{403,
                     "this run may call only " + list_models(upstream) + ", not \"" + model + '"'};
  }
  if (const auto feature = find_unmetered_feature(request)) {
    return Rejection{403, *feature + " cannot be metered"};
  }
  if (const auto tool = upstream.provider_tools ? std::nullopt : find_provider_tool(request)) {
    return Rejection{403, *tool + " is handled by the provider, which needs `network: open`"};
  }
  return std::nullopt;
}

struct Amendments {
  bool asks_for_usage = false;
  bool asks_for_default_tier = false;
};

// This parses the whole body, so it is called only for the requests that need it.
Checked<std::string> amended(const std::string& body, Amendments amendments) {
  auto request = nlohmann::ordered_json::parse(body, nullptr, false);
  if (request.is_discarded()) {
    return reject(400, "the request holds a string that is not Unicode");
  }
  for (const auto* key : fallback_keys) {
    request.erase(key);
  }
  if (amendments.asks_for_usage) {
    auto& options = request["stream_options"];
    if (!options.is_object()) {
      options = nullptr;
    }
    options["include_usage"] = true;
  }
  if (amendments.asks_for_default_tier) {
    request["service_tier"] = "default";
  }
  return to_text(request);
}

Checked<std::string> body_for_provider(ModelApi api, Tiers tiers, const Json& request,
                                       std::string body) {
  const bool leaves_tier_open = is_one_of(text_of(member(request, "service_tier")), {"", "auto"});
  const Amendments amendments{
      .asks_for_usage = api == ModelApi::openai_chat && is_on(member(request, "stream")) &&
                        member(member(request, "stream_options"), "include_usage") != true,
      .asks_for_default_tier =
          api != ModelApi::anthropic_messages && tiers == Tiers::known && leaves_tier_open};
  const auto is_present = [&](const char* key) { return request.contains(key); };
  if (amendments.asks_for_usage || std::ranges::any_of(fallback_keys, is_present) ||
      (amendments.asks_for_default_tier && is_present("service_tier"))) {
    return amended(body, amendments);
  }
  if (amendments.asks_for_default_tier) {
    body.insert(body.rfind('}'), R"(,"service_tier":"default")");
  }
  return body;
}

CallSize size_of(const Json& request, std::size_t bytes) {
  const auto count = [&](const char* key) -> std::int64_t {
    const auto& value = member(request, key);
    return value.is_number_unsigned() ? std::min(value.get<std::uint64_t>(), 1'000'000UL) : 0;
  };
  CallSize size{.request_bytes = bytes};
  const auto limit =
      std::max({count("max_tokens"), count("max_completion_tokens"), count("max_output_tokens")});
  size.max_output_tokens =
      (limit > 0 ? limit : size.max_output_tokens) * std::max<std::int64_t>(1, count("n"));
  return size;
}

}  // namespace

Checked<ModelRequest> check_request(const Upstream& upstream, std::string body, Tiers tiers) {
  const auto outline = read_outline(body);
  if (!outline) {
    return tl::unexpected(outline.error());
  }
  const Json& request = *outline;
  if (const auto objection = find_objection(upstream, request)) {
    return tl::unexpected(*objection);
  }
  const auto& price = upstream.models.at(std::string(text_of(member(request, "model"))));
  const auto size = size_of(request, body.size());
  return body_for_provider(upstream.api, tiers, request, std::move(body))
      .map([&](std::string sent) { return ModelRequest{std::move(sent), price, size}; });
}

}  // namespace troupe::gateway
