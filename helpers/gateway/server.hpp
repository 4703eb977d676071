#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "helpers/gateway/capacity.hpp"
#include "helpers/gateway/job_connection.hpp"
#include "helpers/gateway/ledger.hpp"
#include "helpers/gateway/mcp_relay.hpp"
#include "helpers/gateway/model_call.hpp"
#include "helpers/gateway/rules/request_policy.hpp"
#include "messages/network_rules.hpp"

namespace troupe::gateway {

// The Server serves the job, with a thread for each connection, until the process exits.
class Server {
 public:
  Server(GatewayPlan plan, Ledger& ledger) : plan_(std::move(plan)), ledger_(ledger) {}

  [[noreturn]] void serve(const Fd& listener);

  // Tunnels every connection to the listener to that one destination.
  [[noreturn]] void forward(const Fd& listener, const HostPort& destination);

  void unlock_model() { model_locked_ = false; }
  void try_mcp_servers() { mcp_.try_servers(gateway_fd::runner); }

 private:
  [[noreturn]] void accept_all(const Fd& listener, const std::function<void(Fd)>& handle);
  void serve_connection(Fd socket);
  std::optional<Rejection> answer(JobConnection& job);
  std::optional<Rejection> call_model(const RequestHead& head, JobConnection& job);
  void refuse(JobConnection& job, const Rejection& rejection) const;

  GatewayPlan plan_;
  Ledger& ledger_;
  std::atomic<bool> model_locked_ = plan_.model_locked;
  ProviderAccess provider_{plan_.upstream.value_or(Upstream{})};
  McpRelay mcp_{plan_.mcp};
  Capacity connections_{256};  // Further connections wait in the listener's backlog.
  Capacity body_bytes_{4 * JobConnection::max_body_bytes};
  // A parsed body can be many times its size, so only one is parsed at a time.
  std::mutex checking_;
};

}  // namespace troupe::gateway
