#include "drivers/actions/action_file.hpp"

#include <algorithm>
#include <climits>

#include <fnmatch.h>

#include "drivers/json_members.hpp"
#include "messages/outbox.hpp"
#include "messages/text/strings.hpp"
#include "messages/text/wording.hpp"

namespace troupe {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ActionRights, publishes, is_about_pull, labels,
                                                issues, comment_ids, may_ask)

namespace {

constexpr std::size_t max_title_bytes = 200;
constexpr std::size_t max_label_bytes = 50;
constexpr std::size_t max_labels = 20;
constexpr std::size_t max_remarks = 100;
constexpr std::size_t max_suggestion_bytes = 16UL << 10;
constexpr std::size_t max_question_bytes = 32UL << 10;

// Members reads one JSON object, and keeps the first problem. Asking for a key makes it valid.
class Members {
 public:
  Members(const Json& object, std::string where, std::optional<std::string>& problem)
      : object_(object), where_(std::move(where)), problem_(problem) {}

  const Json& operator[](const char* key) {
    known_.emplace_back(key);
    return lenient::member(object_, key);
  }

  void require(bool holds, std::string_view key, const std::string& wanted) {
    if (!holds && !problem_) {
      problem_ = '`' + where_ + std::string(key) + "` " + wanted;
    }
  }

  std::string text(const char* key) {
    const auto& value = (*this)[key];
    require(value.is_null() || value.is_string(), key, "must be text");
    return std::string(lenient::text_of(value));
  }

  std::string words(const char* key) {
    auto value = text(key);
    require(!reading::trim(value).empty(), key, "must have some text");
    return value;
  }

  std::string title() {
    std::string value(reading::trim(words("title")));
    require(value.size() <= max_title_bytes && std::ranges::none_of(value, reading::is_control),
            "title", "must be one line of at most 200 bytes");
    return value;
  }

  bool flag(const char* key) {
    const auto& value = (*this)[key];
    require(value.is_null() || value.is_boolean(), key, "must be true or false");
    return value == true;
  }

  std::optional<int> line(const char* key) {
    const auto& value = (*this)[key];
    const bool fits = value.is_number_integer() && value > 0 && value <= INT_MAX;
    require(fits || value.is_null(), key, "must be a line's number, from 1");
    return fits ? std::optional(value.get<int>()) : std::nullopt;
  }

  // Several forges take a comma for the end of a label.
  std::vector<std::string> labels(const char* key) {
    const auto& list = (*this)[key];
    require(list.is_null() || (list.is_array() && list.size() <= max_labels), key,
            "must be a list of at most 20 labels");
    std::vector<std::string> names;
    for (const auto& item : list) {
      const auto& name = names.emplace_back(reading::trim(lenient::text_of(item)));
      require(!name.empty() && name.size() <= max_label_bytes &&
                  name.find_first_of(",;") == std::string::npos &&
                  std::ranges::none_of(name, reading::is_control),
              key, "must have names of 1 to 50 bytes, with no comma or semicolon");
    }
    return names;
  }

  void reject_unknown() {
    for (const auto& member : object_.items()) {
      require(std::ranges::count(known_, member.key()) > 0, reading::excerpt(member.key()),
              "is an unknown key; " + reading::suggest(member.key(), known_));
    }
  }

  Members item(const Json& object, const std::string& name) {
    require(object.is_object(), name, "must be an object");
    return {object, name + '.', problem_};
  }

 private:
  const Json& object_;
  std::string where_;
  std::optional<std::string>& problem_;
  reading::Names known_;
};

LineRemark read_line_remark(Members members) {
  LineRemark remark{.path = members.words("path"),
                    .line = members.line("line").value_or(0),
                    .start_line = members.line("startLine"),
                    .body = members.words("body"),
                    .is_blocking = members.flag("blocking")};
  if (members["suggestion"].is_string()) {
    remark.suggestion = members.text("suggestion");
  }
  members.require(members.text("suggestion").size() <= max_suggestion_bytes, "suggestion",
                  "must have at most 16 KiB");
  members.require(remark.line > 0, "line", "is missing; count it in the new file");
  members.require(remark.start_line <= remark.line, "startLine", "must not be after `line`");
  members.reject_unknown();
  remark.path.erase(0, remark.path.starts_with("./") ? 2 : 0);
  remark.start_line = remark.start_line == remark.line ? std::nullopt : remark.start_line;
  return remark;
}

ReviewAction read_review_action(Members& members) {
  ReviewAction review{members.text("summary")};
  const auto& list = members["comments"];
  const bool is_list = list.is_array() && list.size() <= max_remarks;
  members.require(is_list || list.is_null(), "comments", "must be a list of at most 100 remarks");
  for (std::size_t at = 0; is_list && at < list.size(); ++at) {
    review.remarks.push_back(
        read_line_remark(members.item(list[at], "comments[" + std::to_string(at) + ']')));
  }
  return review;
}

ReplyAction read_reply_action(Members& members) {
  const auto& to = members["to"];
  members.require(to.is_string() || to.is_number_integer(), "to",
                  "must be the `id` of a comment in the event");
  return {as_words(to), members.words("body"), members.flag("resolve")};
}

LabelsAction read_labels_action(Members& members) {
  LabelsAction action{members.labels("add"), members.labels("remove")};
  members.require(std::ranges::find_first_of(action.add, action.remove) == action.add.end(),
                  "remove", "must not have a label of `add`");
  return action;
}

Action read_action(Members& members) {
  const auto type = members.text("type");
  if (type == "pull-request") {
    return PullRequestAction{members.title(), members.text("body")};
  }
  if (type == "review") {
    return read_review_action(members);
  }
  if (type == "reply") {
    return read_reply_action(members);
  }
  if (type == "labels") {
    return read_labels_action(members);
  }
  if (type == "question") {
    QuestionAction question{members.words("text")};
    members.require(question.text.size() <= max_question_bytes, "text", "must have at most 32 KiB");
    return question;
  }
  members.require(
      type == "issue", "type",
      "is missing or unknown; " + reading::suggest(type, {"pull-request", "review", "reply",
                                                          "labels", "issue", "question"}));
  return IssueAction{members.title(), members.text("body"), members.labels("labels")};
}

using Objection = std::optional<std::string>;

struct RightsCheck {
  const ActionRights& rights;

  [[nodiscard]] Objection against(const std::vector<std::string>& labels) const {
    for (const auto& label : labels) {
      const auto allows = [&](const std::string& glob) {
        return ::fnmatch(glob.c_str(), label.c_str(), FNM_CASEFOLD) == 0;
      };
      if (std::ranges::none_of(rights.labels, allows)) {
        return "the label " + reading::quote(label) +
               " is not among the rule's `actions.labels`: " + to_text(Json(rights.labels));
      }
    }
    return std::nullopt;
  }

  Objection operator()(const PullRequestAction& /*action*/) const { return std::nullopt; }

  Objection operator()(const QuestionAction& /*question*/) const {
    return rights.may_ask ? Objection()
                          : "a command, a follow-up and a stranger's run cannot ask a question";
  }

  Objection operator()(const ReviewAction& /*action*/) const {
    return rights.is_about_pull ? Objection() : "this run is about no pull request";
  }

  Objection operator()(const ReplyAction& reply) const {
    if (rights.is_about_pull && rights.comment_ids &&
        std::ranges::count(*rights.comment_ids, reply.to) == 0) {
      return "no comment on this pull request has the id " + reading::quote(reply.to);
    }
    return (*this)(ReviewAction{});
  }

  Objection operator()(const LabelsAction& action) const {
    const auto objection = against(action.add);
    return objection ? objection : against(action.remove);
  }

  Objection operator()(const IssueAction& issue) const {
    return rights.issues > 0 ? against(issue.labels)
                             : "the rule's `actions.issues` allows no issue";
  }
};

}  // namespace

tl::expected<Action, std::string> parse_action(std::string_view text) {
  const auto object = parse_foreign(text);
  if (!object.is_object()) {
    return tl::unexpected<std::string>(
        R"(it is not valid JSON, or no object such as {"type": "labels", "add": ["bug"]})");
  }
  std::optional<std::string> problem;
  Members members(object, "", problem);
  auto action = read_action(members);
  members.reject_unknown();
  return problem ? tl::expected<Action, std::string>(tl::unexpect, *problem) : std::move(action);
}

std::optional<std::string> objection_to(const Action& action, const ActionRights& rights) {
  return rights.publishes || std::holds_alternative<QuestionAction>(action)
             ? std::visit(RightsCheck{rights}, action)
             : "this run publishes nothing on a forge";
}

std::optional<std::string> question_in(std::string_view text) {
  const auto action =
      text.size() > max_action_bytes ? std::nullopt : std::optional(parse_action(text));
  const auto* question = action && *action ? std::get_if<QuestionAction>(&**action) : nullptr;
  return question == nullptr ? std::nullopt : std::optional(question->text);
}

std::string encode_rights(const ActionRights& rights) { return to_text(Json(rights)); }

std::optional<ActionRights> decode_rights(std::string_view text) {
  return from_text<ActionRights>(text);
}

}  // namespace troupe
