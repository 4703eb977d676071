#include "actors/triggers/forge_rules.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "actors/runs/new_run.hpp"
#include "config/triggers/kind.hpp"
#include "drivers/forges/forge.hpp"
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

// Objects if the event is of another type than the rule's, or outside its repositories.
Objection out_of_scope(const Trigger& trigger, const ForgeEvent& event) {
  const auto name = code_repository(event.subject, *trigger.forge).full_name;
  const auto& globs = trigger.forge->repos;
  const auto covers = [&](const std::string& glob) { return matches_repository(glob, name); };
  if (!globs.empty() && std::ranges::none_of(globs, covers)) {
    return name + " is not among its `repos`";
  }
  return std::get<EventRule>(trigger.on).kind->event == event.type
             ? Objection()
             : fmt::format("this is a {} event", name_of(event.type));
}

const EventFilter& filter_of(const Trigger& trigger) {
  return *std::get<EventRule>(trigger.on).filter;
}

Objection against(const Trigger& trigger, const ForgeEvent& event) {
  const auto objection = out_of_scope(trigger, event);
  return objection ? objection : filter_of(trigger).against(event);
}

// An event chooses among the operator's flows, and never touches a command.
std::optional<std::string> flow_for(const Trigger& trigger, const ForgeEvent& event,
                                    const Config& config) {
  const auto word = filter_of(trigger).wanted_flow(event);
  if (!word || !trigger.run.flow) {
    return trigger.run.flow;
  }
  const auto has_it = [&](const Trigger& other) {
    return other.forge && other.forge->forge == trigger.forge->forge && other.run.flow == word;
  };
  return std::ranges::any_of(config.triggers, has_it) ? word : trigger.run.flow;
}

RunSpec spec_for(const Trigger& trigger, const ForgeEvent& event, const Config& config) {
  const auto& options = *trigger.forge;
  auto spec = trigger.run;
  spec.flow = flow_for(trigger, event, config);
  spec.task +=
      (spec.task.empty() || options.instructions.empty() ? "" : "\n\n") + options.instructions;
  const auto title = event.title.substr(0, max_title_bytes);
  spec.hosted = {.forge = options.forge,
                 .repository = code_repository(event.subject, options),
                 .publish = options.publish};
  spec.about = {.subject = event.subject,
                .title = title.substr(0, reading::valid_utf8_bytes(title)),
                .rule = static_cast<int>(&trigger - config.triggers.data()),
                .resume = options.resume};
  return spec;
}

NewRun forge_run(RuleMatch match, const std::string& key, const Config& config) {
  auto run =
      new_run(std::move(match.spec), {Source::forge, match.trigger->id}, std::nullopt, config);
  run.workspace = run.kind == WorkerKind::manual ? "" : key;
  return run;
}

}  // namespace

Trials try_rules(const ForgeEvent& event, const ForgeName& forge, const Config& config) {
  Trials trials;
  for (const auto& trigger : config.triggers) {
    if (!trigger.forge || trigger.forge->forge != forge) {
      continue;
    }
    const auto objection = trials.match ? "an earlier rule matches" : against(trigger, event);
    trials.each.push_back({trigger.id, !objection, objection.value_or("it matches")});
    if (!objection) {
      trials.match = {&trigger, spec_for(trigger, event, config)};
    }
  }
  return trials;
}

bool may_match(const ForgeEvent& event, const ForgeName& forge, const Config& config) {
  return std::ranges::any_of(config.triggers, [&](const Trigger& trigger) {
    return trigger.forge && trigger.forge->forge == forge && !out_of_scope(trigger, event) &&
           filter_of(trigger).may_match(event);
  });
}

// The mark counts only where Troupe puts it. A reply that quotes it is a person's.
std::optional<Ignored> screen(const ForgeEvent& event) {
  if (event.comment && event.comment->body.starts_with(forges::mark_start)) {
    return Ignored{IgnoreReason::self, "Troupe wrote this comment"};
  }
  if (event.change == PullChange::opened && event.body.starts_with(forges::mark_start)) {
    return Ignored{IgnoreReason::self, "Troupe opened this pull request"};
  }
  if (event.actor && event.actor->is_bot) {
    return Ignored{IgnoreReason::bot, event.actor->login + " is a bot"};
  }
  return std::nullopt;
}

DecideDelivery decide(const Delivery& delivery, ForgeEvent event, std::optional<Ignored> ignored,
                      const SubjectHistory& known, const Config& config) {
  event.labels_before = event.labels_before.value_or(known.labels);
  auto trials = try_rules(event, delivery.forge, config);
  const auto key = subject_key(delivery.forge, event.subject);
  DecideDelivery decision{.seq = delivery.seq,
                          .trials = std::move(trials.each),
                          .identity = fmt::format("{} {} {} {}", key, name_of(event.type),
                                                  event.action, event.identity),
                          .subject_key = key};
  if (event.change == PullChange::pushed && known.own_commit) {
    decision.ignored = {IgnoreReason::self, "Troupe pushed this commit"};
  } else if (ignored) {
    decision.ignored = std::move(ignored);
  } else if (trials.match) {
    decision.run = forge_run(std::move(*trials.match), key, config);
  } else {
    decision.ignored = {IgnoreReason::no_matching_trigger, "no rule matches"};
  }
  decision.event = std::move(event);
  return decision;
}

void refuse_author(DecideDelivery& decision) {
  const auto run = std::exchange(decision.run, std::nullopt);
  if (!run) {
    return;
  }
  if (const auto& author = decision.event->actor) {
    decision.ignored = {IgnoreReason::author_not_allowed,
                        fmt::format("{} may not write to {}", author->login,
                                    run->spec.hosted->repository.full_name)};
  } else {
    decision.ignored = {IgnoreReason::author_unknown, "the forge does not say who did this"};
  }
}

std::string subject_key(const ForgeName& forge, const Subject& subject) {
  auto name = subject.repository.full_name;
  std::ranges::replace(name, '/', ':');
  return fmt::format("{}:{}:{}:{}", forge.text, name, name_of(subject.kind), subject.number);
}

}  // namespace troupe
