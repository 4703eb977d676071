#include "drivers/keeper/mcp_protocol.hpp"

#include "drivers/json.hpp"

namespace troupe {
namespace {

constexpr int initialize_id = 1;

// A server that speaks only a revision without `initialize` answers with this code. It has started,
// and the agent agrees on a revision with it.
constexpr int unsupported_revision = -32022;

}  // namespace

std::string mcp_initialize_request() {
  return to_text(Json{{"jsonrpc", "2.0"},
                      {"id", initialize_id},
                      {"method", "initialize"},
                      {"params",
                       {{"protocolVersion", "2025-11-25"},
                        {"capabilities", Json::object()},
                        {"clientInfo", {{"name", "troupe"}, {"version", "1"}}}}}});
}

std::optional<McpAnswer> read_mcp_answer(std::string_view message) {
  auto answer = parse_foreign(message);
  if (!answer.is_object() || answer["id"] != initialize_id) {
    return std::nullopt;
  }
  if (auto& error = answer["error"]; error.is_object()) {
    return error["code"] == unsupported_revision ? McpAnswer{}
                                                 : McpAnswer{as_words(error["message"])};
  }
  return answer["result"].is_object() ? std::optional(McpAnswer{}) : std::nullopt;
}

}  // namespace troupe
