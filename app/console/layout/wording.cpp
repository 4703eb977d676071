#include "app/console/layout/wording.hpp"

#include <algorithm>

#include <cctz/time_zone.h>
#include <fmt/core.h>

namespace troupe::console {
namespace {

std::string local_time(Instant instant, const char* format) {
  return cctz::format(format, instant, cctz::local_time_zone());
}

Text marked(std::string_view mark, std::string_view name, Tone tone) {
  return {fmt::format("{} {}", mark, name), tone};
}

}  // namespace

std::string clock_text(Instant instant) { return local_time(instant, "%H:%M:%S"); }

std::string date_text(Instant instant) { return local_time(instant, "%Y-%m-%d %H:%M:%S"); }

std::string usage_text(const Usage& usage) {
  if (usage.turns == 0) {
    return "";
  }
  return fmt::format("{} for {} turn{}, {} tokens in, {} out",
                     usage.cost_usd ? cost_text(usage) : "unknown", usage.turns,
                     usage.turns == 1 ? "" : "s", count_text(usage.tokens() - usage.output_tokens),
                     count_text(usage.output_tokens));
}

std::string took_text(const RunRecord& run, Instant now) {
  return run.attempts.empty()
             ? ""
             : span_text(run.ended_at.value_or(now) - run.attempts.front().started_at);
}

std::string continuation_hint(const RunRecord& run) {
  if (run.awaits_answer) {
    return fmt::format("answer with /continue {} ANSWER", run.id.text);
  }
  return is_left_unfinished(run) ? fmt::format("/continue {} goes on with its work", run.id.text)
                                 : "";
}

std::string cause_text(RunState state, const std::optional<Verdict>& verdict) {
  if (!verdict) {
    return "";
  }
  const bool usual = verdict->reason == Reason::exit || verdict->reason == Reason::stop;
  const std::string reason(
      usual || name_of(verdict->reason) == name_of(state) ? "" : name_of(verdict->reason));
  return reason + (reason.empty() || verdict->message.empty() ? "" : ": ") + verdict->message;
}

// The marks tell states apart where there is no colour.
Text state_text(RunState state) {
  const auto name = name_of(state);
  switch (state) {
    case RunState::queued: return marked("○", name, Tone::plain);
    case RunState::held:
    case RunState::manual_required: return marked("◆", name, Tone::warning);
    case RunState::running: return marked("●", name, Tone::accent);
    case RunState::completed: return marked("✓", name, Tone::good);
    case RunState::skipped:
    case RunState::cancelled: return marked("–", name, Tone::faint);
    default: return marked("✗", name, Tone::bad);
  }
}

Text outcome_text(RunState state, const std::optional<Verdict>& verdict) {
  const auto cause = cause_text(state, verdict);
  return state_text(state) + (cause.empty() ? "" : " (" + cause + ')');
}

Text loop_text(LoopState state) {
  switch (state) {
    case LoopState::running: return {name_of(state), Tone::accent};
    case LoopState::passed: return {name_of(state), Tone::good};
    case LoopState::findings: return {name_of(state), Tone::warning};
    case LoopState::no_match: return {name_of(state), Tone::faint};
    default: return {name_of(state), Tone::bad};
  }
}

Text actor_state_text(ActorState state) {
  if (state == ActorState::running) {
    return {name_of(state), Tone::good};
  }
  return {name_of(state), state == ActorState::unresponsive ? Tone::bad : Tone::warning};
}

// Most deliveries are ignored for a good reason. Those that failed must stand out among them.
Text decision_text(const Delivery& delivery) {
  const auto decision = name_of(delivery.decision);
  const auto& reason = delivery.reason;
  if (delivery.decision == DeliveryDecision::fired ||
      delivery.decision == DeliveryDecision::stopped) {
    return marked("✓", decision, Tone::good);
  }
  if (delivery.decision == DeliveryDecision::pending) {
    return marked("○", decision, Tone::warning);
  }
  const bool failed = reason == IgnoreReason::invalid_payload ||
                      reason == IgnoreReason::lookup_failed ||
                      reason == IgnoreReason::internal_error;
  return failed ? marked("✗", decision, Tone::bad) : marked("–", decision, Tone::faint);
}

void add_paragraph(Lines& lines, const Text& lead, std::string_view body, Tone tone, int width) {
  const auto indent = spaces(lead.width());
  const auto* before = &lead;
  for (const auto line : lines_of(body)) {
    for (const auto& row : Text(line, tone).wrapped(width - lead.width())) {
      lines.push_back(*std::exchange(before, &indent) + row);
    }
  }
}

Text spread(const Text& left, const Text& right, int width) {
  return left.fitted(width - right.width()) + right;
}

}  // namespace troupe::console
