#include "actors/publisher/publication_steps.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/forge_retry_delay.hpp"
#include "actors/publisher/forge_texts.hpp"
#include "actors/publisher/shipping_rules.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/secrets/secret_mask.hpp"
#include "drivers/secrets/secrets.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "drivers/workspace/workspace.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

using repositories::Pushed;

constexpr std::size_t max_report_bytes = 1UL << 20;

// A family holds its issue until it is published, so no step is tried for ever.
constexpr int retries_on_disk = 4;         // A quarter of a minute.
constexpr int retries_on_forge = 7 * 288;  // A week.

// An error that names a delay is waited for like a forge that is down.
template <class T>
ForgeResult<T> on_disk(Result<T> result) {
  return std::move(result).map_error([](const Failure& failure) {
    using enum ForgeError::Kind;
    return failure.fault == Fault::storage
               ? ForgeError{transient, failure.message, std::chrono::seconds(1)}
               : ForgeError{refused, failure.message};
  });
}

void remark(Changes& changes, const std::string& sentence) {
  changes.message += (changes.message.empty() || sentence.empty() ? "" : " ") + sentence;
}

class Step {
 public:
  Step(Publication publication, const Config& config, ForgeClients& forges, const Host& host)
      : publication_(std::move(publication)), config_(config), forges_(forges), host_(host) {}

  NotePublication take(const std::function<Instant()>& now) && {
    auto& shipment = publication_.shipment;
    ForgeResult<Done> outcome;
    const bool is_on_disk = publication_.intent && !shipment;
    if (is_on_disk) {
      outcome = propose(shipment.emplace(Shipment{.changes = {.state = ChangeState::none}}));
    } else if (shipment && shipment->commit) {
      outcome = connect().and_then([&](Done) { return ship(*shipment); });
    } else {
      note_.finished = true;
      outcome = work_.publish == Publish::none
                    ? Done{}
                    : connect().and_then([&](Done) { return comment(); });
    }
    const bool is_unexplained = is_on_disk && !outcome && !outcome.error().retry_after;
    const bool has_tries =
        publication_.failures < (is_unexplained ? retries_on_disk : retries_on_forge);
    if (!outcome && has_tries && may_pass(outcome.error())) {
      note_.retry_at =
          now() + forge_retry_delay(publication_.failures, outcome.error().retry_after);
    } else if (!outcome && shipment) {
      give_up(*shipment, outcome.error().message);
    }
    note_.trouble = outcome ? "" : outcome.error().message;
    note_.shipment = std::move(shipment);
    return std::move(note_);
  }

 private:
  ForgeResult<Done> connect() {
    return forges_.api(work_.forge, config_).map([&](std::shared_ptr<forges::Api> api) {
      api_ = std::move(api);
      return Done{};
    });
  }

  // The config has the forge once `connect` has succeeded.
  [[nodiscard]] const forges::Driver& driver() const {
    return forges::driver_of(config_.forges.at(work_.forge).type);
  }

  // A token that lacks one right can still tell people so. One that has expired can do nothing.
  [[nodiscard]] bool may_pass(const ForgeError& error) const {
    using enum ForgeError::Kind;
    if (error.kind != denied || !api_) {
      return error.kind == transient;
    }
    const auto thread = api_->thread(subject_);
    return !thread && (thread.error().kind == denied || thread.error().kind == transient);
  }

  void give_up(Shipment& shipment, const std::string& cause) const {
    auto& changes = shipment.changes;
    shipment.commit.reset();
    shipment.other_commits.clear();
    if (note_.finished && shipment.patch.empty()) {
      remark(changes, "The status comment could not be written: " + cause + '.');
      return;
    }
    changes.state = ChangeState::kept;
    remark(changes, fmt::format("Publishing failed: {}. Put that right and use `troupe apply {}`.",
                                cause, root_.id.text));
  }

  ForgeResult<Done> propose(Shipment& shipment) {
    // The layer's own account stands if the proposal fails.
    if (root_.layer) {
      auto settled = on_disk(settle_layer(layer(), ChangeIntent::keep));
      if (!settled) {
        return failure_of(settled);
      }
      shipment.changes.files = std::move(settled->files);
    }
    free_work_tree(work_, root_.id, config_.state);
    return on_disk(starting_point(checkout_))
        .and_then([&](const std::optional<StartingPoint>& start) {
          return start ? commit_work(*start, shipment) : Done{};
        });
  }

  [[nodiscard]] std::filesystem::path layer() const {
    return root_.layer ? AttemptFolder(config_.state, *root_.layer).layer() : checkout_.baseline();
  }

  [[nodiscard]] repositories::ProposalOrder order_for(const StartingPoint& start) const {
    const auto& subject = subject_;
    const bool is_issue = subject.kind == SubjectKind::issue;
    return {
        .git = host_.find_executable("git", "/").value_or("git"),
        .folder = checkout_.work(),
        .layer = layer(),
        .in_place = !root_.layer,
        .allow_changes = publication_.spec.allow_changes,
        .secrets = granted_secrets(publication_.spec),
        .message = fmt::format("Work on {} {}\n\nMade by Troupe's run {}.\n",
                               is_issue ? "issue" : "pull request", subject.number, root_.id.text),
        .issue = is_issue && shipping_of(publication_) == Shipping::finished
                     ? std::optional(subject.number)
                     : std::nullopt,
        .as_patch = start.from_fork,
        .insists = publication_.by_hand};
  }

  // If the account cannot be learnt, the work is still worth publishing under Troupe's own name.
  ForgeResult<repositories::Committer> committer(Changes& changes) {
    if (const auto connected = connect(); !connected) {
      return failure_of(connected);
    }
    const auto& forge = config_.forges.at(work_.forge);
    repositories::Committer committer{.signoff = forge.signoff};
    auto author = forge.author ? *forge.author : api_->account(work_.repository);
    if (!author && may_pass(author.error())) {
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

  ForgeResult<Done> commit_work(const StartingPoint& start, Shipment& shipment) {
    auto& changes = shipment.changes;
    const bool ships = shipping_of(publication_) != Shipping::keep;
    auto order = order_for(start);
    if (ships) {
      auto found = committer(changes);
      if (!found) {
        return failure_of(found);
      }
      order.committer = std::move(*found);
    }
    return repositories::propose(order).and_then(
        [&](repositories::Proposal proposal) -> ForgeResult<Done> {
          const bool has_changes = proposal.commit || proposal.has_more ||
                                   !proposal.files.empty() || !proposal.withheld.empty();
          changes.state = has_changes ? ChangeState::kept : ChangeState::none;
          changes.files = std::move(proposal.files);
          changes.withheld = std::move(proposal.withheld);
          changes.hidden = std::move(proposal.hidden);
          remark(changes, proposal.remark);
          std::ranges::for_each(start.gaps, [&](const auto& gap) { remark(changes, gap); });
          if (!ships || !proposal.commit) {
            return Done{};
          }
          if (start.from_fork) {
            return repositories::patch_of(order, *proposal.commit).map([&](std::string patch) {
              attach(std::move(patch), shipment);
              return Done{};
            });
          }
          shipment.commit = proposal.commit;
          shipment.other_commits = std::move(proposal.other_commits);
          return Done{};
        });
  }

  void attach(std::string patch, Shipment& shipment) const {
    if (patch.size() > driver().max_comment_bytes / 2 || work_.publish == Publish::none ||
        reading::valid_utf8_bytes(patch) < patch.size()) {
      remark(shipment.changes,
             "Troupe never pushes to a fork, and a comment cannot hold the patch.");
    } else {
      shipment.patch = std::move(patch);
      shipment.changes.state = ChangeState::published;
    }
  }

  ForgeResult<Done> ship(Shipment& shipment) {
    const auto start = on_disk(starting_point(checkout_));
    const auto mirror = start ? mirror_of(work_, *api_, host_, config_.state) : failure_of(start);
    if (!mirror) {
      return failure_of(mirror);
    }
    const auto& branch = start->value().branch;
    const auto remains =
        branch ? repositories::has_branch(*mirror, checkout_.work(), *branch) : true;
    return remains.and_then([&](bool is_there) {
      auto from = start->value();
      if (is_there) {
        return ship_to(usual_destination(publication_, from), from, *mirror, shipment);
      }
      remark(shipment.changes,
             fmt::format("The branch {} was deleted, so the changes are on a new one.", *branch));
      from.branch.reset();
      return ship_to(std::nullopt, from, *mirror, shipment);
    });
  }

  // Failing that destination, to a branch of their own.
  ForgeResult<Done> ship_to(std::optional<Destination> destination, const StartingPoint& start,
                            const repositories::Mirror& mirror, Shipment& shipment) {
    const auto push = [&](const Destination& to) {
      return repositories::push(mirror, checkout_.work(), *shipment.commit, to.branch);
    };
    auto pushed = destination ? push(*destination) : Pushed::moved;
    if (pushed && *pushed == Pushed::moved) {
      if (destination) {
        remark(shipment.changes,
               fmt::format("The branch {} had moved, and Troupe never forces, so the "
                           "changes are on a new one.",
                           destination->branch));
      }
      destination = own_destination(publication_, start);
      pushed = push(*destination);
    }
    if (pushed && *pushed == Pushed::moved) {
      return tl::unexpected(
          ForgeError{ForgeError::Kind::refused, destination->branch + " has other commits"});
    }
    return pushed
        .and_then([&](Pushed) { return push_other_branches(*destination, mirror, shipment); })
        .and_then([&](Done) { return note_arrival(*destination, shipment); });
  }

  // They get no pull request. One that the forge refuses does not hold the main work back.
  ForgeResult<Done> push_other_branches(const Destination& destination,
                                        const repositories::Mirror& mirror,
                                        Shipment& shipment) const {
    const auto stem = destination.is_own ? destination.branch
                                         : fmt::format("{}-{}", destination.branch, root_.id.text);
    for (const auto& [name, commit] : shipment.other_commits) {
      const auto branch = fmt::format("{}-{}", stem, name);
      const auto pushed = repositories::push(mirror, checkout_.work(), commit, branch);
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

  ForgeResult<Done> note_arrival(const Destination& destination, Shipment& shipment) {
    auto& changes = shipment.changes;
    changes.branch = destination.branch;
    changes.draft = shipping_of(publication_) == Shipping::draft;
    if (destination.pull_into) {
      const auto pull = pull_for(destination, changes.draft);
      if (!pull) {
        return failure_of(pull);
      }
      changes.pull_request = pull->url;
    }
    changes.state = ChangeState::published;
    shipment.commit.reset();
    shipment.other_commits.clear();
    shipment.issue_branch = destination.is_issue_branch ? changes.branch : std::nullopt;
    return Done{};
  }

  // An issue's branch may have had a pull request before, which people have merged or closed.
  ForgeResult<forges::PullRequest> pull_for(const Destination& destination, bool draft) {
    return api_->find_pull(work_.repository, destination.branch)
        .and_then([&](const std::optional<forges::PullRequest>& found)
                      -> ForgeResult<forges::PullRequest> {
          if (found && (found->fate == PullFate::open || destination.is_own)) {
            return *found;
          }
          const auto closing = subject_.kind == SubjectKind::issue
                                   ? driver().closing_words(subject_)
                                   : fmt::format("For pull request {}.", subject_.number);
          return api_->open_pull(
              work_.repository,
              {destination.branch, *destination.pull_into, pull_title(publication_),
               masked(pull_body(publication_, closing, report(), driver())), draft});
        });
  }

  ForgeResult<std::optional<std::string>> earlier_comment() {
    if (publication_.comment || !publication_.maybe_commented) {
      return publication_.comment;
    }
    return api_->thread(subject_).map([&](const std::vector<Comment>& thread) {
      const auto own = std::ranges::find_if(thread, [&](const Comment& comment) {
        return comment.body.starts_with(mark_of(root_.id));
      });
      return own == thread.end() ? std::nullopt : std::optional(own->id);
    });
  }

  ForgeResult<Done> comment() {
    const auto text = masked(status_comment(publication_, report(), driver().max_comment_bytes));
    return earlier_comment()
        .and_then([&](const std::optional<std::string>& id) {
          if (!id) {
            return api_->add_comment(subject_, text);
          }
          auto edited = api_->edit_comment(subject_, *id, text);
          if (edited || edited.error().kind != ForgeError::Kind::absent) {
            return edited;
          }
          note_.comment_is_gone = true;  // Someone has deleted it.
          return api_->add_comment(subject_, text);
        })
        .map([&](std::string id) {
          note_.comment = std::move(id);
          return Done{};
        });
  }

  [[nodiscard]] std::string report() const {
    if (!publication_.shipment || root_.attempts.empty()) {
      return "";
    }
    const AttemptFolder folder(config_.state, {root_.id, root_.attempts.back().number});
    return masked(read_regular_file(folder.report(), max_report_bytes).value_or(""));
  }

  // The public has no business with the node's paths either.
  [[nodiscard]] std::string masked(std::string text) const {
    const auto& state = config_.state.native();
    for (auto at = text.find(state); at != std::string::npos; at = text.find(state, at + 1)) {
      text.replace(at, state.size(), "STATE");
    }
    return SecretMask(granted_secrets(publication_.spec)).masked(text);
  }

  Publication publication_;
  const Config& config_;
  ForgeClients& forges_;
  const Host& host_;
  const RunRecord& root_ = publication_.family.run;
  const HostedRepository& work_ = *publication_.spec.hosted;
  const Subject& subject_ = publication_.spec.about->subject;
  CheckoutFolder checkout_{config_.state, root_.id};
  std::shared_ptr<forges::Api> api_;
  NotePublication note_{root_.id, publication_.version};
};

}  // namespace

NotePublication take_step(Publication publication, const Config& config, ForgeClients& forges,
                          const Host& host, const std::function<Instant()>& now) {
  return Step(std::move(publication), config, forges, host).take(now);
}

}  // namespace troupe
