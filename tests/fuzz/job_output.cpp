// The input is something that a job left: a file in its outbox, its exit marker, its output, or the
// log of its git commands.

#include <algorithm>

#include "drivers/actions/action_file.hpp"
#include "drivers/attempts/exit_marker.hpp"
#include "drivers/attempts/steps.hpp"
#include "drivers/json.hpp"
#include "drivers/workspace/git_trace.hpp"
#include "messages/text/strings.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace troupe::fuzz {
namespace {

constexpr std::string_view secret = "hunter2";

bool is_title(const std::string& text) {
  return !text.empty() && text.size() <= 200 && std::ranges::none_of(text, reading::is_control);
}

bool are_labels(const std::vector<std::string>& labels) {
  return std::ranges::all_of(
      labels, [](const auto& label) { return is_title(label) && !contains(label, ","); });
}

struct IsPostable {
  bool operator()(const PullRequestAction& pull) const { return is_title(pull.title); }
  bool operator()(const ReplyAction& reply) const { return !reading::is_blank(reply.body); }
  bool operator()(const QuestionAction& asked) const { return !reading::is_blank(asked.text); }
  bool operator()(const IssueAction& issue) const {
    return is_title(issue.title) && are_labels(issue.labels);
  }
  bool operator()(const LabelsAction& labels) const {
    return are_labels(labels.add) && are_labels(labels.remove);
  }
  bool operator()(const ReviewAction& review) const {
    return std::ranges::all_of(review.remarks, [](const LineRemark& remark) {
      const auto start = remark.start_line.value_or(remark.line);
      return start > 0 && start <= remark.line && !reading::is_blank(remark.body);
    });
  }
};

void check_action(std::string_view input) {
  const auto action = parse_action(input);
  const bool is_question = action && std::holds_alternative<QuestionAction>(*action);
  require(question_in(input).has_value() == is_question, "a question is an action like any other");
  if (!action) {
    require(!action.error().empty() && is_utf8(action.error()), "a refusal says why, in UTF-8");
    return;
  }
  require(std::visit(IsPostable(), *action), "an action that is accepted can be posted");
  require(objection_to(*action, {}).has_value(), "a run without rights may do nothing");
  const auto* labels = std::get_if<LabelsAction>(&*action);
  if (labels != nullptr && !objection_to(*action, {.publishes = true, .labels = {"bug"}})) {
    const auto is_listed = [](const auto& label) { return reading::lower_case(label) == "bug"; };
    require(std::ranges::all_of(labels->add, is_listed) &&
                std::ranges::all_of(labels->remove, is_listed),
            "only the rule's labels are allowed");
  }
}

void check_marker(std::string_view input) {
  if (const auto marker = parse_marker(input)) {
    require(marker->exit_code || marker->status, "a marker says how the job ended");
    const auto text = reading::trim(input.substr(0, input.find('\0')));
    require(!parse_marker(text.substr(0, text.size() - 1)), "a torn marker is no marker");
  }
}

void check_steps(std::string_view line) {
  static const SecretMask mask({std::string(secret)});
  for (const auto& step : steps_in(line, mask)) {
    require(!contains(step.text, secret) && !contains(step.call.value_or(""), secret),
            "no escape and no colour code hides a secret from the mask");
    require(is_utf8(step.text) || !is_utf8(line), "UTF-8 stays UTF-8");
  }
}

void check_git_log(std::string_view log) {
  const auto read = [](const std::string& text) {
    return layers::overwrites_in(text, {"/work"}, false);
  };
  const auto before = read(std::string(log));
  const auto after =
      read(std::string(log) + "\nstart git checkout -- notes\ncmd_name checkout (checkout)\n");
  require(after.may_cover("notes"), "nothing that came earlier hides a command");
  require(after.all == before.all && std::ranges::includes(after.names, before.names),
          "a later command takes no earlier one back");
}

}  // namespace

void exercise(std::string_view input) {
  check_action(input);
  check_marker(input);
  check_git_log(input);
  while (!input.empty()) {
    check_steps(take_until('\n', input));
  }
}

}  // namespace troupe::fuzz
