#include "actors/triggers/author_check.hpp"

#include <fmt/core.h>

#include "actors/triggers/forge_rules.hpp"

namespace troupe {
namespace {

ForgeResult<AuthorCheck> gate(ForgeEvent event, const RuleMatch& match, forges::Api& api) {
  if (auto ignored = screen(event)) {
    return AuthorCheck{std::move(event), std::move(ignored)};
  }
  if (!event.actor) {
    return AuthorCheck{std::move(event), Ignored{IgnoreReason::author_unknown,
                                                 "the forge does not say who did this"}};
  }
  return api.may_trigger(event.subject, *event.actor).map([&](bool allowed) {
    const Ignored stranger{IgnoreReason::author_not_allowed,
                           fmt::format("{} may not write to {}", event.actor->login,
                                       match.spec.hosted->repository.full_name)};
    return AuthorCheck{std::move(event), allowed ? std::nullopt : std::optional(stranger), allowed};
  });
}

}  // namespace

ForgeResult<AuthorCheck> check_author(const Delivery& delivery, std::string_view payload,
                                      const Config& config, ForgeClients& forges) {
  const auto settings = settings_of(delivery.forge, config);
  if (!settings) {
    return failure_of(settings);
  }
  auto event = forges::driver_of((*settings)->type).read(delivery.event, payload);
  if (!event) {
    return AuthorCheck{.ignored = event.error()};
  }
  const auto ignored = screen(*event);
  if (ignored || !may_match(*event, delivery.forge, config)) {
    return AuthorCheck{std::move(*event), ignored};
  }
  return forges.api(delivery.forge, config).and_then([&](const auto& api) {
    return api->complete(std::move(*event)).and_then([&](ForgeEvent whole) {
      const auto match = try_rules(whole, delivery.forge, config).match;
      return match ? gate(std::move(whole), *match, *api) : AuthorCheck{std::move(whole)};
    });
  });
}

}  // namespace troupe
