#pragma once

#include <map>

#include "actors/actor.hpp"
#include "messages/actors/worker.hpp"

namespace troupe {

// Keeps one session for every attempt that the store has as running here, so adopting after a
// restart and starting after a claim are the same thing. It alone records `unknown_exit`.
class WorkerSupervisor final : public Actor<WorkerSupervisorActor> {
 public:
  using Actor::Actor;

  behavior_type make_behavior() override;
  void on_exit() override;

 private:
  struct Session {
    WorkerSessionActor handle;
    int restarts = 0;
    int crashes = 0;
  };

  void adopt_all();
  void record_orphan(const AttemptId& attempt);
  void on_committed(const Committed& committed);
  Session& session_for(const AttemptId& attempt);
  void tell_of_message(const std::optional<RunId>& run);
  void on_down(const caf::down_msg& down);
  void set_aside(const AttemptId& attempt, const std::string& cause);
  caf::typed_response_promise<Result<Done>> record_loss(FinishAttempt finish);
  [[nodiscard]] std::vector<ChildInfo> list_sessions() const;

  std::map<AttemptId, Session> sessions_;
};

}  // namespace troupe
