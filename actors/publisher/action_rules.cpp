#include "actors/publisher/action_rules.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/publisher/shipping_rules.hpp"
#include "drivers/actions/action_file.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

bool is_among(const std::string& label, const std::vector<std::string>& labels) {
  return std::ranges::count(labels, reading::lower_case(label), reading::lower_case) > 0;
}

LabelsAction net_effect(LabelsAction earlier, const LabelsAction& later) {
  const auto is_overruled = [&](const std::string& label) {
    return is_among(label, later.add) || is_among(label, later.remove);
  };
  std::erase_if(earlier.add, is_overruled);
  std::erase_if(earlier.remove, is_overruled);
  std::ranges::copy(later.add, std::back_inserter(earlier.add));
  std::ranges::copy(later.remove, std::back_inserter(earlier.remove));
  return earlier;
}

}  // namespace

std::vector<DueAction> due_actions(const Publication& publication) {
  std::vector<DueAction> due;
  for (const auto& [name, text] :
       publication.has_acted ? std::vector<ActionFile>() : publication.actions) {
    auto action = parse_action(text);
    if (!action || std::holds_alternative<PullRequestAction>(*action)) {
      continue;
    }
    const auto earlier = std::ranges::find_if(
        due, [](const DueAction& one) { return std::holds_alternative<LabelsAction>(one.action); });
    if (const auto* labels = std::get_if<LabelsAction>(&*action);
        labels != nullptr && earlier != due.end()) {
      earlier->action = net_effect(std::get<LabelsAction>(earlier->action), *labels);
    } else {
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
  if (publication.stop_cause && shipment.pushed.empty()) {
    return "the run was stopped";
  }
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
