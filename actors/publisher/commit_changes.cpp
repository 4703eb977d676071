#include <algorithm>

#include <fmt/core.h>

#include "actors/publisher/forge_texts.hpp"
#include "actors/publisher/publish_step.hpp"
#include "actors/publisher/shipping_rules.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "drivers/workspace/workspace.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

std::filesystem::path layer_of(const PublishStep& step) {
  return step.root.layer ? AttemptFolder(step.config.state, *step.root.layer).layer()
                         : step.checkout.baseline();
}

repositories::ProposalRequest order_for(const PublishStep& step, const StartingPoint& start) {
  const auto& about = step.publication.spec.about;
  const bool is_issue = about && about->subject.kind == SubjectKind::issue;
  return {.git = step.host.find_executable("git", "/").value_or("git"),
          .folder = step.checkout.work(),
          .layer = layer_of(step),
          .in_place = !step.root.layer,
          .allow_changes = step.publication.spec.allow_changes,
          .secrets = granted_secrets(step.publication.spec),
          .message = step.masked(commit_message(step.publication)),
          .issue = is_issue && shipping_of(step.publication) == Shipping::finished
                       ? std::optional(about->subject.number)
                       : std::nullopt,
          .as_patch = start.from_fork,
          .insists = step.publication.by_hand};
}

void attach(const PublishStep& step, std::string patch, Shipment& shipment) {
  if (patch.size() > step.driver().max_comment_bytes / 2 || step.hosted.publish == Publish::none ||
      reading::valid_utf8_bytes(patch) < patch.size()) {
    remark(shipment.changes, "Troupe never pushes to a fork, and a comment cannot hold the patch.");
  } else {
    shipment.patch = std::move(patch);
    shipment.changes.state = ChangeState::published;
  }
}

ForgeResult<Done> commit_work(PublishStep& step, const StartingPoint& start, Shipment& shipment) {
  auto& changes = shipment.changes;
  const bool ships = shipping_of(step.publication) != Shipping::keep;
  auto order = order_for(step, start);
  if (ships) {
    auto found = find_committer(step, changes);
    if (!found) {
      return failure_of(found);
    }
    order.committer = std::move(*found);
  }
  return repositories::propose(order).and_then(
      [&](repositories::Proposal proposal) -> ForgeResult<Done> {
        if (ships && start.draft_base &&
            !proposal.has_more) {  // The draft has to be told of the end.
          proposal.commit = proposal.commit.value_or(start.commit);
        }
        const bool has_changes = proposal.commit || proposal.has_more || !proposal.files.empty() ||
                                 !proposal.withheld.empty();
        changes.state = has_changes ? ChangeState::kept : ChangeState::none;
        changes.files = std::move(proposal.files);
        changes.withheld = std::move(proposal.withheld);
        changes.hidden = std::move(proposal.hidden);
        changes.unlisted = proposal.unlisted;
        remark(changes, proposal.remark);
        std::ranges::for_each(start.gaps,
                              [&](const auto& missing_part) { remark(changes, missing_part); });
        if (!ships || !proposal.commit) {
          return Done{};
        }
        if (start.from_fork) {
          return repositories::patch_of(order, *proposal.commit).map([&](std::string patch) {
            attach(step, std::move(patch), shipment);
            return Done{};
          });
        }
        shipment.commit = proposal.commit;
        shipment.other_commits = std::move(proposal.other_commits);
        return Done{};
      });
}

}  // namespace

// If the account cannot be learnt, the work is still worth publishing under Troupe's own name.
ForgeResult<repositories::Committer> find_committer(PublishStep& step, Changes& changes) {
  if (const auto connected = step.connect(); !connected) {
    return failure_of(connected);
  }
  const auto& forge = step.config.forges.at(step.hosted.forge);
  repositories::Committer committer{.signoff = forge.signoff};
  auto author = forge.author ? *forge.author : step.api->account(step.hosted.repository);
  if (!author && step.may_pass(author.error())) {
    author.error().retry_after = author.error().retry_after.value_or(std::chrono::seconds(1));
    return failure_of(author);
  }
  if (author) {
    committer.author = std::move(*author);
  } else {
    remark(changes, "The commits belong to no account: " + author.error().message + '.');
  }
  if (forge.signing_key) {
    auto key = read_secret(*forge.signing_key);
    if (!key) {
      return tl::unexpected(ForgeError{ForgeError::Kind::refused,
                                       "the signing key cannot be had, since " + key.error()});
    }
    committer.signing_key = std::move(*key);
  }
  return committer;
}

ForgeResult<Done> commit_changes(PublishStep& step, Shipment& shipment) {
  // The layer's own account stands if the proposal fails.
  if (step.root.layer) {
    auto settled = on_disk(settle_layer(layer_of(step), ChangeIntent::keep));
    if (!settled) {
      return failure_of(settled);
    }
    shipment.changes.files = std::move(settled->files);
    shipment.changes.unlisted.files = settled->unlisted.files;
  }
  free_work_tree(step.hosted, step.root.id, step.config.state);
  return on_disk(starting_point(step.checkout))
      .and_then([&](const std::optional<StartingPoint>& start) {
        return start ? commit_work(step, *start, shipment) : Done{};
      });
}

}  // namespace troupe
