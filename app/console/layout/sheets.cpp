// This file lays out the details of one actor, delivery or run.

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "app/api/run_rules.hpp"
#include "app/console/layout/parts.hpp"
#include "app/console/layout/sheet_writer.hpp"
#include "app/console/layout/wording.hpp"
#include "drivers/state/attempt_folder.hpp"
#include "messages/network_advice.hpp"

namespace troupe::console {
namespace {

std::string some_of(const std::vector<std::string>& paths, std::size_t unlisted = 0) {
  constexpr std::size_t shown = 10;
  const auto first = paths | std::views::take(shown);
  const auto more =
      paths.size() > shown ? fmt::format(" and {} more", paths.size() + unlisted - shown) : "";
  return fmt::format("{}{}", fmt::join(first, ", "), more);
}

std::string first_lines(std::string_view text, std::size_t count) {
  const auto lines = lines_of(trimmed(text));
  const auto more = lines.size() > count ? fmt::format("\n… {} more", lines.size() - count) : "";
  return fmt::format("{}{}", fmt::join(lines | std::views::take(count), "\n"), more);
}

void write_actor(SheetWriter& out, const State& state, const std::string& name) {
  const auto* actor = state.actor(name);
  out.line(Text(name, Tone::strong) + "  " +
           (actor != nullptr ? actor_state_text(actor->state) : Text("not running", Tone::faint)));
  if (actor != nullptr) {
    out.fact("kind", actor->kind + (actor->parent ? ", under " + *actor->parent : ""));
    out.fact("messages", fmt::format("{} in the mailbox, {} handled, {:.0f} a second",
                                     actor->mailbox, count_text(actor->handled), actor->rate));
    out.fact("restarts", fmt::format("{}, up for {}", actor->restarts,
                                     span_text(std::chrono::seconds(actor->uptime_seconds))));
    out.fact("detail", actor->detail);
  }
  out.heading("Trace", {state.trace.empty() ? "no message yet" : "newest first", Tone::faint});
  for (const auto& [at, type, id, run] : state.trace) {
    const auto time =
        fmt::format("{}.{:03}  ", clock_text(at), at.time_since_epoch().count() % 1000);
    out.line(Text(time, Tone::faint) + fmt::format("{:22} ", type) +
             Text(id_text(run), Tone::accent) + Text(run ? "  " : "") +
             Text(id ? std::to_string(*id) : "", Tone::faint));
  }
}

void write_delivery(SheetWriter& out, const Delivery& delivery) {
  out.line(Text("delivery " + delivery.id, Tone::strong) + "  " + decision_text(delivery));
  out.fact("event", delivery.event + " from " + delivery.forge.text);
  out.fact("about", delivery.subject);
  out.fact("received", date_text(delivery.received_at));
  out.fact("reason", name_text(delivery.reason) + (delivery.reason ? ": " : "") + delivery.message);
  out.fact("rule", delivery.trigger.value_or(""));
  out.fact("run", id_text(delivery.run));
  out.heading("Rules", {delivery.trials.empty() ? "none was tried" : "in the order of the config",
                        Tone::faint});
  int widest = 0;
  for (const auto& trial : delivery.trials) {
    widest = std::max(widest, Text(trial.trigger).cut(24).width());
  }
  for (const auto& [rule, matches, why] : delivery.trials) {
    const auto mark = matches ? Text("✓ ", Tone::good) : Text("– ", Tone::faint);
    out.beside(mark + Text(rule, Tone::strong).fitted(widest) + "  ", why);
  }
}

void write_activity(SheetWriter& out, auto entries, std::size_t lines_each) {
  const auto label = [](std::string_view word, Tone tone) { return Text(word, tone).fitted(8); };
  for (const auto& [kind, whole, call] : entries) {
    const auto text = first_lines(whole, lines_each);
    switch (kind) {
      case ActivityEntry::Kind::said: out.beside(label("said", Tone::good), text); break;
      case ActivityEntry::Kind::told: out.beside(label("told", Tone::special), text); break;
      case ActivityEntry::Kind::ran:
        out.beside(label("ran", Tone::accent), text, Tone::strong);
        break;
      case ActivityEntry::Kind::result:
        out.beside(label("result", Tone::faint), text, Tone::faint);
        break;
      case ActivityEntry::Kind::error: out.beside(label("error", Tone::bad), text); break;
      case ActivityEntry::Kind::printed: out.line(whole); break;
    }
  }
}

void write_title(SheetWriter& out, const RunRecord& run) {
  out.line(Text("run " + run.id.text, Tone::strong) + "  " + outcome_text(run.state, run.verdict));
}

void write_activity(SheetWriter& out, const OpenedRun& detail) {
  write_title(out, detail.run);
  if (!detail.errors.empty()) {
    out.heading("Standard error");
    out.beside({}, detail.errors);
  }
  out.heading("Activity", {detail.activity.empty() ? "none" : "", Tone::faint});
  write_activity(out, std::views::all(detail.activity), 100);
}

void write_place(SheetWriter& out, const RunRecord& run) {
  if (!run.hosted) {
    out.fact("folder", place_text(run));
  } else if (!run.about) {
    out.fact("works on", place_text(run) + " on " + run.hosted->forge.text);
  } else {
    out.fact("about", fmt::format("{} {} on {}",
                                  run.about->kind == SubjectKind::issue ? "issue" : "pull request",
                                  place_text(run), run.hosted->forge.text));
  }
}

void write_continuation(SheetWriter& out, const RunRecord& run) {
  if (run.continues) {
    out.fact("continues", run.continues->text);
  }
  if (run.continued_by) {
    out.fact("goes on in", run.continued_by->text);
  }
  if (const auto hint = continuation_hint(run); !hint.empty()) {
    out.fact("next", hint);
  }
  if (run.awaits_answer) {
    out.heading("Question");
    out.beside({}, run.verdict.value_or(Verdict{}).message);
  }
}

void write_changes(SheetWriter& out, const Changes& changes) {
  if (!changes.files.empty() || !changes.message.empty()) {
    out.fact("changes",
             fmt::format("{}: {}\n{}", name_of(changes.state),
                         some_of(changes.files, changes.unlisted.files), changes.message));
  }
  out.fact("branch", changes.branch.value_or(""));
  out.fact(changes.draft ? "draft" : "published", changes.pull_request.value_or(""), Tone::accent);
  out.fact("other branches", some_of(changes.other_branches));
  out.fact("hidden", some_of(changes.hidden, changes.unlisted.hidden));
  out.fact("conflicts", some_of(changes.conflicts, changes.unlisted.conflicts), Tone::warning);
  out.fact("withheld", some_of(changes.withheld, changes.unlisted.withheld), Tone::warning);
}

void write_summary(SheetWriter& out, const OpenedRun& detail, Instant now) {
  const auto& run = detail.run;
  write_title(out, run);

  const bool started = !run.attempts.empty();
  out.fact("waits for",
           detail.behind ? "run " + detail.behind->text + ", whose family holds the folder" : "",
           Tone::warning);
  out.fact("waiting", started ? run.attempts.back().waiting : "", Tone::warning);
  out.fact("work", work_text(run));
  out.fact("title", run.about ? run.title : "");
  out.fact("task", first_lines(std::string_view(detail.task).substr(0, 2000), 3));
  write_place(out, run);
  out.fact("driver",
           run.driver + (run.origin.trigger ? ", by the rule " + *run.origin.trigger : ""));
  out.fact(name_of(run.lineage.role),
           run.lineage.parent ? "of run " + run.lineage.parent->text : "");
  out.fact("created", date_text(run.created_at) + (started ? ", took " : "") + took_text(run, now));
  const auto usage = total_usage(run);
  out.fact("cost", usage_text(usage));
  if (run.family_usage && *run.family_usage != usage) {
    out.fact("in all", usage_text(*run.family_usage));
  }
  write_changes(out, run.changes);
  const auto advice = network_advice(run.network.value_or(Network{}), refused_hosts(run));
  out.fact("blocked", advice.refused, Tone::warning);
  out.fact("to allow", advice.line);
  for (const auto& [file, reason, message] : run.refusals | std::views::take(10)) {
    out.fact("refused", fmt::format("{} ({}): {}", file, name_of(reason), message), Tone::warning);
  }
  write_continuation(out, run);
}

void write_loop(SheetWriter& out, const LoopRecord& loop) {
  out.heading("Loop", loop_text(loop.state) + "  " + loop.message);
  for (const auto& review : loop.outcomes) {
    const bool open = loop.state == LoopState::running && &review == &loop.outcomes.back();
    const auto otherwise = open ? Text("● ", Tone::accent) : Text("✗ ", Tone::bad);
    out.line((review.passing ? Text("✓ ", Tone::good) : otherwise) + review.prompt);
    for (const auto& finding : findings_of(review)) {
      out.beside({"  • ", Tone::warning}, finding);
    }
  }
}

std::string event_line(const Event& event) {
  auto remark = name_text(event.state);
  for (const auto& part : {name_text(event.reason), event.message}) {
    if (!part.empty() && part != remark) {
      remark += (remark.empty() ? "" : ", ") + part;
    }
  }
  return fmt::format("{}{}{}{}", name_of(event.kind),
                     event.attempt ? fmt::format(" #{}", *event.attempt) : "",
                     remark.empty() ? "" : ": ", remark) +
         (event.who.empty() ? "" : ", by " + event.who);
}

void write_history(SheetWriter& out, const OpenedRun& detail, Instant now) {
  if (!detail.members.empty()) {
    out.heading("Family");
  }
  for (const auto& run : detail.members) {
    out.line(Text(run.id.text.substr(0, 8) + "  ") + Text(work_or_title(run)).fitted(22) + "  " +
             outcome_text(run.state, run.verdict) +
             Text("  " + took_text(run, now) + "  " + cost_text(total_usage(run)), Tone::faint));
  }
  if (!detail.run.attempts.empty()) {
    out.heading("Attempts");
  }
  for (const auto& attempt : detail.run.attempts) {
    const auto took = span_text(attempt.ended_at.value_or(now) - attempt.started_at);
    out.line(fmt::format("#{}  ", attempt.number) + outcome_text(attempt.state, attempt.verdict) +
             Text("  " + took + "  " + cost_text(attempt.usage), Tone::faint));
    out.beside(spaces(4),
               AttemptFolder(detail.state, {detail.run.id, attempt.number}).root().string(),
               Tone::faint);
  }
  out.heading("Timeline");
  for (const auto& event : detail.timeline) {
    out.beside({clock_text(event.at) + "  ", Tone::faint}, event_line(event));
  }
}

void write_run(SheetWriter& out, const OpenedRun& detail, Instant now) {
  constexpr std::size_t recent = 6;
  write_summary(out, detail, now);
  if (const auto& setup = detail.run.setup) {
    out.heading("Set-up", {std::string(name_of(setup->rerun.value_or(setup->state))), Tone::faint});
    out.beside({}, setup->command + (setup->message.empty() ? "" : '\n' + setup->message));
  }
  if (const auto& checks = detail.run.checks) {
    out.heading("Check", {results_text(*checks), Tone::faint});
    out.beside({}, checks->command + '\n' + what_checks_show(*checks));
  }
  if (detail.run.loop) {
    write_loop(out, *detail.run.loop);
  }
  if (!detail.activity.empty()) {
    const auto earlier = detail.activity.size() - std::min(detail.activity.size(), recent);
    out.heading("Activity", {earlier > 0 ? "the latest; l shows more" : "", Tone::faint});
    write_activity(out, detail.activity | std::views::drop(earlier), 2);
  }
  if (!detail.errors.empty() && detail.run.state != RunState::completed) {
    out.heading("Standard error");
    out.beside({}, tail_of(detail.errors, 400));
  }
  write_history(out, detail, now);
  if (detail.report && !detail.report->empty()) {
    out.heading("Report");
    out.beside({}, *detail.report);
  }
}

}  // namespace

Lines sheet_lines(const State& state, const Sheet& sheet, int width) {
  if (sheet.kind == Sheet::Kind::help) {
    return help_lines(width);
  }
  if (sheet.kind == Sheet::Kind::diff) {
    return diff_lines(state, sheet.subject, width);
  }
  if (sheet.kind == Sheet::Kind::inbox_item) {
    return inbox_item_lines(state.inbox_item(sheet.subject), width);
  }
  SheetWriter out(width);
  if (sheet.kind == Sheet::Kind::actor) {
    write_actor(out, state, sheet.subject);
  } else if (const auto* delivery = state.delivery(sheet.subject)) {
    write_delivery(out, *delivery);
  } else if (!state.detail || !state.detail->run.id.text.starts_with(sheet.subject)) {
    out.line({"run " + sheet.subject, Tone::strong});
  } else if (sheet.kind == Sheet::Kind::activity) {
    write_activity(out, *state.detail);
  } else {
    write_run(out, *state.detail, state.now);
  }
  return out.take();
}

}  // namespace troupe::console
