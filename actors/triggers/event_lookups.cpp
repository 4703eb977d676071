#include "actors/triggers/event_lookups.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/dispatcher/budget_windows.hpp"
#include "actors/runs/forge_events.hpp"
#include "actors/triggers/answers.hpp"
#include "actors/triggers/own_events.hpp"
#include "drivers/forges/field.hpp"

namespace troupe {
namespace {

// A forge may send a review and each of its remarks by itself, so every one of those events gets
// the whole review.
ForgeResult<ForgeEvent> with_whole_review(forges::Api& api, ForgeEvent event) {
  if (!event.review || event.review->id.empty()) {
    return event;
  }
  auto& review = *event.review;
  return api.thread(event.subject).map([&](const std::vector<Comment>& thread) {
    review.author = event.actor.value_or(review.author);
    review.remarks.clear();
    std::ranges::copy_if(thread, std::back_inserter(review.remarks), [&](const Comment& comment) {
      return comment.place && comment.place->review == review.id &&
             comment.author.id == review.author.id;
    });
    return std::move(event);
  });
}

class Decider {
 public:
  Decider(const EventLookup& lookup, const ForgeEvent& event, const SubjectHistory& known)
      : lookup_(lookup), event_(event), known_(known) {}

  ForgeResult<DecideDelivery> decide() && {
    auto presumed = decide_as(sender_);
    decision_ = std::move(presumed.stored);
    return (presumed.checks_sender ? check_sender() : Done{})
        .and_then([&](Done) { return check_later_edits(); })
        .and_then([&](Done) { return find_runs_to_stop(); })
        .and_then([&](Done) { return note_push(); })
        .and_then([&](Done) { return stop_at_max_rounds(); })
        .map([&](Done) { return std::move(decision_); });
  }

 private:
  [[nodiscard]] EventDecision decide_as(Sender sender) const {
    return troupe::decide(lookup_.delivery, event_, sender, known_, lookup_.config);
  }

  ForgeResult<bool> is_from_writer() {
    if (!event_.actor || sender_ != Sender::writer) {
      return false;
    }
    return api_.may_trigger(event_.subject, *event_.actor);
  }

  void ignore(IgnoreReason reason, std::string message) {
    decision_.ignored = {reason, std::move(message)};
    decision_.run.reset();
    decision_.continuation.reset();
    decision_.resets_rounds = false;
  }

  void refuse_sender(const char* right, const RepositoryRef& repository) {
    event_.actor
        ? ignore(IgnoreReason::author_not_allowed,
                 fmt::format("{} may not {} {}", event_.actor->login, right, repository.full_name))
        : ignore(IgnoreReason::author_unknown, "the forge does not say who did this");
  }

  ForgeResult<Done> check_sender() {
    return is_from_writer().and_then([&](bool is_writer) -> ForgeResult<Done> {
      if (is_writer) {
        return Done{};
      }
      auto for_stranger = decide_as(Sender::stranger).stored;
      if (!for_stranger.run || !event_.actor || decision_.continuation) {
        refuse_sender("write to", decision_.run
                                      ? RepositoryRef(decision_.run->spec.hosted.value().repository)
                                      : event_.subject.repository);
        return Done{};
      }
      decision_ = std::move(for_stranger);
      return admit_stranger();
    });
  }

  // The job reads the code, and can repeat it in a comment.
  ForgeResult<Done> admit_stranger() {
    const auto& config = lookup_.config;
    const auto repository = decision_.run.value().spec.hosted.value().repository;
    const auto& person = event_.actor.value();
    decision_.stranger = {lookup_.delivery.forge.text + ':' + person.id, config.budgets,
                          window_starts(config.budgets, config.timezone, lookup_.now)};
    return api_.details(repository)
        .and_then([&](const forges::RepositoryDetails& details) {
          return details.visibility == forges::Visibility::everyone
                     ? true
                     : api_.may_read(repository, person);
        })
        .map([&](bool may_read) {
          if (!may_read) {
            refuse_sender("read the code of", repository);
          }
          return Done{};
        });
  }

  ForgeResult<bool> has_writer_among(const std::vector<Person>& people) {
    for (const auto& person : people) {
      if (event_.actor && person.id == event_.actor->id) {
        return true;
      }
      if (auto may_write = api_.may_trigger(event_.subject, person); !may_write || *may_write) {
        return may_write;
      }
    }
    return false;
  }

  // A poll sees the item as it is now, which may not be what the person who asked had read.
  ForgeResult<Done> check_later_edits() {
    if ((!decision_.run && !decision_.continuation) || decision_.stranger || !event_.polled) {
      return Done{};
    }
    for (const auto& edit : event_.polled->edits) {
      const auto is_harmless = has_writer_among(edit.suspects);
      if (!is_harmless) {
        return failure_of(is_harmless);
      }
      if (!*is_harmless) {
        ignore(IgnoreReason::changed_since,
               fmt::format("someone without write access {} {} since; read it, and ask again",
                           edit.is_guess ? "may have" : "has",
                           edit.is_push ? "pushed to it" : "changed its text"));
        break;
      }
    }
    return Done{};
  }

  ForgeResult<Done> find_runs_to_stop() {
    if (is_stop_request(event_, lookup_.delivery.forge, lookup_.config)) {
      return stop_on_request();
    }
    if (known_.open_runs.empty()) {
      return Done{};
    }
    const bool may_be_unwanted =
        event_.change == SubjectChange::closed ||
        std::ranges::any_of(known_.open_runs, [&](const OpenRun& run) {
          return runs::tells_labels(event_) &&
                 runs::why_unwanted(run.about, {.labels = event_.labels}, true);
        });
    return may_be_unwanted ? stop_unwanted_runs() : Done{};
  }

  ForgeResult<Done> stop_on_request() {
    return is_from_writer().map([&](bool is_writer) {
      if (!is_writer) {
        refuse_sender("stop the runs of", event_.subject.repository);
        return Done{};
      }
      const auto& cause =
          decision_.stop_cause.emplace(event_.actor.value().login + " asked for that");
      for (const auto& run : known_.open_runs) {
        if (!event_.at || run.asked_at <= event_.at) {  // A poll may find the request late.
          decision_.cancellations.push_back({run.id, cause});
        }
      }
      return Done{};
    });
  }

  // An issue that the merge of its own pull request has just closed counts as merged.
  ForgeResult<Item> noting_merge(Item issue) {
    if (issue.fate != PullFate::closed || issue.head || !known_.branch) {
      return issue;
    }
    const auto repository = known_.open_runs.front().repository;
    const auto pull = api_.find_pull(repository, *known_.branch);
    if (!pull || !*pull || (*pull)->fate != PullFate::merged) {
      return pull.map([&](const auto&) { return std::move(issue); });
    }
    return api_.item({repository, SubjectKind::pull_request, (*pull)->number})
        .map([&](const Item& merged) {
          const auto closed_at = forges::parse_time(issue.updated_at).value_or(lookup_.now);
          if (forges::parse_time(merged.updated_at) > closed_at - std::chrono::minutes(1)) {
            issue.fate = PullFate::merged;
          }
          return std::move(issue);
        });
  }

  // The delivery may be an old one, so only the subject's present state stops a run.
  ForgeResult<Done> stop_unwanted_runs() {
    const auto now = api_.item(event_.subject).and_then([&](Item item) {
      return noting_merge(std::move(item));
    });
    if (!now) {
      return now.error().kind == ForgeError::Kind::transient ? failure_of(now)
                                                             : ForgeResult<Done>();
    }
    for (const auto& [id, about, repository, asked_at] : known_.open_runs) {
      const bool is_same = about.subject.kind == event_.subject.kind &&
                           about.subject.number == event_.subject.number;
      if (auto cause = is_same ? runs::why_unwanted(about, *now, true) : std::nullopt) {
        decision_.cancellations.push_back({id, std::move(*cause)});
      }
    }
    return Done{};
  }

  // A person who pushes has taken the pull request in hand, whether or not a rule is for that.
  ForgeResult<Done> note_push() {
    if (event_.change != SubjectChange::pushed || known_.own_commit || known_.rounds == 0) {
      return Done{};
    }
    return is_from_writer()
        .and_then([&](bool is_writer) { return is_writer ? api_.is_bot(*event_.actor) : true; })
        .map([&](bool counts_for_nothing) {
          decision_.resets_rounds = !counts_for_nothing;
          return Done{};
        });
  }

  // The notice names the last round, so a new count gets a new one. A round that is still at work
  // may make it needless.
  ForgeResult<Done> stop_at_max_rounds() {
    if (!decision_.run || !decision_.max_rounds || known_.rounds < *decision_.max_rounds ||
        known_.has_fired || !known_.open_runs.empty() ||
        decision_.run->spec.hosted.value().publish == Publish::none) {
      return Done{};
    }
    const auto mark =
        fmt::format("{}stopped:{} -->", forges::mark_start, known_.last_round.value().text);
    const auto text = fmt::format(
        "{}\nTroupe has stopped here, after {} {} that no person asked for. It goes on once "
        "someone with write access asks it to, or pushes.\n",
        mark, known_.rounds, known_.rounds == 1 ? "run" : "runs");
    return api_.thread(event_.subject).and_then([&](const std::vector<Comment>& thread) {
      const auto is_notice = [&](const Comment& comment) { return comment.body.starts_with(mark); };
      return std::ranges::any_of(thread, is_notice)
                 ? Done{}
                 : api_.add_comment(event_.subject, text).map([](const auto&) { return Done{}; });
    });
  }

  const EventLookup& lookup_;
  const ForgeEvent& event_;
  const SubjectHistory& known_;
  forges::Api& api_ = lookup_.api;
  Sender sender_ = presumed_sender(event_, known_, lookup_.delivery.forge, lookup_.config);
  DecideDelivery decision_;
};

}  // namespace

ForgeResult<CompletedEvent> complete_event(const EventLookup& lookup, ForgeEvent event) {
  const auto& forge = lookup.delivery.forge;
  // Azure DevOps does not say what an update of a pull request was, and so which rule it is for.
  const bool is_unexplained =
      event.type == EventType::pull_request && event.change == SubjectChange::other;
  // A request to stop needs no rule, but its author's id, which a work item's event may lack.
  const bool asks_to_stop = event.comment && is_stop_request(event, forge, lookup.config);
  const bool is_worth_a_call =
      !why_own(event, {}, false) && event.type != EventType::conflict &&
      (is_unexplained || asks_to_stop || addresses_troupe(event, forge, lookup.config) ||
       !possible_rules(event, forge, lookup.config).empty());
  if (!is_worth_a_call) {
    return event;
  }
  if (event.started_check) {
    return lookup.api.complete(std::move(event)).map([](const ForgeEvent&) -> CompletedEvent {
      return tl::unexpected<Ignored>({IgnoreReason::nothing_to_do, "the check has only begun"});
    });
  }
  if (event.type == EventType::ci) {
    // CI that ran for a pull request may have tested its merge, and not the commit itself.
    return (event.has_subject() ? lookup.api.complete(event) : event)
        .and_then([&](const ForgeEvent& tested) { return complete_ci_event(lookup, tested); });
  }
  // A poll has read all but the review that a remark may be part of.
  const bool is_whole = event.polled && !event.comment;
  return (is_whole ? event : lookup.api.complete(event)).and_then([&](ForgeEvent completed) {
    if (asks_to_stop) {  // As part of a review that has fired, it would be a duplicate.
      completed.review.reset();
    }
    return with_whole_review(lookup.api, std::move(completed));
  });
}

ForgeResult<DecideDelivery> decide_with_forge(const EventLookup& lookup, const ForgeEvent& event,
                                              const SubjectHistory& known) {
  return Decider(lookup, event, known).decide();
}

}  // namespace troupe
