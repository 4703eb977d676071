#include "config/blocks/rule_events.hpp"

#include <algorithm>

#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "config/forge_terms.hpp"

namespace troupe::reading {
namespace {

std::vector<std::string> read_choices(const Value& list, const Names& valid) {
  if (list.is(Node::Kind::list) && list.is_empty()) {
    list.reject("is empty, so the rule could never fire; " + offer(valid));
  }
  std::vector<std::string> chosen;
  for (const auto& item : list.items()) {
    assign(chosen.emplace_back(), as_one_of(item.required(offer(valid)), valid));
  }
  return chosen;
}

LabelRule read_labels(Fields& on) {
  return {.any = as_names(on["any"]), .all = as_names(on["all"]), .none = as_names(on["none"])};
}

}  // namespace

CronRule read_cron_rule(Fields& on, const cctz::time_zone& default_zone) {
  CronRule rule{.zone = as_zone(on["timezone"]).value_or(default_zone)};
  assign(rule.catch_up, as_flag(on["catchUp"]));
  const auto value = on["pattern"].required(R"(say when to run, as in "0 3 * * *")");
  if (const auto text = as_text(value)) {
    if (auto pattern = CronPattern::parse(*text)) {
      rule.pattern = std::move(*pattern);
    } else {
      value.reject("cannot be " + quote(*text) + ": " + pattern.error());
    }
  }
  return rule;
}

LabelRule read_label_rule(Fields& on) {
  if (on["any"].is_empty() && on["all"].is_empty()) {
    on.whole().reject("needs at least one label in any or all");
  }
  return read_labels(on);
}

CommentRule read_comment_rule(Fields& on) {
  const auto phrase = on["phrase"].required(R"(give the words that start a run, as in "@troupe")");
  return {.phrase = as_name(phrase).value_or("")};
}

PullRequestRule read_pull_request_rule(Fields& on, std::optional<ForgeKind> forge) {
  const auto actions = on["action"].required("list the actions that start a run");
  const auto states = on["reviewState"];
  PullRequestRule rule{
      .actions = forge ? read_choices(actions, terms_of(*forge).pull_actions) : as_names(actions),
      .labels = read_labels(on),
      .review_states = read_choices(states, {"approved", "changes_requested", "commented"}),
  };
  if (states && std::ranges::count(rule.actions, "review_submitted") == 0) {
    states.reject("applies only to the action review_submitted; add that or remove this");
  }
  return rule;
}

}  // namespace troupe::reading
