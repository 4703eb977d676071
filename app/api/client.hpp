#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include <nlohmann/json.hpp>

#include "app/api/node_json.hpp"
#include "app/api/view.hpp"
#include "drivers/http/client.hpp"

namespace troupe {

inline std::filesystem::path socket_in(const std::filesystem::path& state) {
  return state / "node.sock";
}

// A node is reached through its state folder on its own machine, and otherwise by its URL.
using NodeAddress = std::variant<std::filesystem::path, http::Remote>;

// A connection to a node's control API. An on-demand node keeps running while one is open.
class ApiClient {
 public:
  // Fault::unavailable means that no node is running.
  static Result<ApiClient> connect(const NodeAddress& address);

  Result<View> get(const std::string& path);
  Result<View> post(const std::string& path, const std::string& body = "");

  // Returns what the node said of itself when the connection was made.
  [[nodiscard]] const NodeInfo& info() const { return info_; }
  [[nodiscard]] bool is_on_demand() const { return info_.on_demand; }
  [[nodiscard]] const NodeAddress& address() const { return address_; }

 private:
  ApiClient(NodeAddress address, std::unique_ptr<http::Client> http)
      : address_(std::move(address)), http_(std::move(http)) {}

  Result<View> send(const http::Request& request);

  NodeAddress address_;
  std::unique_ptr<http::Client> http_;
  NodeInfo info_;
};

// Adds the query that makes the named node answer. An empty name leaves the target as it is.
std::string on_node(std::string target, std::string_view node);

}  // namespace troupe
