#include "actors/triggers/forge_rules.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fnmatch.h>

#include "actors/dispatcher/new_run.hpp"
#include "actors/triggers/phrase.hpp"
#include "config/document/text.hpp"
#include "drivers/forges/forge.hpp"

namespace troupe {
namespace {

using Labels = std::vector<std::string>;
using Objection = std::optional<std::string>;

constexpr std::size_t max_title_bytes = 160;

Objection against_labels(const LabelRule& rule, const Labels& labels) {
  const auto has = [&](const std::string& wanted) {
    return std::ranges::count(labels, reading::lower_case(wanted), reading::lower_case) > 0;
  };
  if (!rule.any.empty() && std::ranges::none_of(rule.any, has)) {
    return fmt::format("it has none of the labels {}", fmt::join(rule.any, ", "));
  }
  if (const auto lacking = std::ranges::find_if_not(rule.all, has); lacking != rule.all.end()) {
    return "it lacks the label " + *lacking;
  }
  const auto barred = std::ranges::find_if(rule.none, has);
  return barred == rule.none.end() ? Objection() : "it has the label " + *barred;
}

Objection against_change(const LabelRule& rule, const ForgeEvent& event) {
  if (auto objection = against_labels(rule, event.labels)) {
    return objection;
  }
  const bool has_keys = !rule.any.empty() || !rule.all.empty() || !rule.none.empty();
  const bool held_before =
      has_keys && event.labels_before && !against_labels(rule, *event.labels_before);
  return held_before ? "its labels matched already before this change" : Objection();
}

Objection other_type(const ForgeEvent& event) {
  return fmt::format("this is a {} event", name_of(event.type));
}

Objection against(const CronRule& /*rule*/, const ForgeEvent& event) { return other_type(event); }

Objection against(const LabelRule& rule, const ForgeEvent& event) {
  return event.type == EventType::label ? against_change(rule, event) : other_type(event);
}

Objection against(const CommentRule& rule, const ForgeEvent& event) {
  if (event.type != EventType::comment || !event.comment) {
    return other_type(event);
  }
  using enum PhraseUse::Kind;
  switch (find_phrase(event.comment->body, rule.phrase).kind) {
    case absent: return "the comment does not have the phrase " + rule.phrase;
    case inside_a_word:
      return fmt::format("the phrase {} is only part of a longer word", rule.phrase);
    case quoted: return fmt::format("the phrase {} is only quoted, or in code", rule.phrase);
    case said: break;
  }
  return std::nullopt;
}

Objection against(const PullRequestRule& rule, const ForgeEvent& event) {
  if (event.type != EventType::pull_request) {
    return other_type(event);
  }
  if (std::ranges::count(rule.actions, event.action) == 0) {
    return fmt::format("the action is {}, not {}", event.action, fmt::join(rule.actions, " or "));
  }
  if (event.review && !rule.review_states.empty() &&
      std::ranges::count(rule.review_states, event.review->state) == 0) {
    return "the review's state is " + event.review->state;
  }
  return event.change == PullChange::relabelled ? against_change(rule.labels, event)
                                                : against_labels(rule.labels, event.labels);
}

RepositoryRef code_repository(const Subject& subject, const ForgeOptions& options) {
  auto repository = subject.repository;
  if (subject.in_project) {
    repository.full_name += '/' + options.repository.value_or("");
  }
  return repository;
}

Objection against(const Trigger& trigger, const ForgeEvent& event) {
  const auto name = code_repository(event.subject, *trigger.forge).full_name;
  const auto& globs = trigger.forge->repos;
  const auto covers = [&](const std::string& glob) {
    return ::fnmatch(glob.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  };
  if (!globs.empty() && std::ranges::none_of(globs, covers)) {
    return name + " is not among its `repos`";
  }
  return std::visit([&](const auto& rule) { return against(rule, event); }, trigger.on);
}

// The word after the phrase chooses among the operator's flows, and never touches a command.
std::optional<std::string> flow_for(const Trigger& trigger, const ForgeEvent& event,
                                    const Config& config) {
  const auto* rule = std::get_if<CommentRule>(&trigger.on);
  if (rule == nullptr || !trigger.run.flow) {
    return trigger.run.flow;
  }
  const auto word = find_phrase(event.comment->body, rule->phrase).next_word;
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
  spec.forge = {.forge = options.forge,
                .subject = event.subject,
                .repository = code_repository(event.subject, options),
                .title = title.substr(0, reading::valid_utf8_bytes(title)),
                .rule = static_cast<int>(&trigger - config.triggers.data()),
                .publish = options.publish,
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

Trials try_rules(const ForgeEvent& event, ForgeKind forge, const Config& config) {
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

bool may_match(const ForgeEvent& event, ForgeKind forge, const Config& config) {
  return std::ranges::any_of(config.triggers, [&](Trigger trigger) {
    if (auto* labels = std::get_if<LabelRule>(&trigger.on)) {
      *labels = {};
    } else if (auto* pull = std::get_if<PullRequestRule>(&trigger.on)) {
      pull->labels = {};
    }
    return trigger.forge && trigger.forge->forge == forge && !against(trigger, event);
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
                      const Recollection& known, const Config& config) {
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

std::string subject_key(ForgeKind forge, const Subject& subject) {
  auto name = subject.repository.full_name;
  std::ranges::replace(name, '/', ':');
  return fmt::format("{}:{}:{}:{}", name_of(forge), name, name_of(subject.kind), subject.number);
}

}  // namespace troupe
