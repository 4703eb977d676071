#include "actors/watcher/survey.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <utility>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "actors/checkout/forge_checkout.hpp"
#include "config/triggers/kind.hpp"
#include "drivers/forges/closing_remarks.hpp"
#include "messages/repository_choice.hpp"

namespace troupe {
namespace {

// After this many failures in a row the forge is down, and each further call would only time out.
constexpr int max_failures_in_a_row = 8;

// A few calls at a time get through hundreds of pull requests in seconds, and annoy no forge.
constexpr std::size_t parallel_checks = 4;

using RepositoriesByName = std::map<std::string, RepositoryRef>;

RepositoriesByName expand(forges::Api& api, const std::vector<std::string>& patterns,
                          RepositorySurvey& survey) {
  RepositoriesByName found;
  std::map<std::string, ForgeResult<std::vector<RepositoryRef>>> by_owner;
  for (const auto& pattern : patterns) {
    if (!is_glob(pattern)) {
      found.try_emplace(folded_name(pattern), RepositoryRef{pattern});
      continue;
    }
    const auto owner = glob_owner(pattern);
    if (!by_owner.contains(owner)) {
      by_owner.emplace(owner, api.repositories_of(owner));
    }
    const auto& listed = by_owner.at(owner);
    if (!listed) {
      auto& error = survey.failed[pattern] = listed.error();
      error.message =
          fmt::format("the repositories of {} cannot be listed: {}", owner, error.message);
      continue;
    }
    bool has_match = false;
    for (const auto& repository : *listed) {
      if (matches_repository(pattern, repository.full_name)) {
        found[folded_name(repository.full_name)] = repository;
        has_match = true;
      }
    }
    if (!has_match) {
      survey.failed[pattern] = {
          ForgeError::Kind::absent,
          fmt::format("{} matches no repository that Troupe's account can see, apart from forks, "
                      "mirrors, and archived or empty ones",
                      pattern)};
    }
  }
  return found;
}

// A forge also hides a pull request from a token that has lost its rights. So one counts as deleted
// only if its repository can still be seen.
ForgeResult<PullFate> fate_of(forges::Api& api, const OwnPull& pull) {
  const auto found = api.pull(pull.repository, pull.number);
  if (found || found.error().kind != ForgeError::Kind::absent) {
    return found.map([](const forges::PullRequest& seen) { return seen.fate; });
  }
  return api.details(pull.repository).map([](const auto&) { return PullFate::closed; });
}

bool is_transient(const ForgeResult<PullNews>& news) {
  return !news && news.error().kind == ForgeError::Kind::transient;
}

std::vector<ForgeResult<PullNews>> check_pulls(forges::Api& api,
                                               const std::vector<OwnPull>& pulls) {
  std::vector<ForgeResult<PullNews>> all(
      pulls.size(), tl::unexpected(ForgeError{.message = "the forge has stopped answering"}));
  std::atomic<std::size_t> next = 0;
  std::atomic<int> failures = 0;
  const auto check_some = [&] {
    for (auto at = next++; at < pulls.size() && failures < max_failures_in_a_row; at = next++) {
      all[at] = check_pull(api, pulls[at]);
      failures = is_transient(all[at]) ? failures + 1 : 0;
    }
  };
  std::vector<std::future<void>> threads;
  while (threads.size() + 1 < std::min(parallel_checks, pulls.size())) {
    threads.push_back(std::async(std::launch::async, check_some));
  }
  check_some();
  for (auto& thread : threads) {
    thread.get();
  }
  return all;
}

}  // namespace

ForgeResult<PullNews> check_pull(forges::Api& api, const OwnPull& pull) {
  return fate_of(api, pull).and_then([&](PullFate fate) -> ForgeResult<PullNews> {
    PullNews news{pull.url, fate};
    if (fate == PullFate::open || !pull.rule) {
      return news;
    }
    auto remarks = forges::closing_remarks(api, pull.repository, pull.number);
    if (!remarks && remarks.error().kind == ForgeError::Kind::transient) {
      return failure_of(remarks);
    }
    if (remarks) {
      news.remarks = std::move(*remarks);
    } else {
      spdlog::warn("the remarks on {} cannot be read: {}", pull.url, remarks.error().message);
    }
    return news;
  });
}

ForgeResult<std::optional<ForgeEvent>> find_conflict(forges::Api& api, const OwnPull& pull,
                                                     const Host& host, const Config& config) {
  const auto is_for_conflicts = [&](const Trigger& trigger) {
    return trigger.forge && trigger.forge->forge == pull.forge &&
           std::get<EventRule>(trigger.on).kind->event == EventType::conflict;
  };
  if (std::ranges::none_of(config.triggers, is_for_conflicts)) {
    return std::nullopt;
  }
  const auto item = api.item({pull.repository, SubjectKind::pull_request, pull.number});
  if (!item || !item->head || item->is_mergeable || item->head->commit == pull.conflict_commit) {
    return item.map([](const Item&) { return std::optional<ForgeEvent>(); });
  }
  return mirror_of({pull.forge, pull.repository}, api, host, config.state)
      .and_then(
          [&](const auto& mirror) { return repositories::find_conflicts(mirror, *item->head); })
      .map([&](std::vector<std::string> files) {
        ForgeEvent event{.type = EventType::conflict,
                         .event = "conflict",
                         .identity = item->head->commit,
                         .conflicts = std::move(files)};
        return event.conflicts.empty() ? std::nullopt
                                       : std::optional(about_item(std::move(event), *item));
      });
}

RepositorySurvey survey_repositories(forges::Api& api, const std::vector<std::string>& patterns,
                                     std::vector<OwnPull> pulls) {
  RepositorySurvey survey;
  auto found = expand(api, patterns, survey);
  std::erase_if(pulls, [&](const OwnPull& pull) {
    return !found.contains(folded_name(pull.repository.full_name));
  });
  auto all_news = check_pulls(api, pulls);
  for (std::size_t at = 0; at < pulls.size(); ++at) {
    const auto& name = pulls[at].repository.full_name;
    if (auto& news = all_news[at]) {
      survey.news.push_back(std::move(*news));
    } else if (pulls[at].fate == PullFate::open || is_transient(news)) {
      auto& error = survey.failed[name] = news.error();
      error.message = fmt::format("{} cannot be checked: {}", pulls[at].url, error.message);
      found.erase(folded_name(name));
    }
  }
  for (auto& [name, repository] : found) {
    survey.found.push_back(std::move(repository));
  }
  return survey;
}

}  // namespace troupe
