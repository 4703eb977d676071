#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "actors/backlog_actor.hpp"
#include "messages/actors/watcher.hpp"

namespace troupe {

// Asks one forge what no webhook tells: which repositories a glob stands for, and what has become
// of the pull requests that Troupe opened.
class ForgeWatcher final : public BacklogActor<ForgeWatcherActor> {
 public:
  ForgeWatcher(caf::actor_config& config, NodeContext* node, ForgeName forge)
      : BacklogActor(config, node), forge_(std::move(forge)) {}

  behavior_type make_behavior() override;
  void on_exit() override;

 private:
  using Promise = caf::typed_response_promise<Result<RepositorySurvey>>;

  void take_next() override;
  void check(OwnPull pull);
  void on_checked(const ForgeResult<PullNews>& news);
  Promise begin_survey(const SurveyRepositories& request);
  void survey(std::uint64_t id, const SurveyRepositories& request, std::vector<OwnPull> pulls);
  void answer(std::uint64_t id, Result<RepositorySurvey> reply);

  ForgeName forge_;
  Instant quiet_until_;  // No pull request is checked before this time, except for a survey.
  std::string trouble_;  // This says why the last check failed.
  std::map<std::uint64_t, Promise> surveys_;
  std::uint64_t last_survey_ = 0;
};

}  // namespace troupe
