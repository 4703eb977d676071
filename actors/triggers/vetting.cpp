#include "actors/triggers/vetting.hpp"

#include <fmt/core.h>

#include "actors/triggers/forge_rules.hpp"

namespace troupe {
namespace {

Asked<Vetting> gate(ForgeEvent event, const RuleMatch& match, forges::Api& api) {
  if (auto ignored = screen(event)) {
    return Vetting{std::move(event), std::move(ignored)};
  }
  if (!event.actor) {
    return Vetting{std::move(event),
                   Ignored{IgnoreReason::author_unknown, "the forge does not say who did this"}};
  }
  return api.may_trigger(event.subject, *event.actor).map([&](bool allowed) {
    const Ignored stranger{IgnoreReason::author_not_allowed,
                           fmt::format("{} may not write to {}", event.actor->login,
                                       match.spec.forge->repository.full_name)};
    return Vetting{std::move(event), allowed ? std::nullopt : std::optional(stranger), allowed};
  });
}

}  // namespace

Asked<Vetting> vet(const Delivery& delivery, std::string_view payload, const Config& config,
                   ForgeLines& forges) {
  auto event = forges::driver_of(delivery.forge).read(delivery.event, payload);
  if (!event) {
    return Vetting{.ignored = event.error()};
  }
  const auto ignored = screen(*event);
  if (ignored || !may_match(*event, delivery.forge, config)) {
    return Vetting{std::move(*event), ignored};
  }
  return forges.api(delivery.forge, config).and_then([&](const auto& api) {
    return api->complete(std::move(*event)).and_then([&](ForgeEvent whole) {
      const auto match = try_rules(whole, delivery.forge, config).match;
      return match ? gate(std::move(whole), *match, *api) : Vetting{std::move(whole)};
    });
  });
}

}  // namespace troupe
