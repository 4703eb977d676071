#include "app/api/client.hpp"

#include <fmt/format.h>

#include "app/api/responses.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"
#include "drivers/json_members.hpp"

namespace troupe {
namespace {

Result<std::unique_ptr<http::Client>> transport_to(const NodeAddress& address) {
  if (const auto* remote = std::get_if<http::Remote>(&address)) {
    return http::Client::of(*remote);
  }
  const auto& state = std::get<std::filesystem::path>(address);
  auto http = http::Client::connect(socket_in(state));
  if (!http && http.error().fault == Fault::unavailable) {
    return fail(Fault::unavailable,
                "no node is running on " + state.string() + "; start one with `troupe node`");
  }
  return http;
}

// A URL may lead to a proxy, or to something that is no node at all.
Result<View> read_remote_response(const http::Response& response, const std::string& url) {
  const bool is_error = response.status >= 300;
  const auto error = is_error ? View::parse(response.body, nullptr, false) : View();
  const auto code = lenient::text_of(lenient::member(lenient::member(error, "error"), "code"));
  if (is_error && from_name<Fault>(code)) {
    return read_response(response).map_error([&](Failure failure) {
      if (response.status == 401) {
        failure.message = url + " refused TROUPE_TOKEN, which is wrong, has expired or was revoked";
      }
      return failure;
    });
  }
  if (response.status >= 502 && response.status <= 504) {
    return fail(Fault::unavailable, fmt::format("the node behind {} does not answer (status {})",
                                                url, response.status));
  }
  auto answer = is_error ? fail(Fault::internal, "") : read_response(response);
  if (!answer) {
    return fail(Fault::internal,
                fmt::format("{} did not answer as a Troupe node does (status {}); TROUPE_URL must "
                            "be the `web.url` of the node's config",
                            url, response.status));
  }
  return answer;
}

}  // namespace

Result<ApiClient> ApiClient::connect(const NodeAddress& address) {
  auto http = transport_to(address);
  if (!http) {
    return failure_of(http);
  }
  ApiClient client(address, std::move(*http));
  const auto status = client.get("/v1/node");
  if (!status) {
    return failure_of(status);
  }
  client.info_ = read_node_info(*status);
  return client;
}

Result<View> ApiClient::get(const std::string& path) { return send({"GET", path, ""}); }

Result<View> ApiClient::post(const std::string& path, const std::string& body) {
  return send({"POST", path, body});
}

Result<View> ApiClient::send(const http::Request& request) {
  return http_->send(request).and_then([&](const http::Response& response) {
    const auto* remote = std::get_if<http::Remote>(&address_);
    return remote != nullptr ? read_remote_response(response, remote->url)
                             : read_response(response);
  });
}

std::string on_node(std::string target, std::string_view node) {
  if (!node.empty()) {
    target += target.find('?') == std::string::npos ? "?node=" : "&node=";
    target += http::url_encoded(node);
  }
  return target;
}

}  // namespace troupe
