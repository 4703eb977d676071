#include "actors/watcher/forge_watcher.hpp"

#include <algorithm>

#include "actors/watcher/survey.hpp"

namespace troupe {
namespace {

// However many pull requests are open, their checks leave most of a forge's rate limit to runs.
constexpr Duration pause_between_checks = std::chrono::seconds(2);

RepositorySurvey failed_survey(const std::vector<std::string>& patterns, const ForgeError& error) {
  RepositorySurvey survey;
  for (const auto& pattern : patterns) {
    survey.failed[pattern] = error;
  }
  return survey;
}

ForgeResult<PullNews> check_with_conflicts(forges::Api& api, const OwnPull& pull, const Host& host,
                                           const Config& config) {
  return check_pull(api, pull).and_then([&](PullNews news) {
    return (news.fate == PullFate::open ? find_conflict(api, pull, host, config) : std::nullopt)
        .map([&](std::optional<ForgeEvent> conflict) {
          news.conflict = std::move(conflict);
          return std::move(news);
        });
  });
}

}  // namespace

ForgeWatcherActor::behavior_type ForgeWatcher::make_behavior() {
  register_self(forge_.text);
  subscribe_to({EventKind::changes_settled, EventKind::pull_request_changed});
  look();
  return {
      [this](const SurveyRepositories& request) { return begin_survey(request); },
      [this](Surveyed& surveyed) { answer(surveyed.id, std::move(surveyed.survey)); },
      [this](const PullChecked& checked) { on_checked(checked.news); },
      [this](const Committed&) { look(); },
      [this](Wake wake) { on_wake(wake); },
      [this](GetStatus) { return status(trouble_); },
  };
}

void ForgeWatcher::on_exit() {
  for (auto& [id, promise] : std::exchange(surveys_, {})) {
    promise.deliver(Result<RepositorySurvey>(fail(Fault::unavailable, "the survey was cut short")));
  }
}

void ForgeWatcher::take_next() {
  if (node_context().on_demand) {
    rest();
  } else if (quiet_until_ > node_context().now()) {
    rest(quiet_until_);
  } else {
    ask_store(TakeDuePull{forge_}, [this](Result<DuePull> due) {
      if (!due) {
        finish(failure_of(due));
      } else if (due->pull) {
        check(std::move(*due->pull));
      } else {
        rest(due->next_due);
      }
    });
  }
}

void ForgeWatcher::check(OwnPull pull) {
  node_context().runtime->with_forge(
      {ForgeLane::Kind::watching, forge_},
      [self = ForgeWatcherActor(this), config = node_context().config.get(),
       pull = std::move(pull)](ForgeClients& forges, const Host& host) {
        caf::anon_send(self, PullChecked{with_api(forges, pull.forge, *config, [&](auto& api) {
                         return check_with_conflicts(api, pull, host, *config);
                       })});
      });
}

// The store has already scheduled the next check, so a failure needs no more than a word.
void ForgeWatcher::on_checked(const ForgeResult<PullNews>& news) {
  const auto asked = news ? std::nullopt : news.error().retry_after;
  quiet_until_ = node_context().now() + std::max(pause_between_checks, asked.value_or(Duration()));
  trouble_ = news ? "" : news.error().message;
  if (news) {
    ask_store(NotePull{*news}, std::bind_front(&ForgeWatcher::finish, this));
  } else {
    finish(Done{});
  }
}

ForgeWatcher::Promise ForgeWatcher::begin_survey(const SurveyRepositories& request) {
  const auto id = ++last_survey_;
  auto promise = surveys_[id] = make_response_promise<Result<RepositorySurvey>>();
  if (!request.rule) {
    survey(id, request, {});
    return promise;
  }
  ask_store(ListRulePulls{forge_, *request.rule},
            [this, id, request](Result<std::vector<OwnPull>> pulls) {
              pulls ? survey(id, request, std::move(*pulls)) : answer(id, failure_of(pulls));
            });
  return promise;
}

// Each survey has a lane of its own, so that a slow one holds up no other rule.
void ForgeWatcher::survey(std::uint64_t id, const SurveyRepositories& request,
                          std::vector<OwnPull> pulls) {
  node_context().runtime->with_forge(
      {ForgeLane::Kind::watching, forge_, std::to_string(id)},
      [self = ForgeWatcherActor(this), config = node_context().config.get(), forge = forge_, id,
       patterns = request.patterns,
       pulls = std::move(pulls)](ForgeClients& forges, const Host& /*host*/) {
        auto found = with_api(forges, forge, *config, [&](auto& api) {
          return ForgeResult<RepositorySurvey>(survey_repositories(api, patterns, pulls));
        });
        caf::anon_send(
            self, Surveyed{id, found ? std::move(*found) : failed_survey(patterns, found.error())});
      });
}

void ForgeWatcher::answer(std::uint64_t id, Result<RepositorySurvey> reply) {
  if (auto waiting = surveys_.extract(id)) {
    waiting.mapped().deliver(std::move(reply));
  }
}

}  // namespace troupe
