#include "actors/triggers/forge_rules.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "actors/runs/hosted_runs.hpp"
#include "actors/runs/new_run.hpp"
#include "actors/runs/sightings.hpp"
#include "actors/triggers/answers.hpp"
#include "actors/triggers/own_events.hpp"
#include "config/triggers/kind.hpp"
#include "messages/text/strings.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_title_bytes = 160;

RepositoryRef code_repository(const Subject& subject, const ForgeOptions& options) {
  auto repository = subject.repository;
  if (subject.in_project) {
    repository.full_name += '/' + options.repository.value_or("");
  }
  return repository;
}

bool covers(const ForgeOptions& options, const Subject& subject) {
  const auto name = code_repository(subject, options).full_name;
  const auto has_it = [&](const std::string& glob) { return matches_repository(glob, name); };
  return options.repos.empty() || std::ranges::any_of(options.repos, has_it);
}

// Objects if the event is of another type than the rule's, or outside its repositories.
Objection out_of_scope(const Trigger& trigger, const ForgeEvent& event) {
  if (!covers(*trigger.forge, event.subject)) {
    return code_repository(event.subject, *trigger.forge).full_name + " is not among its `repos`";
  }
  return std::get<EventRule>(trigger.on).kind->listens_to(event)
             ? Objection()
             : fmt::format("this is an event of the type {}", name_of(event.type));
}

const EventFilter& filter_of(const Trigger& trigger) {
  return *std::get<EventRule>(trigger.on).filter;
}

bool is_of_forge(const Trigger& trigger, const ForgeName& forge) {
  return trigger.forge && trigger.forge->forge == forge;
}

// GitHub adds a suffix to the name of an App.
bool names_bot(const EventRule& rule, const Person& person) {
  const auto login = reading::lower_case(person.login);
  return std::ranges::any_of(rule.bots, [&](const std::string& name) {
    const auto wanted = reading::lower_case(name);
    return login == wanted || (person.is_bot && login == wanted + "[bot]");
  });
}

Objection against_sender(const EventRule& rule, const ForgeEvent& event, Sender sender) {
  if (!rule.filter->checks_sender()) {
    return std::nullopt;
  }
  if (sender == Sender::bot && !names_bot(rule, event.actor.value())) {
    return event.actor->login + " is not among its `bots`";
  }
  return sender == Sender::stranger && !rule.admits_strangers ? "it is not for strangers"
                                                              : Objection();
}

Objection against(const Trigger& trigger, const ForgeEvent& event, Sender sender) {
  const auto& rule = std::get<EventRule>(trigger.on);
  auto objection = out_of_scope(trigger, event);
  objection = objection ? objection : rule.filter->against(event);
  if (!objection && event.is_draft && !rule.admits_drafts) {
    return "the pull request is a draft";
  }
  return objection ? objection : against_sender(rule, event, sender);
}

// An event chooses among the operator's flows, and never touches a command.
std::optional<std::string> flow_for(const Trigger& trigger, const ForgeEvent& event,
                                    const Config& config) {
  const auto word = filter_of(trigger).wanted_flow(event);
  if (!word || !trigger.run.flow) {
    return trigger.run.flow;
  }
  const auto has_it = [&](const Trigger& other) {
    return is_of_forge(other, trigger.forge->forge) && other.run.flow == word;
  };
  return std::ranges::any_of(config.triggers, has_it) ? word : trigger.run.flow;
}

// A stranger must not have the status of someone else's pull request set anew.
bool may_set_status(const ForgeEvent& event, Sender sender) {
  const bool is_authors_doing = event.type == EventType::pull_request && !event.review;
  return event.head && (sender != Sender::stranger || is_authors_doing);
}

RunSpec spec_for(const Trigger& trigger, const ForgeEvent& event, Sender sender,
                 const Config& config) {
  const auto& options = *trigger.forge;
  auto spec = trigger.run;
  spec.flow = sender == Sender::stranger ? spec.flow : flow_for(trigger, event, config);
  spec.task +=
      (spec.task.empty() || options.instructions.empty() ? "" : "\n\n") + options.instructions;
  spec.hosted = {.forge = options.forge,
                 .repository = code_repository(event.subject, options),
                 .publish = options.publish,
                 .actions = options.actions,
                 .context = options.context};
  if (!event.has_subject()) {
    return spec;
  }
  const auto title = event.title.substr(0, max_title_bytes);
  spec.about = {.subject = event.subject,
                .title = title.substr(0, reading::valid_utf8_bytes(title)),
                .rule = static_cast<int>(&trigger - config.triggers.data()),
                .resume = options.resume,
                .was_closed = event.is_closed,
                .for_stranger = sender == Sender::stranger,
                .labels = filter_of(trigger).needed_labels(),
                .status = may_set_status(event, sender) ? options.status : std::nullopt,
                .commit = event.head.value_or(PullHead{}).commit};
  return spec;
}

NewRun forge_run(RuleMatch match, const std::string& thread_key, const Config& config) {
  const Origin origin{Source::forge, match.trigger->id};
  if (!match.spec.about) {
    const auto hosted = match.spec.hosted.value();
    return hosted_run({std::move(match.spec), hosted, origin}, hosted.repository, config);
  }
  auto run = new_run(std::move(match.spec), origin, std::nullopt, config);
  run.workspace = run.kind == WorkerKind::manual ? "" : thread_key;
  return run;
}

void fire(RuleMatch match, Sender sender, ForgeEvent& event, const Config& config,
          EventDecision& decision) {
  const auto& rule = std::get<EventRule>(match.trigger->on);
  auto& stored = decision.stored;
  const bool is_unasked =
      sender == Sender::bot || event.type == EventType::ci || event.type == EventType::conflict;
  event.comment = rule.filter->request_in(event);
  event.type = rule.kind->event;
  decision.checks_sender = sender == Sender::writer && rule.filter->checks_sender();
  stored.is_request = stored.resets_rounds = sender == Sender::writer && !is_unasked;
  stored.max_rounds =
      is_unasked && event.has_subject() ? std::optional(rule.max_rounds) : std::nullopt;
  stored.run = forge_run(std::move(match), stored.thread_key, config);
}

std::optional<Ignored> why_too_late(const ForgeEvent& event, const Trigger* trigger,
                                    Instant found_at) {
  if (!event.polled) {
    return std::nullopt;
  }
  if (event.at < found_at - std::chrono::weeks(1)) {
    return Ignored{IgnoreReason::too_old, "it happened over a week before a poll found it"};
  }
  if (event.polled->undone) {
    return Ignored{IgnoreReason::undone, *event.polled->undone};
  }
  auto standing = event;
  standing.labels = event.polled->standing_labels;
  if (const auto objection =
          trigger == nullptr ? Objection() : filter_of(*trigger).against(standing)) {
    return Ignored{IgnoreReason::undone, "its labels have changed since: " + *objection};
  }
  return std::nullopt;
}

Ignored why_no_rule_fires(const ForgeEvent& event, Sender sender, bool has_possible_rule) {
  using enum EventType;
  if (sender == Sender::bot) {
    return {IgnoreReason::bot, event.actor.value().login + " is a bot"};
  }
  if (event.change == SubjectChange::closed) {
    return {IgnoreReason::unhandled_event, "no rule can be for a closing, and no run had to stop"};
  }
  if (event.type == conflict && !event.has_subject() && has_possible_rule) {
    return {IgnoreReason::nothing_to_do, "Troupe's pull requests there are checked for conflicts"};
  }
  if ((event.type == issue || event.type == ci || event.type == conflict) && !has_possible_rule) {
    return {IgnoreReason::unhandled_event,
            fmt::format("no rule of the type {} is for this event", name_of(event.type))};
  }
  return {IgnoreReason::no_matching_trigger, "no rule matches"};
}

// One delivery can tell of more than one event. CI may also have ended before Troupe had opened
// its pull request.
std::vector<ForgeEvent> implied_events(const ForgeEvent& event) {
  std::vector<ForgeEvent> implied;
  if ((event.change == SubjectChange::opened || event.change == SubjectChange::assigned) &&
      event.type == EventType::label) {
    auto& change = implied.emplace_back(event);
    change.type = EventType::issue;
    change.action = name_of(event.change);
  }
  // A work item can be assigned in the same revision that opens, tags or moves it.
  const bool is_own_opening = event.change == SubjectChange::opened && is_marked(event.body);
  if (event.subject.in_project && !event.assignees.empty() &&
      event.change != SubjectChange::assigned && !is_own_opening) {
    auto& assignment = implied.emplace_back(event);
    assignment.type = EventType::issue;
    assignment.change = SubjectChange::assigned;
    assignment.action = "assigned";
  }
  if (is_own_opening && event.head) {
    implied.push_back({.type = EventType::ci,
                       .event = event.event,
                       .subject = {event.subject.repository},
                       .head = event.head});
  }
  for (const auto& review : event.similar_reviews) {
    implied.emplace_back(event).review = review;
  }
  return implied;
}

}  // namespace

Sender presumed_sender(const ForgeEvent& event, const SubjectHistory& known, const ForgeName& forge,
                       const Config& config) {
  if (event.type == EventType::ci && known.own_commit) {
    return Sender::troupe;
  }
  const auto is_named = [&](const Trigger& trigger) {
    return is_of_forge(trigger, forge) && names_bot(std::get<EventRule>(trigger.on), *event.actor);
  };
  return event.actor && (event.actor->is_bot || std::ranges::any_of(config.triggers, is_named))
             ? Sender::bot
             : Sender::writer;
}

Trials try_rules(const ForgeEvent& event, Sender sender, const ForgeName& forge,
                 const Config& config) {
  Trials trials;
  for (const auto& trigger : config.triggers) {
    if (!is_of_forge(trigger, forge)) {
      continue;
    }
    const auto objection =
        trials.match ? "an earlier rule matches" : against(trigger, event, sender);
    trials.each.push_back({trigger.id, !objection, objection.value_or("it matches")});
    if (!objection) {
      trials.match = {&trigger, spec_for(trigger, event, sender, config)};
    }
  }
  return trials;
}

std::vector<const EventRule*> possible_rules(const ForgeEvent& event, const ForgeName& forge,
                                             const Config& config) {
  const auto sender = presumed_sender(event, {}, forge, config);
  std::vector<const EventRule*> rules;
  for (const auto& trigger : config.triggers) {
    const auto* rule = std::get_if<EventRule>(&trigger.on);
    if (is_of_forge(trigger, forge) && !out_of_scope(trigger, event) &&
        rule->filter->may_match(event) && !against_sender(*rule, event, sender)) {
      rules.push_back(rule);
    }
  }
  return rules;
}

bool has_rule_for(const Subject& place, const ForgeName& forge, const Config& config) {
  return std::ranges::any_of(config.triggers, [&](const Trigger& trigger) {
    return is_of_forge(trigger, forge) && covers(*trigger.forge, place);
  });
}

std::string event_identity(const ForgeEvent& event, const ForgeName& forge) {
  const auto key = subject_key(forge, event.subject);
  if (event.review && !event.review->id.empty()) {
    return fmt::format("{} pull_request review_submitted {}", key, event.review->id);
  }
  if (event.type == EventType::issue && event.change == SubjectChange::opened) {
    return key + " issue opened";
  }
  if (event.type == EventType::ci && event.head) {
    return fmt::format("{} ci {}", key, event.head->commit);
  }
  return fmt::format("{} {} {} {}", key, name_of(event.type), event.action, event.identity);
}

EventDecision decide(const Delivery& delivery, ForgeEvent event, Sender sender,
                     const SubjectHistory& known, const Config& config) {
  const auto& forge = delivery.forge;
  EventDecision decision{{.seq = delivery.seq,
                          .identity = event_identity(event, forge),
                          .subject_key = subject_key(forge, event.subject),
                          .thread_key = known.thread_key,
                          .found = implied_events(event)}};
  auto& stored = decision.stored;
  std::erase_if(stored.found,
                [&](const auto& found) { return possible_rules(found, forge, config).empty(); });
  stored.checks_pulls =
      (event.type == EventType::conflict ? !event.has_subject()
                                         : event.change == SubjectChange::closed && event.head) &&
      !possible_rules({.type = EventType::conflict, .subject = event.subject}, forge, config)
           .empty();
  if (event.type == EventType::label || event.change == SubjectChange::relabelled) {
    event.labels_before = event.labels_before.value_or(known.labels);
  }
  stored.sightings = runs::sightings_in(event, delivery.received_at);
  runs::discount_copied_labels(event, known.sightings, delivery.received_at);
  event.labels_before = event.labels_before.value_or(known.labels);
  event.is_own_pull = known.is_own_pull ||
                      (known.own_commit && is_marked(event.body) && !event.head.value().from_fork);
  stored.own_labels = discount_own_labels(event, known.own_labels);
  auto trials = try_rules(event, sender, forge, config);
  stored.trials = std::move(trials.each);
  const auto* matched = trials.match ? trials.match->trigger : nullptr;
  if (auto copy = runs::why_copy(stored.sightings, known.sightings)) {
    stored.ignored = std::move(copy);
  } else if (auto own = why_own(event, known, !stored.own_labels.empty())) {
    stored.ignored = std::move(own);
  } else if (is_stop_request(event, forge, config)) {
    stored.ignored = {IgnoreReason::nothing_to_do,
                      "no run is at work, and no earlier one will start or publish"};
  } else if (auto order = sender == Sender::writer
                              ? wanted_continuation(event, matched, known, forge, config)
                              : std::nullopt) {
    stored.ignored = why_too_late(event, nullptr, delivery.received_at);
    decision.checks_sender = stored.resets_rounds = !stored.ignored;
    stored.continuation = stored.ignored ? std::nullopt : std::move(order);
    if (stored.continuation && matched != nullptr && !matched->run.command) {
      fire(std::move(*trials.match), sender, event, config, decision);
    }
  } else if (matched != nullptr && matched->run.command && asks_to_continue(event, forge, config)) {
    stored.ignored = {IgnoreReason::nothing_to_do,
                      "there is no run to continue, and a command is never continued"};
  } else if (matched != nullptr) {
    stored.ignored = why_too_late(event, matched, delivery.received_at);
    if (!stored.ignored) {
      fire(std::move(*trials.match), sender, event, config, decision);
    }
  } else {
    stored.ignored =
        why_no_rule_fires(event, sender, !possible_rules(event, forge, config).empty());
  }
  // Troupe remembers only its last change of each kind, which must stay for the last such event.
  std::erase_if(stored.own_labels, [&](const OwnLabel& label) {
    return event.polled && std::ranges::count(event.polled->repeated_labels, label.name) > 0;
  });
  stored.event = std::move(event);
  return decision;
}

}  // namespace troupe
