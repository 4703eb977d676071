#include "actors/publisher/shipping_rules.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace troupe {
namespace {

bool was_stopped_by_a_limit(const RunRecord& run) {
  const auto reason = run.verdict.value_or(Verdict{}).reason;
  return run.state == RunState::timed_out || reason == Reason::turn_budget ||
         reason == Reason::token_budget || reason == Reason::cost_budget;
}

}  // namespace

Shipping shipping_of(const Publication& publication) {
  const auto& [run, timeline, members, behind] = publication.family;
  if (publication.by_hand) {
    return Shipping::finished;
  }
  if (publication.spec.forge->publish != Publish::changes) {
    return Shipping::keep;
  }
  if (publication.intent == ChangeIntent::apply) {
    return Shipping::finished;
  }
  const bool is_blocked = run.loop && run.loop->state == LoopState::blocked;
  return is_blocked || was_stopped_by_a_limit(run) ||
                 std::ranges::any_of(members, was_stopped_by_a_limit)
             ? Shipping::draft
             : Shipping::keep;
}

std::optional<Destination> usual_destination(const Publication& publication,
                                             const StartingPoint& start) {
  const auto& subject = publication.spec.forge->subject;
  if (shipping_of(publication) == Shipping::draft || start.branch == start.default_branch) {
    return std::nullopt;
  }
  if (subject.kind == SubjectKind::pull_request) {
    return Destination{start.branch.value_or("")};
  }
  return Destination{.branch = start.branch.value_or(issue_branch(subject)),
                     .pull_into = start.default_branch,
                     .is_issue_branch = true};
}

Destination own_destination(const Publication& publication, const StartingPoint& start) {
  const auto& subject = publication.spec.forge->subject;
  const auto& [root, attempt] = publication.first;
  const bool is_draft = shipping_of(publication) == Shipping::draft;
  const bool is_issue = subject.kind == SubjectKind::issue;
  return {.branch = fmt::format("troupe/{}-{}-{}{}", is_issue ? "issue" : "pull", subject.number,
                                root.text, attempt > 1 ? fmt::format("-{}", attempt) : ""),
          .pull_into = start.branch.value_or(start.default_branch),
          .is_issue_branch = is_issue && !is_draft && !start.branch,
          .is_own = true};
}

}  // namespace troupe
