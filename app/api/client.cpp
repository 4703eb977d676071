#include "app/api/client.hpp"

#include "app/api/responses.hpp"
#include "drivers/http/url_encoding.hpp"
#include "drivers/json.hpp"

namespace troupe {

Result<ApiClient> ApiClient::connect(const std::filesystem::path& state) {
  auto http = http::Client::connect(socket_in(state));
  if (!http && http.error().fault == Fault::unavailable) {
    return fail(Fault::unavailable,
                "no node is running on " + state.string() + "; start one with `troupe node`");
  }
  if (!http) {
    return failure_of(http);
  }
  ApiClient client(std::move(*http));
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
  return http_->send(request).and_then(read_response);
}

std::string on_node(std::string target, std::string_view node) {
  if (!node.empty()) {
    target += target.find('?') == std::string::npos ? "?node=" : "&node=";
    target += http::url_encoded(node);
  }
  return target;
}

}  // namespace troupe
