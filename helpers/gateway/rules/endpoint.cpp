#include "helpers/gateway/rules/endpoint.hpp"

#include "drivers/json.hpp"
#include "helpers/gateway/rules/text.hpp"

namespace troupe::gateway {
namespace {

constexpr std::string_view version = "/v1";
constexpr std::string_view beta_query = "beta=true";

std::string endpoint_of(ModelApi api) {
  switch (api) {
    case ModelApi::openai_chat: return "/chat/completions";
    case ModelApi::openai_responses: return "/responses";
    case ModelApi::anthropic_messages: return "/messages";
  }
  return {};
}

// Puts the job's path between the path and the query of the provider's URL.
std::string url_for(const Upstream& upstream, std::string_view path, bool beta) {
  const auto query_start = std::min(upstream.url.find('?'), upstream.url.size());
  auto url = upstream.url.substr(0, query_start);
  url.erase(url.find_last_not_of('/') + 1);
  if (upstream.api == ModelApi::anthropic_messages && !url.ends_with(version)) {
    url += version;
  }
  url.append(path.substr(version.size())).append(upstream.url, query_start);
  return beta ? url.append(query_start < upstream.url.size() ? "&" : "?").append(beta_query) : url;
}

// Anthropic asks gateways to pass all of its headers on, but the job may not choose who pays. The
// last name tells OpenAI that Codex has put its tools and instructions among the input.
bool is_passed_on(std::string_view name) {
  return (name.starts_with("anthropic-") && name != "anthropic-workspace-id") ||
         is_one_of(name, {"accept", "openai-beta", "user-agent",
                          "x-openai-internal-codex-responses-lite"});
}

Headers headers_for_provider(const Upstream& upstream, Headers headers) {
  std::erase_if(headers, [&](const Header& header) {
    // Each side may need its own betas, and the header may be repeated.
    const bool is_replaced =
        header.name != "anthropic-beta" &&
        std::ranges::count(upstream.headers, header.name, &ProviderHeader::name) > 0;
    return is_replaced || !is_passed_on(header.name);
  });
  // The job does not get to name another charset than the one its body was checked in.
  headers.push_back({"content-type", "application/json"});
  return headers;
}

std::string error_type(int status) {
  switch (status) {
    case 401: return "authentication_error";
    case 403: return "permission_error";
    case 404: return "not_found_error";
    case 413: return "request_too_large";
    default: return status >= 500 ? "api_error" : "invalid_request_error";
  }
}

}  // namespace

bool shows_token(const Headers& headers, const std::string& token) {
  constexpr std::string_view scheme = "bearer ";
  const auto authorization = value_of(headers, "authorization");
  const bool as_bearer = lowercase(authorization.substr(0, scheme.size())) == scheme &&
                         authorization.substr(scheme.size()) == token;
  return !token.empty() && (as_bearer || value_of(headers, "x-api-key") == token);
}

Route with_credentials(Route route, const std::vector<ProviderHeader>& credentials) {
  for (const auto& header : credentials) {
    route.headers.push_back({header.name, header.prefix + header.value});
  }
  return route;
}

Checked<Route> route_request(const Upstream& upstream, const RequestHead& request) {
  if (!shows_token(request.headers, upstream.token)) {
    return reject(401, "send the key that this job was given, as a Bearer token or in x-api-key");
  }
  const auto endpoint = std::string(version) + endpoint_of(upstream.api);
  const bool anthropic = upstream.api == ModelApi::anthropic_messages;
  std::string_view path = request.target;
  const bool beta = anthropic && path.ends_with('?' + std::string(beta_query));
  path.remove_suffix(beta ? beta_query.size() + 1 : 0);
  const bool counts_tokens = anthropic && path == endpoint + "/count_tokens";
  if (request.method != "POST" || (path != endpoint && !counts_tokens)) {
    return reject(404, "only POST " + endpoint + " is forwarded");
  }
  if (!is_one_of(value_of(request.headers, "content-encoding"), {"", "identity"})) {
    return reject(415, "send the request without compression");
  }
  return Route{.url = url_for(upstream, path, beta),
               .headers = headers_for_provider(upstream, request.headers),
               .metered = !counts_tokens};
}

Headers headers_for_job(Headers headers) {
  std::erase_if(headers, [](const Header& header) {
    return is_hop_by_hop(header.name) ||
           is_one_of(header.name, {"alt-svc", "content-encoding", "content-length", "set-cookie",
                                   "transfer-encoding"});
  });
  return headers;
}

std::string error_body(ModelApi api, const Rejection& rejection) {
  Json error{{"type", error_type(rejection.status)},
             {"message", "Troupe's gateway: " + rejection.message}};
  if (api == ModelApi::anthropic_messages) {
    return to_text(Json{{"type", "error"}, {"error", error}});
  }
  error["param"] = error["code"] = nullptr;
  return to_text(Json{{"error", error}});
}

}  // namespace troupe::gateway
