#include "actors/publisher/action_rules.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/publisher/shipping_rules.hpp"
#include "drivers/actions/action_file.hpp"
#include "messages/text/strings.hpp"

namespace troupe {

std::vector<DueAction> due_actions(const Publication& publication) {
  std::vector<DueAction> due;
  for (const auto& [name, text] :
       publication.has_acted ? std::vector<ActionFile>() : publication.actions) {
    if (auto action = parse_action(text);
        action && !std::holds_alternative<PullRequestAction>(*action)) {
      due.push_back({name, std::move(*action)});
    }
  }
  return due;
}

std::optional<PullRequestAction> wanted_description(const Publication& publication) {
  std::optional<PullRequestAction> wanted;
  for (const auto& file : publication.actions) {
    if (const auto action = parse_action(file.text);
        action && std::holds_alternative<PullRequestAction>(*action)) {
      wanted = std::get<PullRequestAction>(*action);
    }
  }
  return wanted;
}

std::optional<std::string> why_no_actions(const Publication& publication,
                                          const Shipment& shipment) {
  const auto shipping = shipping_of(publication);
  if (publication.intent != ChangeIntent::apply || shipping == Shipping::draft) {
    return "the work was not finished";
  }
  const auto& changes = shipment.changes;
  if (shipping == Shipping::finished && changes.state == ChangeState::kept &&
      !changes.files.empty()) {
    return "the changes were not published; `troupe apply` does both";
  }
  return std::nullopt;
}

bool has_pushed_to_subject(const Shipment& shipment) {
  return !shipment.pushed.empty() && !shipment.pull_number;
}

LabelEdit label_edit(const Item& item, const LabelsAction& wanted) {
  const auto is_among = [](const std::string& label, const std::vector<std::string>& labels) {
    return std::ranges::count(labels, reading::lower_case(label), reading::lower_case) > 0;
  };
  LabelEdit edit{item.subject};
  std::ranges::copy_if(wanted.add, std::back_inserter(edit.add),
                       [&](const auto& label) { return !is_among(label, item.labels); });
  std::ranges::copy_if(item.labels, std::back_inserter(edit.remove),
                       [&](const auto& label) { return is_among(label, wanted.remove); });
  return edit;
}

forges::CommitStatus final_status(const Publication& publication, const ActionProgress& progress) {
  using enum forges::StatusState;
  const auto with = [&](forges::StatusState state, const std::string& words) {
    return forges::CommitStatus{.name = publication.spec.about.value().status.value(),
                                .state = state,
                                .description = std::string(forges::status_prefix) + words};
  };
  if (!progress.blocking) {
    return with(error, "there is no review");
  }
  return *progress.blocking == 0
             ? with(success, "no remark is blocking")
             : with(failure, fmt::format("{} blocking {}", *progress.blocking,
                                         *progress.blocking == 1 ? "remark" : "remarks"));
}

}  // namespace troupe
