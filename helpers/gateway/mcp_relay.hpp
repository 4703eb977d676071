#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "helpers/gateway/capacity.hpp"
#include "helpers/gateway/credentials.hpp"
#include "helpers/gateway/job_connection.hpp"
#include "helpers/gateway/provider.hpp"

namespace troupe::gateway {

// The McpRelay passes a job's requests on to its remote MCP servers, with their headers added.
class McpRelay {
 public:
  explicit McpRelay(McpAccess access);

  std::optional<Rejection> relay(const RequestHead& request, JobConnection& job);

  // Asks every server to `initialize`, each on a thread of its own, and writes a line about each to
  // the runner. The runner keeps the time.
  void try_servers(int runner_socket);

 private:
  struct Reply;

  Reply send(const std::string& name, const RequestHead& request, std::string_view body,
             int cancel_fd);
  void try_server(const std::string& name, int runner_socket);

  McpAccess access_;
  std::map<std::string, Credentials> credentials_;
  ConnectionPool pool_;
  // A request is kept while its reply streams, which must not make the model's calls wait.
  Capacity body_bytes_{4 * JobConnection::max_body_bytes};
  std::mutex reporting_;
};

}  // namespace troupe::gateway
