#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "actors/actor.hpp"
#include "drivers/store/store.hpp"
#include "messages/actors/store.hpp"

namespace troupe {

// This actor is the node's only writer. It commits all waiting requests as one transaction, and
// answers them afterwards. In a cluster, a second one stores leases and received deliveries, which
// so never wait for the writers' turn.
class StoreWriter final : public Actor<StoreActor> {
 public:
  StoreWriter(caf::actor_config& config, NodeContext* node, std::vector<std::string> roles)
      : Actor(config, node), roles_(std::move(roles)) {}

  behavior_type make_behavior() override;
  void on_exit() override;

 private:
  struct Job {
    std::function<void(Transaction&)> perform;
    std::function<void(const std::optional<Failure>&)> answer;
  };

  // Only a batch ends with the standing claim, so that a claim that fails fails no other job.
  enum class Mode : std::uint8_t { batch, alone };

  template <class Request>
  auto batched();
  template <class... Requests>
  behavior_type handlers(RequestList<Requests...> requests);
  void flush();
  void commit(std::span<const Job> jobs, Mode mode);
  Result<Committed> transact(std::span<const Job> jobs, Mode mode);
  std::optional<Claimed> make_standing_claim(Transaction& tx) const;
  void pass_on(std::vector<EventKind> kinds);
  void complain(const Failure& failure);

  std::vector<std::string> roles_;  // The registry knows this actor by these names.
  std::optional<Store> store_;
  std::optional<StandingClaim> standing_claim_;
  std::vector<Job> waiting_;
  std::uint64_t transactions_ = 0;
  bool was_cut_off_ = false;
  std::optional<Failure> trouble_;  // This failure came after the last change that was stored.
};

}  // namespace troupe
