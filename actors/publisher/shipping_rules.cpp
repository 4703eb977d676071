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

bool is_unfinished(const RunHistory& family) {
  const auto review = family.run.loop ? family.run.loop->state : LoopState::no_match;
  return review == LoopState::blocked || was_stopped_by_a_limit(family.run) ||
         (review == LoopState::incomplete &&
          std::ranges::any_of(family.members, was_stopped_by_a_limit));
}

}  // namespace

Shipping shipping_of(const Publication& publication) {
  if (publication.spec.hosted->publish != Publish::changes) {
    return publication.by_hand ? Shipping::finished : Shipping::keep;
  }
  if (is_unfinished(publication.family)) {
    return Shipping::draft;  // Also by hand, which then only repeats what the forge had refused.
  }
  return publication.intent == ChangeIntent::apply ? Shipping::finished : Shipping::keep;
}

std::optional<Destination> usual_destination(const Publication& publication,
                                             const StartingPoint& start) {
  const auto& subject = publication.spec.about->subject;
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
  const auto& subject = publication.spec.about->subject;
  const auto& [root, attempt] = publication.first;
  const bool is_draft = shipping_of(publication) == Shipping::draft;
  const bool is_issue = subject.kind == SubjectKind::issue;
  return {.branch = fmt::format("troupe/{}-{}-{}{}", is_issue ? "issue" : "pull", subject.number,
                                root.text, attempt > 1 ? fmt::format("-{}", attempt) : ""),
          .pull_into = start.branch.value_or(start.base_branch),
          .is_issue_branch = is_issue && !is_draft && !start.branch,
          .is_own = true};
}

}  // namespace troupe
