// This file defines the columns and rows of each table.

#include <algorithm>

#include <fmt/core.h>

#include "app/api/times.hpp"
#include "app/console/layout/parts.hpp"
#include "app/console/layout/wording.hpp"
#include "app/text/columns.hpp"

namespace troupe::console {
namespace {

struct Table {
  std::vector<Column> columns;
  Row (*row)(const State& state, const Item& item, int width);
};

Text faint(std::string_view text) { return {text, Tone::faint}; }

Text notable(std::int64_t count, Tone tone) {
  return {count_text(count), count > 0 ? tone : Tone::faint};
}

Row actor_row(const State& state, const Item& item, int /*width*/) {
  const auto& actor = *state.actor(item.key);
  const auto tone = actor.kind == "supervisor" ? Tone::strong : Tone::plain;
  return {faint(item.branch) + Text(actor.name, tone) + Text(actor.key_beside(""), Tone::accent),
          faint(actor.kind),
          actor_state_text(actor.state),
          notable(actor.mailbox, Tone::warning),
          notable(static_cast<std::int64_t>(actor.rate + 0.5), Tone::accent),
          count_text(actor.handled),
          notable(actor.restarts, Tone::warning),
          span_text(std::chrono::seconds(actor.uptime_seconds)),
          actor.detail};
}

std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// A long flow's name is cut to keep the issue's number visible.
Text run_work(const RunRecord& run, int room) {
  const auto work = work_or_title(run);
  if (run.lineage.role != Role::root) {
    return Text(work).cut(room);
  }
  const Text number(run.about ? fmt::format(" #{}", run.about->number) : "", Tone::accent);
  const Text title(run.about && work != run.title ? ' ' + run.title : "");
  const auto named = Text(work, Tone::strong).cut(room - number.width()) + number;
  return named + title.cut(room - named.width());
}

Text run_note(const RunRecord& run) {
  Text note(cause_text(run.state, run.verdict), run.awaits_answer ? Tone::warning : Tone::plain);
  const auto add = [&](const Text& more) { note += (note.width() > 0 ? ", " : "") + more; };
  if (!run.attempts.empty() && !run.attempts.back().waiting.empty()) {
    add({"waiting for its provider", Tone::warning});
  }
  if (run.lineage.role == Role::root && run.changes.pull_request) {
    add({(run.changes.draft ? "draft PR #" : "PR #") + last_part(*run.changes.pull_request),
         run.changes.draft ? Tone::warning : Tone::good});
  }
  if (run.state == RunState::running && run.setup && run.setup->state == SetupState::building) {
    add(faint("setting up"));
  }
  if (run.checks && run.checks->result) {
    const bool passed = run.checks->result == CheckResult::passed;
    add({passed ? "check passed" : "check failed", passed ? Tone::good : Tone::warning});
  }
  if (run.loop) {
    add("loop " + loop_text(run.loop->state));
  }
  if (run.lineage.role == Role::root && run.changes.state == ChangeState::kept) {
    add({"changes kept", Tone::warning});
  } else if (run.lineage.role == Role::root && run.changes.state == ChangeState::applied) {
    add(faint("applied"));
  }
  return note;
}

Row run_row(const State& state, const Item& item, int width) {
  const auto& run = state.runs.known().at(item.key);
  return {faint(item.branch) + run.id.text.substr(0, width >= 140 ? std::string::npos : 8),
          state_text(run.state),
          run_work(run, width / 4),
          run.origin.trigger.value_or(""),
          faint(last_part(run.hosted ? run.hosted->repository : run.folder.value_or(""))),
          faint(run.driver),
          span_text(state.now - run.created_at),
          took_text(run, state.now),
          cost_text(total_usage(run)),
          run_note(run)};
}

Text last_run_text(const LastRun& run, Instant now) {
  const auto verdict = run.reason ? std::optional(Verdict{run.state, *run.reason}) : std::nullopt;
  return outcome_text(run.state, verdict) + faint(' ' + span_text(now - run.created_at) + " ago");
}

Row trigger_row(const State& state, const Item& item, int /*width*/) {
  const auto& rule = *state.trigger(item.key);
  const auto next = parse_instant(rule.next.value_or(""));
  return {Text(rule.id, Tone::strong),
          faint(rule.type),
          rule.when,
          rule.work,
          faint(rule.driver),
          next ? Text("in " + span_text(*next - state.now), Tone::accent) : "",
          faint(next ? date_text(*next) : ""),
          rule.last_run ? last_run_text(*rule.last_run, state.now) : faint("none")};
}

// If no rule matched, the reasons of the rules for this type of event say more than the message.
Text why_of(const Delivery& delivery) {
  if (delivery.run) {
    return Text(delivery.trigger.value_or(""), Tone::strong) + ", run " +
           delivery.run->text.substr(0, 8);
  }
  Text reasons;
  for (const auto& [rule, matches, why] : delivery.trials) {
    if (delivery.reason == IgnoreReason::no_matching_trigger && !why.starts_with("this is a ")) {
      reasons += faint((reasons.width() > 0 ? "; " : "") + rule + ": ") + why;
    }
  }
  return reasons.width() > 0 ? reasons : Text(delivery.message);
}

Row delivery_row(const State& state, const Item& item, int /*width*/) {
  const auto& delivery = *state.delivery(item.key);
  return {delivery.id.substr(0, 8),
          span_text(state.now - delivery.received_at),
          faint(delivery.forge.text),
          delivery.event,
          delivery.subject,
          decision_text(delivery),
          why_of(delivery)};
}

Text load_bar(const NodeSummary& member) {
  constexpr std::int64_t length = 20;
  const auto slots = std::max<std::int64_t>(member.slots, 1);
  const auto used = (std::int64_t{member.running} * length + slots - 1) / slots;
  Text bar;
  for (std::int64_t cell = 0; cell < length; ++cell) {
    bar += cell < used ? Text("█", Tone::accent) : faint("░");
  }
  return bar;
}

Row node_row(const State& state, const Item& item, int /*width*/) {
  const auto& member = *std::ranges::find(state.members, item.key, &NodeSummary::name);
  const bool target = state.target.empty() ? state.status && state.status->node.name == member.name
                                           : state.target == member.name;
  return {Text(member.name, Tone::strong),
          name_of(member.state),
          fmt::format("{}/{}", member.running, member.slots),
          load_bar(member),
          member.lease ? Text(*member.lease) : faint("none"),
          Text(member.rules_differ ? "differ" : "", Tone::strong),
          Text(target ? "!! runs here" : "", Tone::special)};
}

std::string title_or_work(const RunRecord& run) {
  return run.title.empty() ? work_text(run) : run.title;
}

Row inbox_row(const State& state, const Item& item, int /*width*/) {
  const auto& needs = *state.inbox_item(item.key);
  const auto& run = needs.run;
  const auto what = needs.exec ? command_text(*needs.exec) : needs.trigger.value_or("");
  const auto where =
      run && !run->hosted ? last_part(place_text(*run)) : needs.repository.value_or("");
  return {Text(name_of(needs.kind), needs.kind == InboxKind::failed ? Tone::bad : Tone::warning),
          run ? run->id.text.substr(0, 8) : "",
          span_text(state.now - needs.since),
          faint(run && run->hosted ? place_text(*run) : where),
          Text(run ? title_or_work(*run) : what, Tone::strong),
          needs.message};
}

Table table_of(Page page) {
  switch (page) {
    case Page::inbox:
      return {{{"NEEDS", 8, 11},
               {"RUN", 8, 8, 4},
               {"AGE", 4, 7, 3, true},
               {"WHERE", 5, 28, 5},
               {"WORK", 12, 28},
               {"WHY", 20, 44}},
              inbox_row};
    case Page::actors:
      return {{{"ACTOR", 22, 40},
               {"KIND", 14, 22, 4},
               {"STATE", 7, 12},
               {"MAILBOX", 7, 9, 0, true},
               {"MSG/S", 5, 7, 0, true},
               {"HANDLED", 7, 13, 3, true},
               {"RESTARTS", 8, 8, 0, true},
               {"UP", 6, 7, 1, true},
               {"DETAIL", 14, 40, 2}},
              actor_row};
    case Page::runs:
      return {{{"RUN", 8, 26},
               {"STATE", 11, 17},
               {"WORK", 12, 60},
               {"TRIGGER", 7, 16, 4},
               {"WHERE", 5, 16, 5},
               {"DRIVER", 6, 16, 6},
               {"AGE", 4, 7, 0, true},
               {"TOOK", 4, 7, 3, true},
               {"COST", 4, 9, 2, true},
               {"NOTE", 13, 22, 1}},
              run_row};
    case Page::triggers:
      return {{{"RULE", 4, 24},
               {"TYPE", 4, 12, 4},
               {"WHEN", 4, 24},
               {"WORK", 4, 24, 1},
               {"DRIVER", 6, 16, 6},
               {"NEXT", 9, 10},
               {"AT", 2, 19, 5},
               {"LAST RUN", 11, 24}},
              trigger_row};
    default:
      return {{{"NODE", 4, 24},
               {"STATE", 5, 12},
               {"RUNNING", 7, 11, 0, true},
               {"LOAD", 20, 20, 2},
               {"LEASE", 5, 24},
               {"RULES", 6, 6},
               {"", 12, 12, 1}},
              node_row};
  }
}

Table delivery_table() {
  return {{{"DELIVERY", 8, 8, 4},
           {"AGE", 4, 7, 0, true},
           {"FORGE", 5, 7, 6},
           {"EVENT", 5, 27, 5},
           {"ABOUT", 5, 28, 1},
           {"DECISION", 9, 9},
           {"WHY", 20, 44}},
          delivery_row};
}

std::string why_empty(const State& state) {
  if (state.page == Page::runs && !state.runs.is_loaded()) {
    return "";
  }
  if (!state.place().filter.empty()) {
    return "Nothing matches the filter.";
  }
  if (state.page == Page::triggers && state.triggers) {
    return "No rules " + state.place_name + ". They go under `triggers`.";
  }
  if (state.page == Page::inbox && state.inbox) {
    return "Nothing needs a person " + state.place_name + '.';
  }
  return state.page == Page::runs ? "No runs yet " + state.place_name + '.' : "";
}

// Adds the table for the items from `top` up to `end`.
void add_table(Lines& lines, const Table& table, const State& state, int top, int end, int width) {
  std::vector<Row> rows;
  for (int at = top; at < end; ++at) {
    rows.push_back(table.row(state, state.items[static_cast<std::size_t>(at)], width));
  }
  int at = top - 1;  // The titles come first.
  for (const auto& cells : in_columns(table.columns, rows, width - 2)) {
    const bool selected = at >= top && at == state.place().row;
    const auto line = Text(selected ? "›" : " ", Tone::accent) + cells;
    const bool lit = selected && state.keyboard != Keyboard::input;
    lines.push_back(lit ? line.fitted(width).inverted(Tone::accent) : line);
    ++at;
  }
}

// Deliveries follow the rules, as a table of their own.
int rows_before_deliveries(const State& state) {
  const auto is_other = [&](const Item& item) {
    return state.page != Page::triggers || state.trigger(item.key) != nullptr;
  };
  return static_cast<int>(std::ranges::partition_point(state.items, is_other) -
                          state.items.begin());
}

}  // namespace

int title_rows(const State& state) {
  const int before = rows_before_deliveries(state);
  return before > 0 && before < std::ssize(state.items) ? 3 : 1;
}

Lines table_lines(const State& state, Viewport viewport, int width) {
  const int end = std::min(viewport.top + viewport.height, viewport.length);
  const int split = std::clamp(rows_before_deliveries(state), viewport.top, end);
  Lines lines;
  if (split > viewport.top || state.items.empty()) {
    add_table(lines, table_of(state.page), state, viewport.top, split, width);
    lines.push_back(state.items.empty() ? " " + faint(why_empty(state)) : "");
  }
  if (split < end) {
    add_table(lines, delivery_table(), state, split, end, width);
  }
  return lines;
}

}  // namespace troupe::console
