#pragma once

#include <optional>
#include <string>

#include "actors/actor.hpp"
#include "messages/actors/worker.hpp"

namespace troupe {

// Sees one attempt through: load it, have the runtime start or adopt it, wait for its keeper, store
// the verdict. Every step can be repeated, so after any failure, or a crash, it just starts over.
class WorkerSession final : public Actor<WorkerSessionActor> {
 public:
  WorkerSession(caf::actor_config& config, NodeContext* node, AttemptId attempt);

  behavior_type make_behavior() override;

 private:
  void load();
  void start_or_adopt();
  void on_observed(const Result<AttemptStatus>& observed);
  void act_on(const Running& work);
  void act_on(const SettingUp& wait);
  void act_on(Transitioning /*unused*/);
  void act_on(AwaitingPerson /*unused*/);
  void act_on(const Evidence& evidence);
  void announce(const NoteStarted& start);
  void read_meter();
  void note_progress(const Meter& meter);
  void stop_worker();
  void load_messages();
  void pass_messages();
  void quit_if_stored(const Result<Done>& stored);
  void start_over(const Failure& failure);

  AttemptId attempt_;
  Assignment job_;
  bool announcing_ = false;  // The store hears only once that this session found its keeper.
  bool awaits_setup_ = false;
  bool has_cancelled_setup_ = false;
  NoteProgress stored_progress_;
  std::optional<SetupRecord> stored_setup_;
  std::string detail_ = "starting";
};

}  // namespace troupe
