#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "drivers/secrets/secret_mask.hpp"
#include "helpers/gateway/model_call.hpp"
#include "helpers/gateway/rules/reply_reader.hpp"

namespace troupe::gateway {

// A ModelTry sends a call to the provider once. The reply is held back for as long as another try
// could take its place. The ledger always learns of a charge before the job gets the bytes that
// state it.
class ModelTry {
 public:
  ModelTry(const ModelCall& call, std::optional<Ledger::EntryId> entry);
  ModelTry(const ModelTry&) = delete;
  ModelTry& operator=(const ModelTry&) = delete;
  ~ModelTry();

  // Reads until the model has finished, or until a failure, which it returns.
  std::optional<ProviderFault> receive();

  // Gives the job the rest of the reply, or returns the error to send in its place.
  std::optional<Rejection> deliver(const std::optional<ProviderFault>& fault = {});

  // Drops the reply. A try that is not charged then does not count as a turn either.
  void discard();

  [[nodiscard]] bool was_abandoned() const { return exchange_.was_cancelled(); }
  [[nodiscard]] bool has_reached_job() const { return released_; }
  [[nodiscard]] bool is_charged() const { return usage().tokens() > 0; }
  [[nodiscard]] std::optional<Duration> asked_delay() const;
  [[nodiscard]] const std::vector<ProviderHeader>& credentials() const { return credentials_; }

  // A reply that the provider's safeguards stopped is complete, but an agent takes it for an error.
  [[nodiscard]] std::optional<CallFailure> refusal() const;

 private:
  [[nodiscard]] bool has_good_status() const { return head_ && head_->status < 300; }
  void learn_prices() const;
  std::optional<ProviderFault> receive_body();
  [[nodiscard]] std::optional<ProviderFault> fault_at_end() const;
  bool read_part();
  [[nodiscard]] bool must_release();
  void release();
  [[nodiscard]] Duration elapsed() const;
  [[nodiscard]] Usage usage() const;
  void account();

  const ModelCall& call_;
  std::optional<Ledger::EntryId> entry_;
  std::vector<ProviderHeader> credentials_ = call_.provider.credentials.current();
  std::chrono::steady_clock::time_point sent_at_ = std::chrono::steady_clock::now();
  ProviderExchange exchange_;
  ReplyReader reader_;
  SecretMask mask_{secrets_in(credentials_)};
  std::optional<ReplyHead> head_;
  std::string held_;
  bool released_ = false;
  bool ended_ = false;  // No more bytes will come.
};

}  // namespace troupe::gateway
