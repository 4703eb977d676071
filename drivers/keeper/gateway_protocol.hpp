#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/posix/child.hpp"
#include "messages/metering.hpp"
#include "messages/time.hpp"

// Defines what passes between an attempt's gateway and its keeper and runner.
namespace troupe {

namespace gateway_fd {
constexpr int plan = 0;
constexpr int meter = 1;  // Each line is a Meter for the keeper. An empty one is a sign of life.
// Over this socket the runner sends the TCP socket that the job connects to. So the gateway serves
// the job's loopback from outside its sandbox. The gateway ends when this socket closes.
// Before that one, the runner sends an unbound socket for each of the network's `loopback_ports`,
// and gets one byte back for each: 0, or the errno with which the port could not be opened.
constexpr int runner = 3;
}  // namespace gateway_fd

// The runner sends these bytes over its socket.
namespace gateway_order {
constexpr std::string_view unlock_model = "u";  // The gateway echoes this byte.
// The gateway answers with a line for each remote MCP server: its name, a blank, and why it has not
// started. For one that has started, the line ends after the blank.
constexpr std::string_view try_mcp_servers = "m";
}  // namespace gateway_order

// A header of every request to the provider. The key is in one of these.
struct ProviderHeader {
  std::string name;    // The name is in lower case.
  std::string prefix;  // Such as "Bearer ".
  std::string value;
  bool is_secret = false;
  std::optional<Program> renewal;  // This program prints a new value when the old one has expired.
};

struct Upstream {
  ModelApi api = ModelApi::openai_chat;
  std::string url;
  std::vector<ProviderHeader> headers;
  std::string token;                                   // The job has this in place of the key.
  std::map<std::string, std::optional<Price>> models;  // No other model may be called.
  bool provider_tools = false;  // These are web search, remote MCP and the like.
  bool has_tiers = false;       // The provider is known to accept `service_tier`.
  Duration provider_wait{};
  // An agent gets only whole replies, and is ended when no call can pass. Any other worker gets
  // each event as it comes, and decides for itself what an error means.
  bool serves_agent = false;
};

// Returns the values of the headers that are secrets.
std::vector<std::string> secrets_in(const std::vector<ProviderHeader>& headers);

struct RemoteMcpServer {
  std::string url;
  std::vector<ProviderHeader> headers;
};

struct McpAccess {
  std::string token;  // The job has this in place of the servers' headers.
  std::map<std::string, RemoteMcpServer> servers;
};

struct GatewayPlan {
  std::optional<Upstream> upstream;
  Allowance allowance;
  bool proxies = false;
  Network network;  // This is empty unless the gateway proxies.
  // Model calls are refused until the runner unlocks them. So the command in a run's `when`, and an
  // MCP server that is being tried, can use the proxy but not the model.
  bool model_locked = false;
  McpAccess mcp;
  // Once this file exists, the next model call ends the attempt, so that a further one can give the
  // agent that message.
  std::optional<std::filesystem::path> next_message;
};

std::string encode_gateway_plan(const GatewayPlan& plan);
std::optional<GatewayPlan> decode_gateway_plan(std::string_view text);

std::string encode_meter(const Meter& meter);
std::optional<Meter> decode_meter(std::string_view line);

}  // namespace troupe
