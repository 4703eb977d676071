#include "actors/runs/hosted_runs.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "actors/runs/new_run.hpp"
#include "messages/repository_choice.hpp"

namespace troupe {

std::string rule_key(const std::string& rule, const ForgeName& forge,
                     const std::string& repository) {
  auto name = folded_name(repository);
  std::ranges::replace(name, '/', ':');
  return fmt::format("{}:{}:rule:{}", forge.text, name, rule);
}

bool has_rule_life(const Origin& origin, const RunSpec& spec) {
  return origin.trigger && !spec.about && origin.source != Source::webhook;
}

NewRun hosted_run(const HostedRequest& wanted, const RepositoryRef& repository,
                  const Config& config) {
  auto spec = wanted.spec;
  spec.hosted = wanted.each;
  spec.hosted->repository = repository;
  const auto key = wanted.key ? std::optional(*wanted.key + '@' + folded_name(repository.full_name))
                              : std::nullopt;
  auto run = new_run(std::move(spec), wanted.origin, key, config);
  if (const auto& rule = wanted.origin.trigger;
      has_rule_life(wanted.origin, run.spec) && run.kind != WorkerKind::manual) {
    run.workspace = rule_key(*rule, wanted.each.forge, repository.full_name);
  }
  return run;
}

RuleTick plan_tick(const HostedRequest& wanted, RepositorySurvey survey, const Config& config) {
  RuleTick tick{.start = {.rule = wanted.origin.trigger.value(), .news = std::move(survey.news)}};
  for (const auto& repository : survey.found) {
    tick.start.runs.push_back({hosted_run(wanted, repository, config)});
  }
  for (const auto& [name, error] : survey.failed) {
    if (error.kind == ForgeError::Kind::transient) {
      tick.postponed.push_back({name, SkipReason::forge_unavailable, error.message});
      tick.retry_after = std::max(tick.retry_after, error.retry_after);
    } else {
      tick.start.runs.push_back(
          {hosted_run(wanted, {name}, config), Refusal{Reason::checkout_failed, error.message}});
    }
  }
  return tick;
}

}  // namespace troupe
