#pragma once

#include <atomic>
#include <optional>

#include "helpers/gateway/credentials.hpp"
#include "helpers/gateway/job_connection.hpp"
#include "helpers/gateway/ledger.hpp"
#include "helpers/gateway/provider.hpp"
#include "helpers/gateway/rules/request_policy.hpp"

namespace troupe::gateway {

// All calls to the provider share this state.
struct ProviderAccess {
  Upstream upstream;
  Credentials credentials{upstream.headers};
  std::atomic<Tiers> tiers{upstream.has_tiers ? Tiers::known : Tiers::none};
  std::atomic<double> markup{highest_markup};
  ConnectionPool pool;
};

// A ModelCall is one request of the job's that has passed the checks.
struct ModelCall {
  ProviderAccess& provider;
  const Route& route;
  const ModelRequest& request;
  JobConnection& job;
  Ledger& ledger;
};

// Sends the call until the provider answers it or waiting is of no use. Returns the error to send
// to the job, if no answer of the provider's reached it.
std::optional<Rejection> make_call(const ModelCall& call);

}  // namespace troupe::gateway
