#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "actors/node_context.hpp"
#include "app/node/known_rights.hpp"
#include "app/node/request_threads.hpp"
#include "drivers/forges/forge_clients.hpp"

namespace troupe {

// Asks a forge where a person may write, as the author gate does, and remembers the answers for a
// while. Any thread may use it.
class WriteAccess {
 public:
  struct Question {
    ForgeName forge;
    Person person;
    std::vector<std::string> repositories;
    RightsFor purpose = RightsFor::reading;
  };

  WriteAccess(caf::actor_system& system, const NodeContext& node);

  // Calls `then` once, on any thread.
  void ask(Question question, std::function<void(Result<CheckedScope>)> then);

  // Has the forge asked again at the next question.
  void forget(const ForgeName& forge, const Person& person);

  void stop() { threads_.stop(); }

 private:
  KnownRights rights_of(const Question& question);
  Result<CheckedScope> look_up(const Question& question);
  Right ask_forge(const Question& question, const std::string& repository, Right before);
  ForgeResult<std::optional<Instant>> identify(forges::Api& api, const RepositoryName& name);
  bool was_identified(const RepositoryName& name);
  bool has_room_for_a_stranger();
  void remember(const Question& question, const KnownRights& rights, std::size_t calls);

  caf::actor_system& system_;
  const NodeContext& node_;
  ForgeClients forges_;
  std::mutex mutex_;
  std::map<std::string, KnownRights> people_;
  std::set<std::pair<ForgeName, std::string>> identified_;
  Instant hour_began_;
  std::size_t calls_for_strangers_ = 0;
  RequestThreads threads_;
};

}  // namespace troupe
