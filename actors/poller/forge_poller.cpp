#include "actors/poller/forge_poller.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "actors/forge_retry_delay.hpp"
#include "actors/poller/repository_poll.hpp"
#include "actors/runs/poll_times.hpp"
#include "actors/triggers/forge_rules.hpp"
#include "actors/watcher/survey.hpp"
#include "config/forge_terms.hpp"

namespace troupe {
namespace {

constexpr Duration between_expansions = std::chrono::minutes(10);

// Another node takes over after three intervals without a poll, within these bounds.
constexpr Duration shortest_poll_lease = std::chrono::seconds(5);
constexpr Duration longest_poll_lease = std::chrono::seconds(90);

bool is_polled(const ForgeName& forge, const Config& config) {
  const auto listens = [&](const Trigger& rule) {
    return rule.forge && rule.forge->forge == forge;
  };
  return config.forges.at(forge).poll && std::ranges::any_of(config.triggers, listens);
}

ReposExpanded repos_of(const ForgeName& forge, const Config& config, forges::Api& api) {
  const auto& settings = config.forges.at(forge);
  auto survey = survey_repositories(api, settings.repos, {});
  std::map<std::string, RepositoryRef> places;
  for (const auto& repository : survey.found) {
    places[folded_name(repository.full_name)] = repository;
    if (terms_of(settings.type).issues_in_projects) {
      const auto project = glob_owner(repository.full_name);
      places[folded_name(project)] = {project, repository.locator};
    }
  }
  ReposExpanded expanded{{.forge = forge}};
  for (auto& [name, place] : places) {
    if (has_rule_for(place_of(place), forge, config)) {
      expanded.watches.repositories.push_back(std::move(place));
    }
  }
  for (auto& [glob, error] : survey.failed) {
    expanded.watches.unexpanded.push_back(glob);
    expanded.error = std::move(error);
  }
  return expanded;
}

}  // namespace

ForgePollerActor::behavior_type ForgePoller::make_behavior() {
  subscribe_to_reloads();
  subscribe_to({EventKind::poll_due});
  look();
  return {
      [this](ReposExpanded& expanded) { on_expanded(std::move(expanded)); },
      [this](Polled& polled) { on_polled(std::move(polled)); },
      [this](Reconfigured) { look(); },
      [this](const Committed&) { look(); },
      [this](Wake wake) { on_wake(wake); },
      [this](GetStatus) { return status(detail()); },
  };
}

void ForgePoller::take_next() {
  node_started_at_ =
      std::min(node_started_at_, node_context().now());  // The clock may have been set back.
  expand_at_ = std::min(expand_at_, node_context().now() + between_expansions);
  if (auto config = node_context().config.get(); config != config_) {
    config_ = std::move(config);
    expand_at_ = {};
    troubles_.clear();
  }
  if (node_context().on_demand || !config_->forges.contains(forge_)) {
    rest();
  } else if (!is_polled(forge_, *config_)) {
    // What happens from now on must be history if polling is switched on again.
    ask_store(EndWatches{forge_},
              [this](const Result<Done>& ended) { ended ? rest() : finish(ended); });
  } else {
    const auto lease = std::clamp(3 * config_->forges.at(forge_).poll.value(), shortest_poll_lease,
                                  longest_poll_lease);
    ask_store(
        NextPoll{forge_, node_started_at_, lease, expand_at_ <= node_context().now()},
        [this](Result<DuePoll> due) { due ? take_on(std::move(*due)) : finish(failure_of(due)); });
  }
}

void ForgePoller::take_on(DuePoll due) {
  is_own_turn_ = due.is_own_turn;
  repo_count_ = due.repo_count;
  if (!due.is_own_turn) {
    rest(due.next_due);
  } else if (due.watch) {
    poll(std::move(*due.watch));
  } else if (expand_at_ <= node_context().now()) {
    expand_repos();
  } else {
    rest(std::min(expand_at_, due.next_due.value_or(expand_at_)));
  }
}

void ForgePoller::expand_repos() {
  node_context().runtime->with_forge(
      lane(), [self = ForgePollerActor(this), config = config_, forge = forge_, meter = meter_](
                  ForgeClients& forges, const Host& /*host*/) {
        const forges::PollMeter::Scope metered(*meter);
        auto expanded = with_api(forges, forge, *config, [&](forges::Api& api) {
          return ForgeResult<ReposExpanded>(repos_of(forge, *config, api));
        });
        caf::anon_send(self, expanded ? std::move(*expanded)
                                      : ReposExpanded{{forge, {}, config->forges.at(forge).repos},
                                                      expanded.error()});
      });
}

void ForgePoller::on_expanded(ReposExpanded expanded) {
  const auto& error = expanded.error;
  note_trouble("", error);
  const auto wait = error && error->kind != ForgeError::Kind::absent
                        ? forge_retry_delay(failed_expansions_, error->retry_after)
                        : between_expansions;
  failed_expansions_ = error ? failed_expansions_ + 1 : 0;
  ask_store(std::move(expanded.watches), [this, wait](const Result<Done>& stored) {
    expand_at_ = stored ? node_context().now() + wait : expand_at_;
    finish(stored);
  });
}

void ForgePoller::poll(Watch watch) {
  node_context().runtime->with_forge(
      lane(),
      [self = ForgePollerActor(this), config = config_, meter = meter_, now = node_context().now,
       started_at = node_started_at_,
       before = NotePoll{forge_, std::move(watch)}](ForgeClients& forges, const Host& host) {
        const forges::PollMeter::Scope metered(*meter);
        const auto began_at = now();
        auto note = before;
        const auto outcome = with_api(forges, note.forge, *config, [&](forges::Api& api) {
          return poll_repository(
              {note.forge, *config, api, *meter, host, now, started_at, note.watch, note.events});
        });
        note.watch.tried_at = began_at;
        if (!before.watch.cursor && note.watch.cursor) {
          spdlog::info("polling {} on {}", note.watch.repository.full_name, note.forge.text);
        }
        caf::anon_send(
            self, Polled{std::move(note), outcome ? std::nullopt : std::optional(outcome.error())});
      });
}

void ForgePoller::on_polled(Polled polled) {
  auto& [note, error] = polled;
  const auto& settings = config_->forges.at(forge_);
  note_trouble(note.watch.repository.full_name, error);
  note.watch.failures = error && !error->is_routine ? note.watch.failures + 1 : 0;
  note.due_at = runs::next_poll_time(
      note.watch,
      {settings.poll.value(), repo_count_, forges::driver_of(settings.type).lag, node_started_at_},
      error, node_context().now());
  ask_store(std::move(note), [this, is_whole = !error](const Result<Done>& stored) {
    polls_ += stored && is_whole ? 1U : 0U;
    finish(stored);
  });
}

void ForgePoller::note_trouble(const std::string& place, const std::optional<ForgeError>& error) {
  if (!error || (error->is_routine && !error->retry_after)) {
    troubles_.erase(place);
  } else if (std::exchange(troubles_[place], error->message) != error->message &&
             !error->is_routine) {
    spdlog::warn("{} on {} cannot be polled: {}", place.empty() ? "some of `repos`" : place,
                 forge_.text, error->message);
  }
}

std::string ForgePoller::detail() const {
  if (!config_->forges.contains(forge_) || !is_polled(forge_, *config_)) {
    return "off";
  }
  if (!is_own_turn_) {
    return "another node polls";
  }
  auto words = fmt::format("repositories: {}, polls: {}", repo_count_, polls_);
  if (!troubles_.empty()) {
    const auto& [place, message] = *troubles_.begin();
    words += fmt::format("; {}{}{}", place, place.empty() ? "" : ": ", message);
  }
  return words;
}

}  // namespace troupe
