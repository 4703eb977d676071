#include "drivers/keeper/gateway_protocol.hpp"

#include "drivers/helper_json.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Surcharge, above, input_factor, output_factor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Price, input, output, cache_read, cache_write,
                                                surcharge)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Allowance, turns, tokens, usd)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ProviderHeader, name, prefix, value, is_secret,
                                                renewal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Upstream, api, url, headers, token, models,
                                                provider_tools, has_tiers, provider_wait,
                                                serves_agent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RemoteMcpServer, url, headers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(McpAccess, token, servers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(GatewayPlan, upstream, allowance, proxies, network,
                                                model_locked, mcp, next_message)

std::vector<std::string> secrets_in(const std::vector<ProviderHeader>& headers) {
  std::vector<std::string> secrets;
  for (const auto& header : headers) {
    if (header.is_secret) {
      secrets.push_back(header.value);
    }
  }
  return secrets;
}

std::string encode_gateway_plan(const GatewayPlan& plan) { return to_text(Json(plan)); }

std::optional<GatewayPlan> decode_gateway_plan(std::string_view text) {
  return from_text<GatewayPlan>(text);
}

std::string encode_meter(const Meter& meter) { return to_text(Json(meter)); }

std::optional<Meter> decode_meter(std::string_view line) { return from_text<Meter>(line); }

}  // namespace troupe
