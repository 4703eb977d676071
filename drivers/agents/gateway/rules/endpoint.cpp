#include "drivers/agents/gateway/rules/endpoint.hpp"

#include "drivers/agents/gateway/rules/text.hpp"
#include "drivers/json.hpp"

namespace troupe::gateway {
namespace {

constexpr std::string_view version = "/v1";

std::string endpoint_of(ModelApi api) {
  switch (api) {
    case ModelApi::openai_chat: return "/chat/completions";
    case ModelApi::openai_responses: return "/responses";
    case ModelApi::anthropic_messages: return "/messages";
  }
  return {};
}

// What the endpoint's path is added to.
std::string root_of(const Upstream& upstream) {
  auto root = upstream.url.substr(0, upstream.url.find_last_not_of('/') + 1);
  if (upstream.api == ModelApi::anthropic_messages && !root.ends_with(version)) {
    root += version;
  }
  return root;
}

bool shows_token(const Headers& headers, const std::string& token) {
  constexpr std::string_view scheme = "bearer ";
  const auto authorization = value_of(headers, "authorization");
  const bool as_bearer = lowercase(authorization.substr(0, scheme.size())) == scheme &&
                         authorization.substr(scheme.size()) == token;
  return !token.empty() && (as_bearer || value_of(headers, "x-api-key") == token);
}

Headers headers_for_provider(const Upstream& upstream, Headers headers) {
  // The last tells OpenAI that Codex has put its tools and instructions among the input.
  std::erase_if(headers, [](const Header& header) {
    return !is_one_of(header.name, {"accept", "anthropic-beta", "anthropic-version", "openai-beta",
                                    "user-agent", "x-openai-internal-codex-responses-lite"});
  });
  // The job does not get to name another charset than the one its body was checked in.
  headers.push_back({"content-type", "application/json"});
  if (upstream.key) {
    headers.push_back(upstream.api == ModelApi::anthropic_messages
                          ? Header{"x-api-key", *upstream.key}
                          : Header{"authorization", "Bearer " + *upstream.key});
  }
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

Checked<Route> route_request(const Upstream& upstream, const RequestHead& request) {
  if (!shows_token(request.headers, upstream.token)) {
    return reject(401, "send the key that this job was given, as a Bearer token or in x-api-key");
  }
  const auto endpoint = std::string(version) + endpoint_of(upstream.api);
  const bool anthropic = upstream.api == ModelApi::anthropic_messages;
  std::string_view path = request.target;
  if (constexpr std::string_view beta = "?beta=true"; anthropic && path.ends_with(beta)) {
    path.remove_suffix(beta.size());
  }
  const bool counts_tokens = anthropic && path == endpoint + "/count_tokens";
  if (request.method != "POST" || (path != endpoint && !counts_tokens)) {
    return reject(404, "only POST " + endpoint + " is forwarded");
  }
  if (!is_one_of(value_of(request.headers, "content-encoding"), {"", "identity"})) {
    return reject(415, "send the request without compression");
  }
  return Route{.url = root_of(upstream) + request.target.substr(version.size()),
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
