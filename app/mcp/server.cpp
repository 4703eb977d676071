// The Model Context Protocol over standard input and output. Since 2026-07-28 each request names
// its revision, and before that a client opens with `initialize`. Neither needs any state here.

#include "app/mcp/server.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "app/cli/json_lines.hpp"
#include "app/mcp/tools.hpp"
#include "drivers/json_members.hpp"
#include "messages/text/wording.hpp"

namespace troupe::cli {
namespace {

constexpr std::size_t max_message_kib = 1024;
constexpr std::size_t max_batch = 32;

constexpr auto revisions = std::to_array<std::string_view>(
    {"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"});
constexpr auto handshake_revisions = std::span(revisions).subspan<1>();

constexpr const char* revision_key = "io.modelcontextprotocol/protocolVersion";
constexpr const char* capabilities_key = "io.modelcontextprotocol/clientCapabilities";

enum class Code : std::int16_t {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  unsupported_revision = -32022,
};

// `result` and `error` make the part of a response that follows its id.
View result(View value) { return {{"result", std::move(value)}}; }

View error(Code code, const std::string& message) {
  return {{"error", {{"code", static_cast<int>(code)}, {"message", message}}}};
}

using lenient::member;

View server_info() { return {{"name", "troupe"}, {"version", TROUPE_VERSION}}; }

View capabilities() { return {{"tools", View::object()}}; }

View initialize(const Json& params) {
  const auto& wanted = member(params, "protocolVersion");
  if (!wanted.is_string()) {
    return error(Code::invalid_params, "initialize needs a protocolVersion");
  }
  const auto known = std::ranges::find(handshake_revisions, as_words(wanted));
  return result({{"protocolVersion",
                  known == handshake_revisions.end() ? handshake_revisions.front() : *known},
                 {"capabilities", capabilities()},
                 {"serverInfo", server_info()}});
}

View use_tool(const Invocation& call, const Json& params) {
  const auto& name = member(params, "name");
  const auto& arguments = member(params, "arguments");
  if (!name.is_string() || !(arguments.is_object() || arguments.is_null())) {
    return error(Code::invalid_params, "tools/call needs a name, and its arguments as an object");
  }
  const auto called = call_tool(call, name, arguments.is_null() ? Json::object() : arguments);
  return called ? result(*called)
                : error(Code::invalid_params, "there is no tool " + reading::quote(as_words(name)));
}

View perform(const Invocation& call, const std::string& method, const Json& params) {
  if (method == "server/discover") {
    return result({{"supportedVersions", revisions}, {"capabilities", capabilities()}});
  }
  if (method == "initialize") {
    return initialize(params);
  }
  if (method == "ping") {
    return result(View::object());
  }
  if (method == "tools/list") {
    return result({{"tools", describe_tools()}});
  }
  if (method == "tools/call") {
    return use_tool(call, params);
  }
  return error(Code::method_not_found, "there is no method " + reading::quote(method));
}

// Adds what the newest revision requires in every result, and in those that may be cached.
void complete(View& value, const std::string& method) {
  value["resultType"] = "complete";
  value["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
  if (method == "server/discover" || method == "tools/list") {
    value.update({{"ttlMs", 3'600'000}, {"cacheScope", "public"}});
  }
}

View serve(const Invocation& call, const std::string& method, const Json& params) {
  const auto& meta = member(params, "_meta");
  const auto revision = as_words(member(meta, revision_key));
  if (meta.contains(revision_key) && std::ranges::count(revisions, revision) == 0) {
    auto refusal = error(Code::unsupported_revision, "this protocol version is not supported");
    refusal["error"]["data"] = {{"supported", revisions}, {"requested", revision}};
    return refusal;
  }
  const bool is_newest = revision == revisions.front();
  if (is_newest && !member(meta, capabilities_key).is_object()) {
    return error(Code::invalid_params, std::string("_meta needs ") + capabilities_key);
  }
  auto outcome = perform(call, method, params);
  if (outcome.contains("result") && (is_newest || method == "server/discover")) {
    complete(outcome["result"], method);
  }
  return outcome;
}

bool is_id(const Json& id) { return id.is_string() || id.is_number(); }

// Unlike plain JSON-RPC, the protocol leaves out an id that could not be read.
View response(const Json& id, const View& outcome) {
  View message{{"jsonrpc", "2.0"}};
  if (is_id(id)) {
    message["id"] = id;
  }
  message.update(outcome);
  return message;
}

// Returns null for a notification or a response, which get no answer and start nothing.
View answer(const Invocation& call, const Json& message) {
  const auto& id = member(message, "id");
  const auto& method = member(message, "method");
  if (method.is_string() ? !message.contains("id")
                         : message.contains("result") || message.contains("error")) {
    return {};
  }
  if (member(message, "jsonrpc") != "2.0" || !method.is_string() || !is_id(id)) {
    return response(id,
                    error(Code::invalid_request, "a request has jsonrpc 2.0, an id and a method"));
  }
  return response(id, serve(call, method, member(message, "params")));
}

// Only the revision 2025-03-26 has batches.
View answer_batch(const Invocation& call, const Json& batch) {
  if (batch.empty() || batch.size() > max_batch) {
    return response({}, error(Code::invalid_request, "a batch has 1 to 32 messages"));
  }
  View replies;
  for (const auto& message : batch) {
    if (auto reply = answer(call, message); !reply.is_null()) {
      replies.push_back(std::move(reply));
    }
  }
  return replies;
}

}  // namespace

Outcome serve_mcp(const Invocation& call) {
  if (const auto state = call.state(); !state) {
    return failure_of(state);
  }
  read_json_lines(max_message_kib, [&](const Result<Json>& line) {
    if (!line) {
      print_json_line(response({}, error(Code::parse_error, line.error().message)));
    } else if (const auto reply =
                   line->is_array() ? answer_batch(call, *line) : answer(call, *line);
               !reply.is_null()) {
      print_json_line(reply);
    }
  });
  return Exit::success;
}

}  // namespace troupe::cli
