#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <cctz/time_zone.h>

#include "config/cron_pattern.hpp"
#include "messages/forge.hpp"
#include "messages/names.hpp"
#include "messages/run_spec.hpp"

namespace troupe {

struct CronRule {
  CronPattern pattern;  // `pattern.text` is the pattern as it was written.
  cctz::time_zone zone;
  bool catch_up = true;
};

struct LabelRule {
  std::vector<std::string> any;
  std::vector<std::string> all;
  std::vector<std::string> none;
};

struct CommentRule {
  std::string phrase;
};

struct PullRequestRule {
  std::vector<std::string> actions;
  LabelRule labels;
  std::vector<std::string> review_states;
};

// What only a rule for a forge says.
struct ForgeOptions {
  ForgeKind forge{};
  std::vector<std::string> repos;
  std::string instructions;
  bool resume = false;
  Publish publish = Publish::changes;
  std::optional<std::string> repository;
};

struct Trigger {
  std::string id;  // `on.id`, or TYPE-INDEX for a forge rule without one.
  std::variant<CronRule, LabelRule, CommentRule, PullRequestRule> on;
  RunSpec run;
  std::optional<ForgeOptions> forge;  // Absent on cron rules.
};

}  // namespace troupe
