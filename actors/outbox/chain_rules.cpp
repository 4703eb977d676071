#include "actors/outbox/chain_rules.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/runs/new_run.hpp"
#include "config/flow.hpp"
#include "drivers/actions/action_file.hpp"
#include "drivers/json.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_kind_bytes = 128;

template <class T>
using Admitted = tl::expected<T, ChainRefusal>;

tl::unexpected<ChainRefusal> refuse_file(const OutboxFile& file, ChainCheck check,
                                         std::string why) {
  return tl::unexpected<ChainRefusal>({file.name, check, std::move(why)});
}

Admitted<std::string_view> contents(const OutboxFile& file, std::size_t limit) {
  if (!file.bytes) {
    return refuse_file(file, ChainCheck::not_regular_file,
                       "it is no regular file that can be read");
  }
  if (file.bytes->size() > limit) {
    return refuse_file(file, ChainCheck::oversize, fmt::format("it is over {} KiB", limit >> 10));
  }
  return *file.bytes;
}

Admitted<NewRun> admit_request(const OutboxFile& file, std::string_view text, const Outbox& outbox,
                               const ParentRun& parent, const Config& config) {
  const auto request = parse_foreign(text);
  if (request.is_object() && !request.value("task", Json("")).is_string()) {
    return refuse_file(file, ChainCheck::parse_error, "`task` must be text");
  }
  if (!request.is_object()) {
    return refuse_file(
        file, ChainCheck::parse_error,
        R"(it is not valid JSON, or no object such as {"flow": "NAME", "task": "TEXT"})");
  }
  if (request.contains("command")) {
    return refuse_file(file, ChainCheck::command_refused,
                       "a job can ask for a flow, never a command");
  }
  const auto named = request.value("flow", Json());
  const auto flow = named.is_string() ? named.get<std::string>() : "";
  if (!is_flow_name(flow)) {
    return refuse_file(
        file, ChainCheck::bad_flow_name,
        "`flow` must be 1 to 64 of a-z 0-9 _ - with a letter or a digit at each end");
  }
  if (parent.lineage.depth >= config.chain.max_depth) {
    return refuse_file(file, ChainCheck::depth_cap,
                       fmt::format("`chain.maxDepth` is {}", config.chain.max_depth));
  }
  if (parent.spec.about && parent.spec.about->for_stranger) {
    return refuse_file(file, ChainCheck::gate_deny, "a stranger's run cannot pick a flow");
  }
  if (!outbox.open_flows.contains(flow)) {
    return refuse_file(file, ChainCheck::gate_deny,
                       outbox.flow_problems.contains(flow)
                           ? outbox.flow_problems.at(flow)
                           : fmt::format("before the family began, there was no flow \"{}\" with "
                                         "`ai-trigger: allow` in its front matter",
                                         flow));
  }
  auto spec = inherited_spec(parent);
  spec.flow = flow;
  spec.task = request.value("task", "");
  return new_member(parent, Role::child, std::move(spec), file.name, config);
}

Admitted<Declaration> admit_event(const OutboxFile& file, std::string_view text, const RunId& by) {
  auto declared = parse_declaration(text);
  if (!declared) {
    return refuse_file(file, ChainCheck::parse_error, declared.error());
  }
  declared->by = by;
  return *declared;
}

template <class T>
void sort_into(Admitted<T> result, std::vector<T>& admitted, std::vector<ChainRefusal>& refusals) {
  result ? admitted.push_back(std::move(*result)) : refusals.push_back(std::move(result.error()));
}

void judge_requests(const Outbox& outbox, const ParentRun& parent, const Config& config,
                    NoteOutbox& note) {
  int seen = 0;
  for (const auto& file : outbox.requests.first) {
    const auto text =
        ++seen <= config.chain.max_per_run
            ? contents(file, max_request_bytes)
            : refuse_file(file, ChainCheck::count_cap,
                          fmt::format("`chain.maxPerRun` is {}", config.chain.max_per_run));
    sort_into(text ? admit_request(file, *text, outbox, parent, config) : failure_of(text),
              note.children, note.refusals);
  }
}

// The operator's kinds do not count, and neither does a file that is refused.
void judge_events(const Outbox& outbox, const ParentRun& parent, NoteOutbox& note) {
  const auto earlier = static_cast<std::size_t>(std::ranges::count_if(
      parent.declared, [](const auto& event) { return event.by.has_value(); }));
  for (const auto& file : outbox.events.first) {
    const auto text =
        earlier + note.declared.size() < max_family_events
            ? contents(file, max_event_bytes)
            : refuse_file(file, ChainCheck::count_cap,
                          fmt::format("a family may declare {} events", max_family_events));
    sort_into(text ? admit_event(file, *text, parent.attempt.run) : failure_of(text), note.declared,
              note.refusals);
  }
}

// ActionJudge counts a family's actions, since some of the limits hold for all of them together.
class ActionJudge {
 public:
  explicit ActionJudge(const ParentRun& parent) : rights_(action_rights(parent.spec)) {
    rights_.may_ask = false;  // The outbox of a run that may ask, and did, is never judged.
    for (const auto& earlier : parent.actions) {
      static_cast<void>(admit({earlier.name, earlier.text}));
    }
  }

  Admitted<ActionFile> admit(const OutboxFile& file) {
    const auto text = contents(file, max_action_bytes);
    if (!text) {
      return failure_of(text);
    }
    const auto action = parse_action(*text);
    if (!action) {
      return refuse_file(file, ChainCheck::action_invalid, action.error());
    }
    auto objection = objection_to(*action, rights_);
    objection = objection ? objection : count(*action);
    if (objection) {
      return refuse_file(file, ChainCheck::action_not_allowed, *objection);
    }
    return ActionFile{file.name, std::string(*text)};
  }

 private:
  std::optional<std::string> count(const Action& action) {
    if (++all_ > max_family_actions) {
      return fmt::format("a run and its follow-ups may ask for {} actions", max_family_actions);
    }
    if (std::holds_alternative<IssueAction>(action) && ++issues_ > rights_.issues) {
      return fmt::format("the rule's `actions.issues` is {}", rights_.issues);
    }
    if (std::holds_alternative<ReviewAction>(action) && ++reviews_ > 1) {
      return "a run posts one review, so put all remarks into that";
    }
    return std::nullopt;
  }

  ActionRights rights_;
  std::size_t all_ = 0;
  int issues_ = 0;
  int reviews_ = 0;
};

std::string remark_on(const Outbox& outbox) {
  std::vector<std::string> remarks;
  if (const auto more = outbox.requests.more + outbox.events.more + outbox.actions.more; more > 0) {
    remarks.push_back(fmt::format("{} more files are over the caps, and not listed", more));
  }
  if (!outbox.strays.empty()) {
    remarks.push_back(
        fmt::format("ignored, as no request-N.json, event-N.json or action-N.json: {}",
                    to_text(Json(outbox.strays))));
  }
  return fmt::to_string(fmt::join(remarks, "; "));
}

// A job that tried to declare a change must not get past a gate by a slip.
std::optional<std::string> unread_event(const Outbox& outbox,
                                        const std::vector<ChainRefusal>& refusals) {
  auto names = outbox.strays;
  for (const auto& refusal : refusals) {
    if (refusal.reason != ChainCheck::count_cap) {
      names.push_back(refusal.file);
    }
  }
  const auto event = std::ranges::find_if(names, [](const std::string& name) {
    return name == "." || (name.starts_with("event") && name.ends_with(".json"));
  });
  if (event == names.end()) {
    return std::nullopt;
  }
  return fmt::format(
      "{} in the outbox could not be read as an event, so the gate cannot tell what "
      "to review",
      to_text(Json(*event)));
}

}  // namespace

NoteOutbox judge_outbox(const Outbox& outbox, const ParentRun& parent, const Config& config) {
  NoteOutbox note{.parent = parent.attempt.run, .remark = remark_on(outbox)};
  if (!outbox.readable) {
    note.refusals.push_back(
        {".", ChainCheck::not_regular_file, "the outbox is no longer a folder that can be read"});
  }
  judge_requests(outbox, parent, config, note);
  judge_events(outbox, parent, note);
  ActionJudge judge(parent);
  for (const auto& file : outbox.actions.first) {
    sort_into(judge.admit(file), note.actions, note.refusals);
  }
  note.halt = config.loop.gate ? unread_event(outbox, note.refusals) : std::nullopt;
  return note;
}

// Only the kind decides anything, so a slip in the rest must not cost a change its review.
tl::expected<Declaration, std::string> parse_declaration(std::string_view text) {
  const auto event = parse_foreign(text);
  const auto kind = event.is_object() ? event.value("kind", Json()) : Json();
  Declaration declared{.kind = kind.is_string() ? kind.get<std::string>() : ""};
  if (declared.kind.empty() || declared.kind.size() > max_kind_bytes) {
    return tl::unexpected<std::string>(
        R"(an event must be a JSON object such as {"kind": "major-change"})");
  }
  declared.summary = as_words(event.value("summary", Json("")));
  for (const auto& path : event.value("paths", Json())) {
    declared.paths.push_back(as_words(path));
  }
  if (event.contains("meta")) {
    declared.meta = to_text(event["meta"]);
  }
  return declared;
}

}  // namespace troupe
