#include "app/api/client.hpp"

#include <cctype>

#include <fmt/core.h>

#include "app/api/responses.hpp"
#include "drivers/json.hpp"
#include "messages/text/strings.hpp"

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
    target += reading::is_word(node, "._-") ? std::string(node) : path_segment(node);
  }
  return target;
}

std::string path_segment(std::string_view text) {
  std::string segment;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    segment += std::isalnum(byte) != 0 || c == '-' || c == '_' ? std::string(1, c)
                                                               : fmt::format("%{:02X}", byte);
  }
  return segment;
}

}  // namespace troupe
