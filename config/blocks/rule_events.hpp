#pragma once

#include <optional>

#include "config/document/value.hpp"
#include "config/trigger.hpp"

// The keys of `on` that belong to each type of rule.
namespace troupe::reading {

CronRule read_cron_rule(Fields& on, const cctz::time_zone& default_zone);
LabelRule read_label_rule(Fields& on);
CommentRule read_comment_rule(Fields& on);

// Each forge has its own words for actions, so they can be checked only if the forge is known.
PullRequestRule read_pull_request_rule(Fields& on, std::optional<ForgeKind> forge);

}  // namespace troupe::reading
