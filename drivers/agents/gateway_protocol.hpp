#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/metering.hpp"

// What passes between an attempt's gateway and its keeper and runner.
namespace troupe {

namespace gateway_fd {
constexpr int plan = 0;
constexpr int meter = 1;  // A Meter a line, for the keeper. An empty line is only a sign of life.
// A socket to the runner, which sends over it the TCP socket that the job connects to. So the
// gateway serves the job's loopback from outside its sandbox. It ends when this closes.
constexpr int runner = 3;
}  // namespace gateway_fd

struct Upstream {
  ModelApi api = ModelApi::openai_chat;
  std::string url;
  std::optional<std::string> key;
  std::string token;                                   // What the job has in place of the key.
  std::map<std::string, std::optional<Price>> models;  // No other may be called.
  bool provider_tools = false;                         // Such as web search, and remote MCP.
};

struct GatewayPlan {
  std::optional<Upstream> upstream;
  Allowance allowance;
  bool proxies = false;
  std::vector<std::string> hosts;
};

std::string encode_gateway_plan(const GatewayPlan& plan);
std::optional<GatewayPlan> decode_gateway_plan(std::string_view text);

std::string encode_meter(const Meter& meter);
std::optional<Meter> decode_meter(std::string_view line);

}  // namespace troupe
