#include "actors/publisher/shipping_rules.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "drivers/git/names.hpp"

namespace troupe {
namespace {

bool was_stopped_by_a_limit(const RunRecord& run) {
  return run.verdict && is_stop_by_a_limit(*run.verdict);
}

bool is_unfinished(const RunHistory& family) {
  const auto review = family.run.loop ? family.run.loop->state : LoopState::no_match;
  return review == LoopState::blocked || was_stopped_by_a_limit(family.run) ||
         (review == LoopState::incomplete &&
          std::ranges::any_of(family.members, was_stopped_by_a_limit));
}

// A rule's id may have dots where git allows none.
std::string branch_without_subject(const RunRecord& root) {
  auto branch = "troupe/" + root.origin.trigger.value_or(root.id.text);
  branch += root.origin.source == Source::webhook ? '-' + root.id.text : "";
  if (!is_ref_name("refs/heads/" + branch)) {
    std::ranges::replace(branch, '.', '-');
  }
  return branch;
}

std::string own_branch(const Publication& publication) {
  const auto& [root, attempt] = publication.first;
  const auto& run = publication.family.run;
  const auto& about = publication.spec.about;
  if (!about && (!run.origin.trigger || run.origin.source == Source::webhook)) {
    return fmt::format("{}-{}", branch_without_subject(run), attempt);
  }
  const bool is_issue = about && about->subject.kind == SubjectKind::issue;
  const auto* const kind = is_issue ? "issue" : "pull";
  const auto stem = about ? fmt::format("troupe/{}-{}", kind, about->subject.number)
                          : branch_without_subject(run);
  return fmt::format("{}-{}{}", stem, root.text, attempt > 1 ? fmt::format("-{}", attempt) : "");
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
  const auto& about = publication.spec.about;
  if (start.draft_base && start.branch) {
    return Destination{.branch = *start.branch,
                       .pull_into = start.base_branch,
                       .is_issue_branch = about && about->subject.kind == SubjectKind::issue &&
                                          shipping_of(publication) == Shipping::finished &&
                                          start.base_branch == start.default_branch};
  }
  if (!about && !start.branch) {
    return Destination{.branch = branch_without_subject(publication.family.run),
                       .pull_into = start.base_branch,
                       .must_be_new = true};
  }
  if (shipping_of(publication) == Shipping::draft || start.branch == start.default_branch) {
    return std::nullopt;
  }
  if (!about) {
    return Destination{.branch = *start.branch, .pull_into = start.base_branch};
  }
  if (about->subject.kind == SubjectKind::pull_request) {
    return Destination{start.branch.value_or("")};
  }
  return Destination{.branch = start.branch.value_or(issue_branch(about->subject)),
                     .pull_into = start.default_branch,
                     .is_issue_branch = true};
}

Destination own_destination(const Publication& publication, const StartingPoint& start) {
  const auto& about = publication.spec.about;
  const bool is_draft = shipping_of(publication) == Shipping::draft;
  const bool is_issue = about && about->subject.kind == SubjectKind::issue;
  return {.branch = own_branch(publication),
          .pull_into = start.branch.value_or(start.base_branch),
          .is_issue_branch = is_issue && !is_draft && !start.branch,
          .is_own = true};
}

std::optional<Subject> comment_place(const Publication& publication) {
  const auto& spec = publication.spec;
  const auto& shipment = publication.shipment;
  if (spec.hosted->publish == Publish::none) {
    return std::nullopt;
  }
  if (spec.about) {
    return spec.about->subject;
  }
  return shipment && shipment->updates_pull ? pull_with_changes(publication, *shipment)
                                            : std::nullopt;
}

std::optional<Subject> pull_with_changes(const Publication& publication, const Shipment& shipment) {
  const auto& spec = publication.spec;
  if (shipment.pull_number) {
    return Subject{spec.hosted->repository, SubjectKind::pull_request, *shipment.pull_number};
  }
  return spec.about && !shipment.pushed.empty() ? std::optional(spec.about->subject) : std::nullopt;
}

bool is_undelivered(const Publication& publication, const Shipment& shipment) {
  const auto& changes = shipment.changes;
  return shipping_of(publication) != Shipping::keep &&
         (changes.state == ChangeState::kept || (changes.draft && shipment.is_stacked));
}

}  // namespace troupe
