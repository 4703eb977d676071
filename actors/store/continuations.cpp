// Continuations, and the messages that people send to runs.

#include "actors/store/continuations.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "actors/checkout/forge_event.hpp"
#include "actors/runs/continuations.hpp"
#include "actors/runs/steering.hpp"
#include "actors/store/families.hpp"
#include "actors/store/subject_runs.hpp"
#include "actors/store/transactions.hpp"
#include "drivers/store/continuations.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/runs.hpp"
#include "drivers/store/subjects.hpp"

namespace troupe {
namespace {

struct Words {
  Message message;
  std::string summary;
};

Words words_in(const ForgeEvent& comment) {
  return {{.text = request_text(comment), .is_comment = true},
          "a comment by " + comment.actor.value_or(Person{}).login};
}

Message store_words(Transaction& tx, const RunId& run, Words words) {
  update_family(tx, run, [&](auto& update) {
    words.message.number = runs::add_message(update, run, words.summary);
  });
  save_message(tx, run, words.message);
  return std::move(words.message);
}

Result<Said> tell_run(Transaction& tx, const RunId& run, Words words) {
  Result<RunId> listener = run;
  update_family(tx, run, [&](auto& update) { listener = runs::listener_for(update, run); });
  const auto stored = listener.and_then([&](const RunId& id) { return load_as_new_run(tx, id); });
  if (!stored) {
    return failure_of(stored);
  }
  if (!runs::can_listen(*stored)) {
    return fail(Fault::conflict,
                fmt::format("run {} takes no message, as it is a command, a stranger's run, or one "
                            "that starts no agent",
                            listener->text));
  }
  auto message = store_words(tx, *listener, std::move(words));
  return Said{load_run(tx, *listener), std::move(message)};
}

// The root's messages keep their numbers, and those that a child never got follow them.
void inherit_messages(Transaction& tx, const RunId& earlier, const RunId& run) {
  auto messages = load_messages(tx, earlier);
  int given = 0;
  update_family(tx, earlier, [&](runs::FamilyUpdate& update) {
    given = update.root().messages_given;
    for (const auto& member : std::span(update.family.runs).subspan(1)) {
      std::ranges::copy_if(load_messages(tx, member.id), std::back_inserter(messages),
                           [&](const Message& one) { return one.number > member.messages_given; });
    }
  });
  update_family(tx, run, [&](runs::FamilyUpdate& update) {
    update.root().messages_given = given;
    for (auto& message : messages) {
      message.number = ++update.root().messages;
      save_message(tx, run, message);
    }
  });
}

struct ContinuationTerms {
  SpendingLimits limits;
  bool has_exact_limits = false;  // A limit that is not set is no limit.
  bool on_demand = false;
  bool may_raise_limits = true;
  const ForgeEvent* comment = nullptr;
};

Result<RunId> insert_continuation(Transaction& tx, const RunRecord& earlier,
                                  const ContinuationTerms& terms) {
  const auto stored = load_as_new_run(tx, earlier.id);
  if (const auto fits = stored ? runs::check_continuable(earlier, *stored) : failure_of(stored);
      !fits) {
    return failure_of(fits);
  }
  if (!terms.may_raise_limits && runs::raises_limits(stored->spec, terms.limits)) {
    return fail(Fault::forbidden,
                "only an admin may continue a run with more than its rule allows; leave out `usd` "
                "and `turns`, or lower them");
  }
  auto continued = load_continued_runs(tx, earlier.id);
  continued.insert(continued.begin(), perform(tx, FindRun{{earlier.id.text}}).value());
  const auto work = runs::work_to_continue(continued, stored->kind);
  auto run = runs::continuation_of(
      *stored, earlier, work,
      terms.has_exact_limits ? terms.limits : runs::limits_for(stored->spec, terms.limits));
  run.placement = work && !tx.node.empty() ? work->node : run.placement;
  run.on_demand = terms.on_demand && !run.spec.about;  // Only a service answers on an issue.
  if (auto& about = run.spec.about) {
    // A continuation by hand is wanted, whatever has become of the issue.
    about->was_closed = terms.comment == nullptr || terms.comment->is_closed;
    if (terms.comment != nullptr && terms.comment->head &&
        terms.comment->subject.number == about->subject.number) {
      about->commit = terms.comment->head->commit;
    }
  }
  Result<Done> handed;
  update_family(tx, earlier.id, [&](auto& update) { handed = runs::hand_over(update, run.id); });
  return handed.map([&](Done) {
    insert_run(tx, run);
    inherit_messages(tx, earlier.id, run.id);
    copy_events(tx, earlier.id, run.id);
    if (run.spec.about) {
      auto publication = load_as_new_publication(tx, earlier.id);
      publication.root = run.id;
      publication.resumable = true;
      admit_to_subject(tx, publication,
                       terms.comment == nullptr ? HourlyLimit::waived : HourlyLimit::applies);
    }
    return run.id;
  });
}

// A second request is the same as the first, unless it has something new to say.
Result<Submitted> repeat_continuation(Transaction& tx, const RunRecord& earlier,
                                      const std::string& task) {
  const auto later = find_run(tx, {earlier.continued_by.value().text});
  const bool is_known = task.empty() || (later && std::ranges::count(load_messages(tx, later->id),
                                                                     task, &Message::text) > 0);
  if (!later || !(is_known || tell_run(tx, later->id, {{.text = task}, task}))) {
    return fail(Fault::conflict,
                fmt::format("run {0} has been continued as run {1}; use `troupe continue {1}`",
                            earlier.id.text, earlier.continued_by->text));
  }
  return Submitted{*later, true};
}

}  // namespace

Result<Submitted> perform(Transaction& tx, const ContinueRun& request) {
  const auto named = find_run(tx, request.run);
  if (!named) {
    return failure_of(named);
  }
  const auto earlier = load_run(tx, named->lineage.root);
  if (earlier.continued_by) {
    return repeat_continuation(tx, earlier, request.task);
  }
  return insert_continuation(tx, earlier,
                             {.limits = request.limits,
                              .on_demand = request.on_demand,
                              .may_raise_limits = request.may_raise_limits})
      .map([&](const RunId& run) {
        if (!request.task.empty()) {
          store_words(tx, run, {{.text = request.task}, request.task});
        }
        return Submitted{load_run(tx, run)};
      });
}

Result<Said> perform(Transaction& tx, const SayToRun& request) {
  return find_run(tx, request.run).and_then([&](const RunRecord& run) {
    return tell_run(tx, run.id, {{.text = request.text}, request.text});
  });
}

// A continuation that is at work gets the comment, and one that has ended is continued in its turn.
Result<RunId> continue_on_request(Transaction& tx, const DecideDelivery& request) {
  const auto& [wanted, limits] = request.continuation.value();
  const auto& comment = request.event.value();
  return find_run(tx, {wanted.text}).and_then([&](const RunRecord& named) -> Result<RunId> {
    const auto later = load_continuations(tx, named.id);
    const auto& latest = later.empty() ? named : later.back();
    if (tell_run(tx, latest.id, words_in(comment))) {
      return latest.id;
    }
    return insert_continuation(tx, latest,
                               {.limits = limits.value_or(SpendingLimits{}),
                                .has_exact_limits = limits.has_value(),
                                .comment = &comment})
        .map([&](const RunId& run) {
          store_words(tx, run, words_in(comment));
          return run;
        });
  });
}

std::optional<RunId> steer_on_request(Transaction& tx, const DecideDelivery& request) {
  const auto& event = request.event.value();
  if (!request.is_request || event.type != EventType::comment) {
    return std::nullopt;
  }
  for (const auto& open : load_subject_runs(tx, request.subject_key)) {
    const auto stored = load_as_new_run(tx, open.id);
    if (stored && runs::is_steered_by(load_run(tx, open.id), *stored, request.run.value()) &&
        tell_run(tx, open.id, words_in(event))) {
      return open.id;
    }
  }
  return std::nullopt;
}

}  // namespace troupe
