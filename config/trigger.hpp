#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <cctz/time_zone.h>

#include "config/cron_pattern.hpp"
#include "messages/forge.hpp"
#include "messages/names.hpp"
#include "messages/repository_choice.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

struct CronRule {
  CronPattern pattern;  // `pattern.text` is the pattern as it was written.
  cctz::time_zone zone;
  bool catch_up = true;
};

struct TriggerKind;
class EventFilter;

// The `on` of a rule for a forge. The kinds are in triggers/.
struct EventRule {
  const TriggerKind* kind = nullptr;
  std::shared_ptr<const EventFilter> filter;
  bool admits_strangers = false;
  std::vector<std::string> bots;
  bool admits_drafts = true;
  int max_rounds = 2;
};

struct WebhookRule {
  SecretRef token;
  std::optional<std::string> key;  // Posts with the same value at this JSON pointer are repeats.
};

// What only a rule for a forge says.
struct ForgeOptions {
  ForgeName forge;
  std::vector<std::string> repos;
  std::string instructions;
  bool resume = false;
  Publish publish = Publish::changes;
  std::optional<std::string> repository;
  std::optional<std::string> status;
  ActionLimits actions;
  std::vector<SubjectKind> context;
};

// The part of `defaults` that only runs on a forge use.
struct ForgeDefaults {
  std::optional<ForgeName> forge;
  ForgeOptions options;
};

struct Trigger {
  std::string id;  // `on.id`, or TYPE-INDEX for a forge rule without one.
  std::variant<CronRule, EventRule, WebhookRule> on;
  RunSpec run;
  std::optional<ForgeOptions> forge;             // Only a rule for events has this.
  std::optional<RepositoryChoice> repositories;  // Only the other rules can have this.

  [[nodiscard]] std::optional<ForgeName> forge_name() const {
    if (repositories) {
      return repositories->each.forge;
    }
    return forge ? std::optional(forge->forge) : std::nullopt;
  }
};

}  // namespace troupe
