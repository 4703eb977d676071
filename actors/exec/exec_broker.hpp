#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "actors/actor.hpp"
#include "messages/actors/exec_broker.hpp"

namespace troupe {

// Sees every stored exec to an end: expires those that wait too long, starts or adopts those that
// were approved, and tells whoever waits for the result.
class ExecBroker final : public Actor<ExecBrokerActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;
  void on_exit() override;

 private:
  using Promise = caf::typed_response_promise<Result<AwaitExec::Reply>>;

  struct Waiter {
    std::string id;
    Promise promise;
  };

  void sweep();
  void take_on(ExecWork work);
  void remove_folders(std::vector<ExecKey> stale);
  void on_removed(std::vector<ExecKey> removed);
  [[nodiscard]] Duration time_to_next_sweep() const;

  void start_or_adopt(const ExecKey& key);
  void on_observed(const ExecKey& key, const Result<AttemptStatus>& observed);
  void watch(OpenExec& exec, const Pids& pids);
  void start_over(const ExecKey& key, const Failure& failure);

  Promise add_waiter(const AwaitExec& request);
  void look_up_for(std::uint64_t waiter, const std::string& id);
  void answer(std::uint64_t waiter, const Result<AwaitExec::Reply>& reply);

  std::map<ExecKey, OpenExec> open_;
  // For these execs a check, a watch or a request to the store is under way.
  std::set<ExecKey> in_progress_;
  std::vector<ExecKey> removed_;
  std::map<std::uint64_t, Waiter> waiters_;
  std::uint64_t last_waiter_ = 0;
  bool sweeping_ = false;
  bool sweep_again_ = false;
  bool removing_ = false;
  std::string trouble_;
};

}  // namespace troupe
