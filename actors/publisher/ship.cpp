#include <fmt/core.h>

#include "actors/publisher/action_rules.hpp"
#include "actors/publisher/forge_texts.hpp"
#include "actors/publisher/publish_step.hpp"
#include "actors/publisher/shipping_rules.hpp"
#include "actors/runs/forge_events.hpp"
#include "drivers/repositories/workflows.hpp"

namespace troupe {
namespace {

using repositories::Pushed;

// On some forges the title makes a draft. The body is changed before it, since the event of a
// draft's end must show that Troupe has finished it.
ForgeResult<Done> rewrite_pull(PublishStep& step, const Item& now, bool finishes_draft) {
  const auto title = step.masked(pull_title(step.publication));
  const bool is_own_text = now.body.starts_with(forges::mark_start);
  const auto body = is_own_text
                        ? step.masked(pull_body(step.publication, step.report(), step.driver()))
                        : now.body;
  auto edited = is_own_text
                    ? step.api->edit_item(now.subject, now.is_draft ? now.title : title, body)
                    : Done{};
  if (!edited || !finishes_draft || !now.is_draft) {
    return edited;
  }
  return step.api->edit_item(now.subject, title, body).and_then([&](Done) {
    return step.api->mark_ready(now.subject);
  });
}

// A later run on the same issue or rule may describe the whole anew, and the continuation of a
// draft always does.
ForgeResult<Done> describe_anew(PublishStep& step, const forges::PullRequest& pull,
                                bool continues_draft) {
  if (!continues_draft && !wanted_description(step.publication)) {
    return Done{};
  }
  const bool finishes = continues_draft && shipping_of(step.publication) == Shipping::finished;
  auto edited = step.api->item({step.hosted.repository, SubjectKind::pull_request, pull.number})
                    .and_then([&](const Item& now) { return rewrite_pull(step, now, finishes); });
  return edited || finishes || step.may_pass(edited.error()) ? edited : Done{};
}

// A merge may close each issue that is linked, so work of which some was withheld links none.
std::optional<std::int64_t> finished_issue(const Publication& publication, const Changes& changes) {
  const auto& about = publication.spec.about;
  return about && about->subject.kind == SubjectKind::issue && changes.withheld.empty()
             ? std::optional(about->subject.number)
             : std::nullopt;
}

// An issue's branch may have had a pull request before, which people have merged or closed.
ForgeResult<forges::PullRequest> pull_for(PublishStep& step, const Destination& destination,
                                          const StartingPoint& start, const Changes& changes) {
  return step.api->find_pull(step.hosted.repository, destination.branch)
      .and_then([&](const std::optional<forges::PullRequest>& found)
                    -> ForgeResult<forges::PullRequest> {
        if (found && (found->fate == PullFate::open || destination.is_own)) {
          return (destination.is_own ? Done{}
                                     : describe_anew(step, *found, start.draft_base.has_value()))
              .map([&](Done) { return *found; });
        }
        return step.api->open_pull(
            step.hosted.repository,
            {destination.branch, *destination.pull_into, step.masked(pull_title(step.publication)),
             step.masked(pull_body(step.publication, step.report(), step.driver())), changes.draft,
             finished_issue(step.publication, changes)});
      });
}

ForgeResult<Done> note_arrival(PublishStep& step, const Destination& destination,
                               const StartingPoint& start, Shipment& shipment) {
  auto& changes = shipment.changes;
  changes.branch = destination.branch;
  changes.draft = shipping_of(step.publication) == Shipping::draft;
  if (destination.pull_into) {
    const auto pull = pull_for(step, destination, start, changes);
    if (!pull) {
      return failure_of(pull);
    }
    changes.pull_request = pull->url;
    shipment.pull_number = pull->number;
    shipment.is_stacked = destination.pull_into == start.branch;
    shipment.updates_pull = destination.branch == start.branch;
  }
  changes.state = ChangeState::published;
  shipment.pushed = std::exchange(shipment.commit, std::nullopt).value();
  shipment.other_commits.clear();
  shipment.issue_branch = destination.is_issue_branch ? changes.branch : std::nullopt;
  return Done{};
}

// They get no pull request. One that the forge refuses does not hold the main work back.
ForgeResult<Done> push_other_branches(const PublishStep& step, const Destination& destination,
                                      const repositories::Mirror& mirror, Shipment& shipment) {
  const auto stem = destination.is_own
                        ? destination.branch
                        : fmt::format("{}-{}", destination.branch, step.root.id.text);
  for (const auto& [name, commit] : shipment.other_commits) {
    const auto branch = fmt::format("{}-{}", stem, name);
    const auto pushed = repositories::push(mirror, step.checkout.work(), commit, branch);
    if (!pushed && pushed.error().kind == ForgeError::Kind::transient) {
      return failure_of(pushed);
    }
    if (pushed == Pushed::arrived) {
      shipment.changes.other_branches.push_back(branch);
    } else {
      remark(shipment.changes,
             fmt::format("The branch {} could not be pushed; `troupe diff` shows its commits.",
                         branch));
    }
  }
  return Done{};
}

// If a push is refused only because the base branch's workflows have changed, the shipment gets a
// commit that has those too.
ForgeResult<Pushed> push_work(PublishStep& step, const Destination& to,
                              const repositories::Mirror& mirror, Shipment& shipment) {
  auto& commit = shipment.commit.value();
  auto pushed = repositories::push(mirror, step.checkout.work(), commit, to.branch,
                                   to.must_be_new ? repositories::IfBranchExists::leave_it
                                                  : repositories::IfBranchExists::add_to_it);
  if (pushed || !to.pull_into || !repositories::is_refused_for_workflows(pushed.error())) {
    return pushed;
  }
  Changes already_remarked;
  return find_committer(step, already_remarked)
      .and_then([&](const repositories::Committer& committer) {
        return repositories::with_present_workflows(mirror, step.checkout.work(), commit,
                                                    to.pull_into.value(), committer);
      })
      .and_then([&](std::string newer) {
        commit = std::move(newer);
        return pushed;
      });
}

// Failing that destination, to a branch of their own.
ForgeResult<Done> ship_to(PublishStep& step, std::optional<Destination> destination,
                          const StartingPoint& start, const repositories::Mirror& mirror,
                          Shipment& shipment) {
  const auto push = [&](const Destination& to) { return push_work(step, to, mirror, shipment); };
  auto pushed = destination ? push(*destination) : Pushed::moved;
  if (pushed && *pushed == Pushed::moved) {
    if (destination && !destination->must_be_new) {
      remark(shipment.changes,
             fmt::format("The branch {} had moved, and Troupe never forces, so the "
                         "changes are on a new one.",
                         destination->branch));
    }
    destination = own_destination(step.publication, start);
    pushed = push(*destination);
  }
  if (pushed && *pushed == Pushed::moved) {
    return tl::unexpected(
        ForgeError{ForgeError::Kind::refused, destination->branch + " has other commits"});
  }
  return pushed
      .and_then([&](Pushed) { return push_other_branches(step, *destination, mirror, shipment); })
      .and_then([&](Done) { return note_arrival(step, *destination, start, shipment); });
}

// A new pull request from a closed one's branch would propose again what people have just turned
// down.
ForgeResult<std::optional<std::string>> why_not_shipped(const PublishStep& step,
                                                        const StartingPoint& start,
                                                        const std::optional<Item>& now) {
  const auto& about = step.publication.spec.about;
  if (step.publication.by_hand) {
    return std::nullopt;
  }
  if (step.publication.stop_cause) {
    return "it was stopped";
  }
  auto cause = now ? runs::why_unwanted(*about, *now, true) : std::nullopt;
  if (!start.branch || (!about && step.root.continues) || (about && (!cause || now.value().head))) {
    return cause;
  }
  return step.api->find_pull(step.hosted.repository, *start.branch)
      .map([&](const auto& pull) -> std::optional<std::string> {
        const auto fate = pull ? pull->fate : PullFate::open;
        if (about) {  // A merge closes the issue too, and is no reason to drop further work.
          return fate == PullFate::merged ? std::nullopt : cause;
        }
        return fate == PullFate::closed
                   ? std::optional<std::string>("the pull request that it builds on was closed")
                   : std::nullopt;
      });
}

ForgeResult<Done> try_to_ship(PublishStep& step, Shipment& shipment) {
  const auto start = on_disk(starting_point(step.checkout));
  const auto mirror =
      start ? mirror_of(step.hosted, *step.api, step.host, step.config.state) : failure_of(start);
  if (!mirror) {
    return failure_of(mirror);
  }
  const auto now = present_state(step.publication.spec, *step.api);
  const auto unwanted = now ? why_not_shipped(step, start->value(), *now) : failure_of(now);
  if (!unwanted) {
    return failure_of(unwanted);
  }
  if (*unwanted) {
    remark(shipment.changes,
           fmt::format("The work is not published, since {} meanwhile.", **unwanted));
    shipment.commit.reset();
    shipment.other_commits.clear();
    return Done{};
  }
  const auto& branch = start->value().branch;
  const bool is_merged = *now && (*now)->fate == PullFate::merged;
  const auto remains = branch && !is_merged
                           ? repositories::has_branch(*mirror, step.checkout.work(), *branch)
                           : !is_merged;
  return remains.and_then([&](bool is_there) {
    auto from = start->value();
    if (is_there) {
      return ship_to(step, usual_destination(step.publication, from), from, *mirror, shipment);
    }
    remark(shipment.changes,
           is_merged ? "The pull request had been merged, so the changes are in a new one."
                     : fmt::format("The branch {} was deleted, so the changes are on a new one.",
                                   *branch));
    from.branch.reset();
    return ship_to(step, std::nullopt, from, *mirror, shipment);
  });
}

}  // namespace

// A commit must be on record as Troupe's before its push, so a new one waits for the next step.
ForgeResult<Done> ship(PublishStep& step, Shipment& shipment) {
  auto before = shipment;
  auto shipped = try_to_ship(step, shipment);
  if (shipped || shipment.commit == before.commit) {
    return shipped;
  }
  before.commit = shipment.commit;
  shipment = std::move(before);
  remark(shipment.changes,
         "The workflows on the base branch had changed, and the forge takes the branch only with a "
         "further commit that has them.");
  return Done{};
}

}  // namespace troupe
