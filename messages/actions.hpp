#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "messages/run_spec.hpp"

// A job holds no token, so it asks for each action on the forge with a file in its outbox.
namespace troupe {

struct PullRequestAction {
  std::string title;
  std::string body;
};

struct LineRemark {
  std::string path;
  int line = 0;
  std::optional<int> start_line;
  std::string body;
  std::optional<std::string> suggestion;  // This text would replace the lines.
  bool is_blocking = false;
};

struct ReviewAction {
  std::string summary;
  std::vector<LineRemark> remarks;
};

struct ReplyAction {
  std::string to;
  std::string body;
  bool resolves = false;
};

struct LabelsAction {
  std::vector<std::string> add;
  std::vector<std::string> remove;
};

struct IssueAction {
  std::string title;
  std::string body;
  std::vector<std::string> labels;
};

// A question ends its run, which then waits for an answer. It needs no forge.
struct QuestionAction {
  std::string text;
};

using Action = std::variant<PullRequestAction, ReviewAction, ReplyAction, LabelsAction, IssueAction,
                            QuestionAction>;

// An action that has been admitted is stored as its job wrote it.
struct ActionFile {
  std::string name;
  std::string text;
};

struct ActionRights {
  bool publishes = false;
  bool is_about_pull = false;
  std::vector<std::string> labels;  // ActionLimits explains this and the next.
  int issues = 0;
  std::optional<std::vector<std::string>> comment_ids;  // These are checked only if they are known.
  bool may_ask = false;
};

inline ActionRights action_rights(const RunSpec& spec) {
  const auto hosted = spec.hosted.value_or(HostedRepository{.publish = Publish::none});
  return {hosted.publish != Publish::none,
          spec.about && spec.about->subject.kind == SubjectKind::pull_request,
          hosted.actions.labels,
          hosted.actions.issues,
          std::nullopt,
          takes_messages(spec)};
}

}  // namespace troupe
