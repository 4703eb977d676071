// Each action leaves a mark on the forge, or changes nothing when it is repeated. So a step whose
// answer was lost can be taken again.

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "actors/publisher/action_rules.hpp"
#include "actors/publisher/markdown_parts.hpp"
#include "actors/publisher/publish_step.hpp"
#include "actors/publisher/review_plan.hpp"
#include "actors/publisher/shipping_rules.hpp"
#include "actors/runs/forge_events.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_searched_issues = 2000;

tl::unexpected<ForgeError> cannot(std::string why) {
  return tl::unexpected(ForgeError{ForgeError::Kind::refused, std::move(why)});
}

bool has_mark(const std::vector<Comment>& posted, const std::string& mark) {
  return std::ranges::any_of(posted,
                             [&](const Comment& one) { return one.body.starts_with(mark); });
}

// Anyone can write one of Troupe's marks, and must not thereby speak for it.
ForgeResult<bool> may_be_troupe(forges::Api& api, const Subject& subject, const Person& author) {
  return author.is_bot ? true : api.may_trigger(subject, author);
}

ForgeResult<std::vector<Comment>> without_forged_marks(forges::Api& api, const Subject& pull,
                                                       std::vector<Comment> posted) {
  std::map<std::string, ForgeResult<bool>> trusted;
  for (auto& comment : posted) {
    if (!comment.body.starts_with(forges::mark_start)) {
      continue;
    }
    auto known = trusted.find(comment.author.id);
    if (known == trusted.end()) {
      known = trusted.emplace(comment.author.id, may_be_troupe(api, pull, comment.author)).first;
    }
    if (!known->second) {
      return failure_of(known->second);
    }
    comment.body.resize(*known->second ? comment.body.size() : 0);
  }
  return posted;
}

// A review's summary counts as a comment here. Its id may be the same number as a comment's, so the
// comments come first.
ForgeResult<std::vector<Comment>> all_posted(forges::Api& api, const Subject& pull) {
  return api.thread(pull).and_then([&](std::vector<Comment> posted) {
    return api.reviews(pull).and_then([&](const std::vector<Review>& reviews) {
      for (const auto& review : reviews) {
        posted.push_back({review.id, review.author, review.body});
      }
      return without_forged_marks(api, pull, std::move(posted));
    });
  });
}

// Returns the commit that the job has reviewed, or else the one that it was to review.
std::string reviewed_commit(const PublishStep& step) {
  const auto start = starting_point(step.checkout).value_or(std::nullopt);
  return start ? start->commit : step.publication.spec.about.value().commit;
}

ForgeResult<Done> post_review(PublishStep& step, const Subject& pull, ReviewAction review,
                              const std::string& mark, const std::string& commit,
                              const std::optional<std::string>& target) {
  const auto posted = all_posted(*step.api, pull);
  if (!posted || has_mark(*posted, mark)) {
    return posted.map([](const auto&) { return Done{}; });
  }
  const auto git = step.host.find_executable("git", "/").value_or("git");
  const auto diff = repositories::pull_diff(git, step.checkout.work(), commit, target)
                        .value_or(repositories::PullDiff{});
  review.summary = step.masked(review.summary);
  for (auto& remark : review.remarks) {
    remark.path = step.masked(remark.path);
    remark.body = step.masked(remark.body);
    remark.suggestion =
        remark.suggestion ? std::optional(step.masked(*remark.suggestion)) : std::nullopt;
  }
  auto plan = plan_review(review, mark, DiffLines(diff.text), *posted, step.driver());
  plan.commit = commit;
  plan.base_commit = diff.base_commit;
  return step.api->submit_review(pull, plan);
}

// Each call operator carries one kind of action out. One that sets `labels` has a second step.
class ActionStep {
 public:
  ActionStep(PublishStep& step, Shipment& shipment) : step_(step), shipment_(shipment) {}

  ForgeResult<Done> operator()(const PullRequestAction& /*done_with_the_push*/) { return Done{}; }

  ForgeResult<Done> operator()(const ReviewAction& review) {
    return post_review(step_, subject().value(), review, mark_, reviewed_commit(step_),
                       std::nullopt)
        .map([&](Done) {
          progress_.blocking =
              static_cast<int>(std::ranges::count_if(review.remarks, &LineRemark::is_blocking));
          progress_.results.emplace_back(*progress_.blocking == 0
                                             ? "The review has no blocking remark."
                                             : "The review asks for changes.");
          return Done{};
        });
  }

  ForgeResult<Done> operator()(const ReplyAction& reply) {
    const auto pull = subject().value();
    return all_posted(api_, pull)
        .and_then([&](const std::vector<Comment>& posted) -> ForgeResult<Done> {
          const auto target = std::ranges::find(posted, reply.to, &Comment::id);
          if (target == posted.end()) {
            return cannot("no comment on this pull request has that id");
          }
          const auto text =
              mark_ + '\n' + prose(step_.masked(reply.body), step_.driver().max_comment_bytes / 2);
          if (!target->place) {
            return has_mark(posted, mark_)
                       ? Done{}
                       : api_.add_comment(pull, text).map([](const auto&) { return Done{}; });
          }
          return (has_mark(posted, mark_) ? Done{} : api_.reply(pull, *target, text))
              .and_then([&](Done) {
                return reply.resolves && !target->place->is_resolved
                           ? resolve(pull, *target, posted)
                           : Done{};
              });
        });
  }

  ForgeResult<Done> operator()(const LabelsAction& labels) {
    const auto target = subject();
    if (!target) {
      return cannot("the run has no issue or pull request to label");
    }
    return api_.item(*target).map([&](const Item& item) { return plan_labels(item, labels); });
  }

  // A question is never stored as an action, since it ends its run.
  ForgeResult<Done> operator()(const QuestionAction& /*question*/) const { return Done{}; }

  ForgeResult<Done> operator()(const IssueAction& wanted) {
    const auto rule_mark =
        fmt::format("{}issue:{} -->", forges::mark_start, step_.root.origin.trigger.value_or(""));
    const auto title = defused_line(step_.masked(wanted.title));
    const auto footer = fmt::format("Written by Troupe's run `{}`.\n", step_.root.id.text);
    const auto body = rule_mark + '\n' +
                      prose(step_.masked(wanted.body), step_.driver().max_comment_bytes -
                                                           rule_mark.size() - footer.size() - 1) +
                      footer;
    return find_own_issue(title, rule_mark)
        .and_then([&](const std::optional<Item>& found) {
          return found
                     ? api_.edit_item(found->subject, title, body).map([&](Done) { return *found; })
                     : api_.open_issue(step_.hosted.repository, title, body);
        })
        .map([&](const Item& issue) {
          progress_.results.push_back("See the issue " + issue.url);
          return plan_labels(issue, {wanted.labels});
        });
  }

  // A forge may drop a label that the repository does not have, and say nothing.
  ForgeResult<Done> change_labels(const LabelEdit& edit) {
    auto changed = api_.change_labels(edit.subject, edit.add, edit.remove);
    if (!changed && step_.may_pass(changed.error())) {
      return changed;
    }
    return api_.item(edit.subject).and_then([&](const Item& item) -> ForgeResult<Done> {
      const auto left = label_edit(item, {edit.add, edit.remove});
      if (left.add.empty() && left.remove.empty()) {
        return Done{};
      }
      progress_.failed_labels.push_back(left);
      if (!changed || left.add.empty()) {
        return changed;
      }
      return cannot(fmt::format("the forge did not add {}; create that label there",
                                fmt::join(left.add, ", ")));
    });
  }

 private:
  [[nodiscard]] std::optional<Subject> subject() const {
    const auto& about = step_.publication.spec.about;
    return about ? about->subject : pull_with_changes(step_.publication, shipment_);
  }

  Done plan_labels(const Item& item, const LabelsAction& wanted) {
    if (auto edit = label_edit(item, wanted); !edit.add.empty() || !edit.remove.empty()) {
      progress_.labels = std::move(edit);
    }
    return {};
  }

  // A forge that cannot resolve is no fault of the job's, so nothing is said about that.
  ForgeResult<Done> resolve(const Subject& pull, const Comment& remark,
                            const std::vector<Comment>& posted) {
    if (!has_pushed_to_subject(shipment_)) {
      return cannot(
          "the reply is posted, but its thread stays open, since no change was pushed to this pull "
          "request");
    }
    const auto first = std::ranges::find_if(posted, [&](const Comment& one) {
      return one.place && one.place->thread == remark.place.value().thread;
    });
    return api_.resolve(pull, *first).map([](bool) { return Done{}; });
  }

  ForgeResult<std::optional<Item>> find_own_issue(const std::string& title,
                                                  const std::string& rule_mark) {
    const auto issues =
        api_.items(step_.hosted.repository, {SubjectKind::issue, true, max_searched_issues});
    for (const auto& issue : issues.value_or(std::vector<Item>())) {
      if (issue.title != title || !issue.body.starts_with(rule_mark)) {
        continue;
      }
      const auto is_trusted = may_be_troupe(api_, issue.subject, issue.author);
      if (!is_trusted || *is_trusted) {
        return is_trusted.map([&](bool) { return std::optional(issue); });
      }
    }
    return issues.map([](const auto&) { return std::optional<Item>(); });
  }

  PublishStep& step_;
  Shipment& shipment_;
  ActionProgress& progress_ = shipment_.actions;
  forges::Api& api_ = *step_.api;
  std::string mark_ =
      fmt::format("{}action:{}:{} -->", forges::mark_start, step_.root.id.text, progress_.done + 1);
};

ForgeResult<Done> carry_out(PublishStep& step, Shipment& shipment, const DueAction& due) {
  auto& progress = shipment.actions;
  ActionStep action(step, shipment);
  const auto labels = std::exchange(progress.labels, std::nullopt);
  auto outcome = labels ? action.change_labels(*labels) : std::visit(action, due.action);
  if (!outcome && step.may_pass(outcome.error())) {
    return outcome;
  }
  if (!outcome) {
    progress.refusals.push_back({due.file, ChainCheck::action_failed, outcome.error().message});
  }
  progress.done += progress.labels ? 0 : 1;
  return Done{};
}

ForgeResult<std::optional<std::string>> why_held_back(PublishStep& step, const Shipment& shipment) {
  if (auto cause = why_no_actions(step.publication, shipment);
      cause || !shipment.pushed.empty() || step.publication.by_hand) {
    return cause;
  }
  return present_state(step.publication.spec, *step.api).map([&](const std::optional<Item>& now) {
    return now ? runs::why_unwanted(*step.publication.spec.about, *now, true) : std::nullopt;
  });
}

ForgeResult<Done> post_findings(PublishStep& step, const Shipment& shipment) {
  const auto review = review_from(step.root.loop.value_or(LoopRecord{}));
  const auto pull = pull_with_changes(step.publication, shipment);
  const auto start = starting_point(step.checkout).value_or(std::nullopt);
  if (review.remarks.empty() || !pull || !start) {
    return Done{};
  }
  return step.connect().and_then([&](Done) {
    return post_review(step, *pull, review,
                       fmt::format("{}findings:{} -->", forges::mark_start, step.root.id.text),
                       shipment.pushed,
                       shipment.is_stacked ? std::optional(start->commit) : std::nullopt);
  });
}

// A push may have joined the run, and the commit before it must not wait for ever.
ForgeResult<Done> move_status(PublishStep& step, const forges::CommitStatus& status) {
  const auto& pull = step.publication.spec.about.value().subject;
  const auto& waiting = step.publication.shown.pending_commit;
  if (!waiting.empty() && waiting != status.commit) {
    auto ended = step.api->set_status(
        pull, {waiting, status.name, forges::StatusState::error,
               std::string(forges::status_prefix) + "a newer commit is reviewed instead"});
    if (!ended && step.may_pass(ended.error())) {
      return ended;
    }
  }
  return step.api->set_status(pull, status);
}

ForgeResult<Done> set_final_status(PublishStep& step, const ActionProgress& progress) {
  const auto& about = step.publication.spec.about;
  if (!about || !about->status || step.publication.has_acted) {
    return Done{};
  }
  auto status = final_status(step.publication, progress);
  status.commit = reviewed_commit(step);
  return step.connect().and_then([&](Done) { return move_status(step, status); });
}

ForgeResult<Done> finish_actions(PublishStep& step, Shipment& shipment) {
  for (const auto& [what, outcome] :
       {std::pair("The findings could not be posted on their lines", post_findings(step, shipment)),
        std::pair("The commit status could not be set",
                  set_final_status(step, shipment.actions))}) {
    if (!outcome && step.may_pass(outcome.error())) {
      return outcome;
    }
    remark(shipment.changes, outcome ? "" : fmt::format("{}: {}.", what, outcome.error().message));
  }
  shipment.actions.is_over = true;
  return Done{};
}

}  // namespace

ForgeResult<Done> act(PublishStep& step, Shipment& shipment) {
  auto& progress = shipment.actions;
  const auto due = due_actions(step.publication);
  if (progress.done == due.size()) {
    return finish_actions(step, shipment);
  }
  const bool is_first = progress.done == 0 && !progress.labels;
  return step.connect()
      .and_then([&](Done) { return is_first ? why_held_back(step, shipment) : std::nullopt; })
      .and_then([&](const std::optional<std::string>& cause) {
        if (!cause) {
          return carry_out(step, shipment, due.at(progress.done));
        }
        for (const auto& action : due) {
          progress.refusals.push_back(
              {action.file, ChainCheck::action_failed, "it was not carried out, since " + *cause});
        }
        return finish_actions(step, shipment);
      });
}

// A token that lacks the right must not keep the comment from being written. The last step tells of
// that.
ForgeResult<Done> set_pending_status(PublishStep& step, ShownProgress& shown) {
  const auto& about = step.publication.spec.about;
  if (!about || !about->status) {
    return Done{};
  }
  const auto commit = reviewed_commit(step);
  auto set =
      shown.pending_commit == commit
          ? Done{}
          : move_status(step, {commit, *about->status, forges::StatusState::pending,
                               std::string(forges::status_prefix) + "the review is under way"});
  if (!set && step.may_pass(set.error())) {
    return set;
  }
  shown.pending_commit = commit;
  return Done{};
}

}  // namespace troupe
