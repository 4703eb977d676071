#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/outcome.hpp"

namespace troupe {

// The runner's first argument; the agent's command follows it. It holds no secret and no task.
struct RunnerOrders {
  std::string protocol;
  std::filesystem::path prompt;
  std::optional<Price> price;
  std::vector<std::string> secret_variables;
};

std::string encode_orders(const RunnerOrders& orders);
std::optional<RunnerOrders> decode_orders(std::string_view text);

}  // namespace troupe
