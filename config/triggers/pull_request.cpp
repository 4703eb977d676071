// A rule that fires on some actions on a pull request.

#include <algorithm>
#include <array>
#include <ranges>

#include <fmt/format.h>

#include "config/document/scalars.hpp"
#include "config/forge_terms.hpp"
#include "config/triggers/label_set.hpp"

namespace troupe::triggers {
namespace {

using namespace reading;

// GitHub's names for the actions work on every forge.
constexpr auto common_actions = std::to_array<std::pair<SubjectChange, std::string_view>>({
    {SubjectChange::opened, "opened"},
    {SubjectChange::pushed, "synchronize"},
    {SubjectChange::reopened, "reopened"},
    {SubjectChange::relabelled, "labeled"},
    {SubjectChange::made_ready, "ready_for_review"},
    {SubjectChange::reviewed, "review_submitted"},
});

Names actions_on(ForgeType forge) {
  const auto common = std::views::values(common_actions);
  Names names(common.begin(), common.end());
  std::ranges::copy(terms_of(forge).pull_actions, std::back_inserter(names));
  return names;
}

bool only_removes_labels(const ForgeEvent& event) {
  return event.change == SubjectChange::relabelled && event.labels_before &&
         std::ranges::all_of(event.labels, [&](const std::string& label) {
           return std::ranges::count(*event.labels_before, label) > 0;
         });
}

class PullRequestFilter final : public EventFilter {
 public:
  // Each forge has its own words for actions, so they can be checked only if the forge is known.
  PullRequestFilter(Fields& on, std::optional<ForgeType> forge) {
    const auto actions = on["action"].required("list the actions that start a run");
    const auto states = on["reviewState"];
    actions_ = forge ? as_choices(actions, actions_on(*forge)) : as_names(actions);
    labels_ = LabelSet::read(on);
    review_states_ = as_choices(states, {"approved", "changes_requested", "commented"});
    if (states && std::ranges::count(actions_, "review_submitted") == 0) {
      states.reject("applies only to the action review_submitted; add that or remove this");
    }
  }

  Objection against(const ForgeEvent& event) const override {
    if (auto objection = against_action(event)) {
      return objection;
    }
    const bool is_any_change =
        event.action != "labeled" && std::ranges::count(actions_, event.action) > 0;
    if (only_removes_labels(event) && !is_any_change) {
      return "no label was added";
    }
    return event.change == SubjectChange::relabelled ? labels_.against_change(event)
                                                     : labels_.against(event.labels);
  }

  // A payload may not tell the labels in full, nor which of them changed.
  bool may_match(const ForgeEvent& event) const override { return !against_action(event); }

  NeededLabels needed_labels() const override { return {labels_.any, labels_.all}; }

  std::string text() const override {
    auto words = fmt::to_string(fmt::join(actions_, ", "));
    for (const auto& part : {labels_.text(), fmt::to_string(fmt::join(review_states_, ", "))}) {
      words += part.empty() ? "" : "; " + part;
    }
    return words;
  }

 private:
  Objection against_action(const ForgeEvent& event) const {
    const auto is_listed = [&](const auto& action) {
      return action.first == event.change && std::ranges::count(actions_, action.second) > 0;
    };
    if (std::ranges::count(actions_, event.action) == 0 &&
        std::ranges::none_of(common_actions, is_listed)) {
      return fmt::format("the action is {}, not {}", event.action, fmt::join(actions_, " or "));
    }
    if (event.review && !review_states_.empty() &&
        std::ranges::count(review_states_, event.review->state) == 0) {
      return "the review's state is " + event.review->state;
    }
    return std::nullopt;
  }

  std::vector<std::string> actions_;
  LabelSet labels_;
  std::vector<std::string> review_states_;
};

std::shared_ptr<const EventFilter> read_pull_request_filter(Fields& on,
                                                            std::optional<ForgeType> forge) {
  return std::make_shared<PullRequestFilter>(on, forge);
}

}  // namespace

TriggerKind pull_request() {
  return {"pull_request", EventType::pull_request, read_pull_request_filter};
}

}  // namespace troupe::triggers
