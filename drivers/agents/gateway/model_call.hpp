#pragma once

#include <optional>
#include <string>

#include "drivers/agents/gateway/job_connection.hpp"
#include "drivers/agents/gateway/ledger.hpp"
#include "drivers/agents/gateway/provider.hpp"
#include "drivers/agents/gateway/rules/reply_reader.hpp"
#include "drivers/agents/gateway/rules/request_policy.hpp"
#include "drivers/runtime/secret_mask.hpp"

namespace troupe::gateway {

// Takes one checked request to the provider, and its reply to the job. The ledger always learns of
// a charge before the job gets the bytes that it was read from.
class ModelCall {
 public:
  ModelCall(const Upstream& upstream, Route route, ModelRequest request, JobConnection& job,
            Ledger& ledger);

  // Returns what the job is still to be told, if the provider's answer did not reach it.
  std::optional<Rejection> run(ProviderLines& lines);

 private:
  std::optional<Rejection> send_until_answered(ProviderLines& lines);
  std::optional<Rejection> go_unanswered(const ProviderExchange& exchange);
  void relay_success(ProviderExchange& exchange, const ReplyHead& head);
  // False for a 429 that is to be waited out.
  bool relay_error(ProviderExchange& exchange, ReplyHead head);
  // False if the job hangs up first.
  bool wait_out(Duration delay);

  std::string read_part(ProviderExchange& exchange);
  void begin_reply(const ReplyHead& head);
  void end_reply(bool whole);

  [[nodiscard]] Usage priced(Usage tokens) const;
  void estimate();
  void settle(const Usage& tokens);

  Route route_;
  ModelRequest request_;
  JobConnection& job_;
  Ledger& ledger_;
  ReplyReader reader_;
  SecretMask mask_;
  std::optional<Ledger::CallId> entry_;  // None for a call that is free.
};

}  // namespace troupe::gateway
