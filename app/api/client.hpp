#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "app/views/view.hpp"
#include "drivers/http/client.hpp"

namespace troupe {

// A connection to a node's control API. An on-demand node stays for as long as one is open.
class ApiClient {
 public:
  // Fault::unavailable means that no node is running.
  static Result<ApiClient> connect(const std::filesystem::path& state);

  Result<View> get(const std::string& path);
  Result<View> post(const std::string& path, const std::string& body = "");

  [[nodiscard]] bool is_on_demand() const { return on_demand_; }
  [[nodiscard]] const std::optional<std::filesystem::path>& config_file() const {
    return config_file_;
  }
  [[nodiscard]] int pid() const { return pid_; }

 private:
  explicit ApiClient(std::unique_ptr<http::Client> http) : http_(std::move(http)) {}

  Result<View> send(const http::Request& request);

  std::unique_ptr<http::Client> http_;
  bool on_demand_ = false;
  int pid_ = 0;
  std::optional<std::filesystem::path> config_file_;
};

// Has the request answered by that node, unless the name is empty.
std::string on_node(std::string target, std::string_view node);

// Makes a user's text one segment of a path.
std::string path_segment(std::string_view text);

}  // namespace troupe
