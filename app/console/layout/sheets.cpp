// The details of one actor, delivery or run.

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "app/console/layout/parts.hpp"
#include "app/console/layout/wording.hpp"

namespace troupe::console {
namespace {

constexpr int label_width = 10;

// Lines that are made one below the other.
class Writer {
 public:
  explicit Writer(int width) : width_(width - 1) {}

  void line(const Text& text) {
    for (const auto& row : text.wrapped(width_ - 1)) {
      lines_.push_back(" " + row);
    }
  }

  void heading(std::string_view title, const Text& remark = {}) {
    lines_.emplace_back();
    line(Text(title, Tone::special) + "  " + remark);
  }

  // Nothing, if there is no text.
  void fact(std::string_view label, std::string_view text, Tone tone = Tone::plain) {
    beside(Text(label, Tone::faint).fitted(label_width), text, tone);
  }

  void beside(const Text& lead, std::string_view text, Tone tone = Tone::plain) {
    add_paragraph(lines_, " " + lead, text, tone, width_);
  }

  Lines take() { return std::move(lines_); }

 private:
  int width_;
  Lines lines_;
};

std::string some_of(const std::vector<std::string>& paths) {
  constexpr std::size_t shown = 10;
  const auto first = paths | std::views::take(shown);
  const auto more = paths.size() > shown ? fmt::format(" and {} more", paths.size() - shown) : "";
  return fmt::format("{}{}", fmt::join(first, ", "), more);
}

std::string first_lines(std::string_view text, std::size_t count) {
  const auto lines = lines_of(trimmed(text));
  const auto more = lines.size() > count ? fmt::format("\n… {} more", lines.size() - count) : "";
  return fmt::format("{}{}", fmt::join(lines | std::views::take(count), "\n"), more);
}

void write_actor(Writer& out, const State& state, const std::string& name) {
  const auto* actor = state.actor(name);
  out.line(Text(name, Tone::strong) + "  " +
           (actor != nullptr ? actor_state_text(actor->state) : Text("not running", Tone::faint)));
  if (actor != nullptr) {
    out.fact("kind", actor->kind + (actor->parent.empty() ? "" : ", under " + actor->parent));
    out.fact("messages", fmt::format("{} in the mailbox, {} handled, {:.0f} a second",
                                     actor->mailbox, count_text(actor->handled), actor->rate));
    out.fact("restarts", fmt::format("{}, up for {}", actor->restarts, span_text(actor->uptime)));
    out.fact("detail", actor->detail);
  }
  out.heading("Trace", {state.trace.empty() ? "no message yet" : "newest first", Tone::faint});
  for (const auto& [at, type, id, run] : state.trace) {
    const auto time =
        fmt::format("{}.{:03}  ", clock_text(at), at.time_since_epoch().count() % 1000);
    out.line(Text(time, Tone::faint) + fmt::format("{:22} ", type) + Text(run, Tone::accent) +
             Text(run.empty() ? id : "  " + id, Tone::faint));
  }
}

void write_delivery(Writer& out, const Delivery& delivery) {
  out.line(Text("delivery " + delivery.id, Tone::strong) + "  " + decision_text(delivery));
  out.fact("event", delivery.event + " from " + delivery.forge);
  out.fact("about", delivery.subject);
  out.fact("received", date_text(delivery.received));
  out.fact("reason", delivery.reason + (delivery.reason.empty() ? "" : ": ") + delivery.message);
  out.fact("rule", delivery.rule);
  out.fact("run", delivery.run);
  out.heading("Rules", {delivery.trials.empty() ? "none was tried" : "in the order of the config",
                        Tone::faint});
  int widest = 0;
  for (const auto& trial : delivery.trials) {
    widest = std::max(widest, Text(trial.rule).cut(24).width());
  }
  for (const auto& [rule, matches, why] : delivery.trials) {
    const auto mark = matches ? Text("✓ ", Tone::good) : Text("– ", Tone::faint);
    out.beside(mark + Text(rule, Tone::strong).fitted(widest) + "  ", why);
  }
}

void write_activity(Writer& out, auto entries, std::size_t lines_each) {
  const auto label = [](std::string_view word, Tone tone) { return Text(word, tone).fitted(8); };
  for (const auto& [kind, whole] : entries) {
    const auto text = first_lines(whole, lines_each);
    switch (kind) {
      case ActivityEntry::Kind::said: out.beside(label("said", Tone::good), text); break;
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

void write_title(Writer& out, const Run& run) {
  out.line(Text("run " + run.id, Tone::strong) + "  " + outcome_text(run.outcome));
}

void write_activity(Writer& out, const RunDetail& detail) {
  write_title(out, detail.run);
  if (!detail.errors.empty()) {
    out.heading("Standard error");
    out.beside({}, detail.errors);
  }
  out.heading("Activity", {detail.activity.empty() ? "none" : "", Tone::faint});
  write_activity(out, std::views::all(detail.activity), 100);
}

void write_summary(Writer& out, const RunDetail& detail, Instant now) {
  const auto& run = detail.run;
  write_title(out, run);
  const bool is_plain_task = detail.task.starts_with(run.work);
  out.fact("waits for",
           detail.behind.empty() ? "" : "run " + detail.behind + ", whose family holds the folder",
           Tone::warning);
  out.fact("waiting", run.waiting, Tone::warning);
  out.fact("work", is_plain_task ? "" : run.work);
  out.fact(is_plain_task ? "task" : "prompt", first_lines(detail.task, 3));
  if (const auto& concern = run.concern) {
    out.fact("about",
             fmt::format("{} {} on {}", concern->is_pull_request ? "pull request" : "issue",
                         concern->name(), concern->forge));
  } else {
    out.fact("folder", run.folder);
  }
  out.fact("driver", run.driver + (run.trigger.empty() ? "" : ", by the rule " + run.trigger));
  out.fact(name_of(run.role), run.parent.empty() ? "" : "of run " + run.parent);
  out.fact("created",
           date_text(run.created) + (run.started ? ", took " : "") + took_text(run, now));
  out.fact("cost", usage_text(run.usage));
  if (detail.family_usage && *detail.family_usage != run.usage) {
    out.fact("in all", usage_text(*detail.family_usage));
  }
  const auto& changes = detail.changes;
  if (!changes.files.empty() || !changes.message.empty()) {
    out.fact("changes", fmt::format("{}: {}\n{}", name_of(changes.state), some_of(changes.files),
                                    changes.message));
  }
  out.fact("branch", changes.branch.value_or(""));
  out.fact(run.draft ? "draft" : "published", run.pull_request, Tone::accent);
  out.fact("other branches", some_of(changes.other_branches));
  out.fact("hidden", some_of(changes.hidden));
  out.fact("conflicts", some_of(changes.conflicts), Tone::warning);
  out.fact("withheld", some_of(changes.withheld), Tone::warning);
  for (const auto& refusal : detail.refusals | std::views::take(10)) {
    out.fact("refused", refusal, Tone::warning);
  }
}

void write_loop(Writer& out, const RunDetail& detail, LoopState state) {
  out.heading("Loop", loop_text(state) + "  " + detail.loop_message);
  for (const auto& review : detail.reviews) {
    const bool open = state == LoopState::running && &review == &detail.reviews.back();
    const auto otherwise = open ? Text("● ", Tone::accent) : Text("✗ ", Tone::bad);
    out.line((review.passing ? Text("✓ ", Tone::good) : otherwise) + review.prompt);
    for (const auto& finding : review.findings) {
      out.beside({"  • ", Tone::warning}, finding);
    }
  }
}

void write_history(Writer& out, const RunDetail& detail, Instant now) {
  if (!detail.members.empty()) {
    out.heading("Family");
  }
  for (const auto& run : detail.members) {
    out.line(Text(run.id.substr(0, 8) + "  ") + Text(run.work).fitted(22) + "  " +
             outcome_text(run.outcome) +
             Text("  " + took_text(run, now) + "  " + cost_text(run.usage), Tone::faint));
  }
  if (!detail.attempts.empty()) {
    out.heading("Attempts");
  }
  for (const auto& attempt : detail.attempts) {
    const auto took = span_text(attempt.ended.value_or(now) - attempt.started);
    out.line(fmt::format("#{}  ", attempt.number) + outcome_text(attempt.outcome) +
             Text("  " + took + "  " + cost_text(attempt.usage), Tone::faint));
    out.beside(spaces(4), attempt.dir, Tone::faint);
  }
  out.heading("Timeline");
  for (const auto& [at, event, attempt, remark] : detail.timeline) {
    out.beside({clock_text(at) + "  ", Tone::faint},
               fmt::format("{}{}{}{}", event, attempt ? fmt::format(" #{}", *attempt) : "",
                           remark.empty() ? "" : ": ", remark));
  }
}

void write_run(Writer& out, const RunDetail& detail, Instant now) {
  constexpr std::size_t recent = 6;
  write_summary(out, detail, now);
  if (detail.run.loop) {
    write_loop(out, detail, *detail.run.loop);
  }
  if (!detail.activity.empty()) {
    const auto earlier = detail.activity.size() - std::min(detail.activity.size(), recent);
    out.heading("Activity", {earlier > 0 ? "the latest; l shows more" : "", Tone::faint});
    write_activity(out, detail.activity | std::views::drop(earlier), 2);
  }
  if (!detail.errors.empty() && detail.run.outcome.state != RunState::completed) {
    out.heading("Standard error");
    out.beside({}, tail_of(detail.errors, 400));
  }
  write_history(out, detail, now);
  if (!detail.report.empty()) {
    out.heading("Report");
    out.beside({}, detail.report);
  }
}

}  // namespace

Lines sheet_lines(const State& state, const Sheet& sheet, int width) {
  if (sheet.kind == Sheet::Kind::help) {
    return help_lines(width);
  }
  Writer out(width);
  if (sheet.kind == Sheet::Kind::actor) {
    write_actor(out, state, sheet.subject);
  } else if (const auto* delivery = state.delivery(sheet.subject)) {
    write_delivery(out, *delivery);
  } else if (!state.detail || !state.detail->run.id.starts_with(sheet.subject)) {
    out.line({"run " + sheet.subject, Tone::strong});
  } else if (sheet.kind == Sheet::Kind::activity) {
    write_activity(out, *state.detail);
  } else {
    write_run(out, *state.detail, state.now);
  }
  return out.take();
}

}  // namespace troupe::console
