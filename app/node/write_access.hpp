#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "actors/node_context.hpp"
#include "app/node/request_threads.hpp"
#include "drivers/forges/forge_clients.hpp"
#include "messages/access.hpp"

namespace troupe {

// Asks a forge where a person may write, as the author gate does, and remembers the answers for a
// while. Any thread may use it.
class WriteAccess {
 public:
  struct Question {
    ForgeName forge;
    Person person;
    std::vector<std::string> repositories;
    Duration max_age{};  // An older answer is not used.
  };

  struct Answer {
    RepositoryScope scope;
    Instant checked_until;
  };

  WriteAccess(RequestThreads& threads, const NodeContext& node) : threads_(threads), node_(node) {}

  // Calls `then` once, on any thread.
  void ask(Question question, std::function<void(Result<Answer>)> then);

  // Has the forge asked again at the next question.
  void forget(const ForgeName& forge, const Person& person);

 private:
  struct Right {
    bool may_write = false;
    Instant asked_at;
  };
  using Rights = std::map<std::string, Right>;

  Rights fresh_rights(const Question& question);
  Result<Answer> look_up(const Question& question);
  ForgeResult<bool> may_write(const Question& question, const std::string& repository);
  bool may_ask_about(const Question& question);
  void remember(const Question& question, const Rights& learnt, std::size_t calls);

  RequestThreads& threads_;
  const NodeContext& node_;
  ForgeClients forges_;
  std::mutex mutex_;
  std::map<std::string, Rights> people_;
  Instant hour_began_;
  std::size_t calls_for_strangers_ = 0;
};

// Each repository costs a call to the forge, so with many of them an answer is kept for longer.
Duration max_age_for_reading(std::size_t repositories);

}  // namespace troupe
