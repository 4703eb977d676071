// The four tables.

#include <algorithm>
#include <filesystem>
#include <numeric>

#include <fmt/core.h>

#include "app/console/layout/parts.hpp"
#include "app/console/layout/wording.hpp"

namespace troupe::console {
namespace {

struct Column {
  std::string_view title;
  int least = 0;  // It is as wide as its cells, within these two. The last takes what is left.
  int most = 0;
  int spare = 0;  // On a narrow screen the highest goes first. 0 never does.
  bool numeric = false;
};

using Row = std::vector<Text>;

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
  return {faint(item.branch) + Text(actor.name, tone),
          faint(actor.kind),
          actor_state_text(actor.state),
          notable(actor.mailbox, Tone::warning),
          notable(static_cast<std::int64_t>(actor.rate + 0.5), Tone::accent),
          count_text(actor.handled),
          notable(actor.restarts, Tone::warning),
          span_text(actor.uptime),
          actor.detail};
}

Text run_note(const Run& run) {
  Text note = cause_text(run.outcome);
  const auto add = [&](const Text& more) { note += (note.width() > 0 ? ", " : "") + more; };
  if (run.loop) {
    add("loop " + loop_text(*run.loop));
  }
  if (run.role == Role::root && run.changes == ChangeState::kept) {
    add({"changes kept", Tone::warning});
  } else if (run.role == Role::root && run.changes == ChangeState::applied) {
    add(faint("applied"));
  }
  return note;
}

Row run_row(const State& state, const Item& item, int width) {
  const auto& run = state.runs.known().at(item.key);
  return {faint(item.branch) + run.id.substr(0, width >= 140 ? std::string::npos : 8),
          state_text(run.outcome.state),
          Text(run.work, run.role == Role::root ? Tone::strong : Tone::plain).cut(width / 4),
          run.trigger,
          faint(std::filesystem::path(run.folder).filename().string()),
          faint(run.driver),
          span_text(state.now - run.created),
          took_text(run, state.now),
          cost_text(run.usage),
          run_note(run)};
}

Row trigger_row(const State& state, const Item& item, int /*width*/) {
  const auto& rule = *std::ranges::find(*state.triggers, item.key, &Trigger::id);
  const auto& last = rule.last_run;
  return {Text(rule.id, Tone::strong),
          faint(rule.type),
          rule.when,
          rule.work,
          faint(rule.driver),
          rule.next ? Text("in " + span_text(*rule.next - state.now), Tone::accent) : "",
          faint(rule.next ? date_text(*rule.next) : ""),
          last ? outcome_text(last->outcome) +
                     faint(' ' + span_text(state.now - last->created) + " ago")
               : faint("none")};
}

Text load_bar(const Member& member) {
  constexpr std::int64_t length = 20;
  const auto slots = std::max<std::int64_t>(member.slots, 1);
  const auto used = (member.running * length + slots - 1) / slots;
  Text bar;
  for (std::int64_t cell = 0; cell < length; ++cell) {
    bar += cell < used ? Text("█", Tone::accent) : faint("░");
  }
  return bar;
}

Row node_row(const State& state, const Item& item, int /*width*/) {
  const auto& member = *std::ranges::find(state.members, item.key, &Member::name);
  const bool target = state.target.empty() ? state.status && state.status->node == member.name
                                           : state.target == member.name;
  return {Text(member.name, Tone::strong),
          member.state,
          fmt::format("{}/{}", member.running, member.slots),
          load_bar(member),
          member.lease.empty() ? faint("none") : member.lease,
          Text(target ? "!! runs here" : "", Tone::special)};
}

Table table_of(Page page) {
  switch (page) {
    case Page::actors:
      return {{{"ACTOR", 22, 40},
               {"KIND", 14, 22, 4},
               {"STATE", 7, 12},
               {"MAILBOX", 7, 9, 0, true},
               {"MSG/S", 5, 7, 0, true},
               {"HANDLED", 7, 13, 3, true},
               {"RESTARTS", 8, 8, 0, true},
               {"UP", 6, 7, 1, true},
               {"DETAIL", 14, 14, 2}},
              actor_row};
    case Page::runs:
      return {{{"RUN", 8, 26},
               {"STATE", 11, 17},
               {"WORK", 12, 60},
               {"TRIGGER", 7, 16, 4},
               {"FOLDER", 6, 16, 5},
               {"DRIVER", 6, 16, 6},
               {"AGE", 4, 7, 0, true},
               {"TOOK", 4, 7, 3, true},
               {"COST", 4, 9, 2, true},
               {"NOTE", 13, 22, 1}},
              run_row};
    case Page::triggers:
      return {{{"RULE", 4, 24},
               {"TYPE", 4, 12, 2},
               {"WHEN", 4, 24},
               {"WORK", 4, 24, 1},
               {"DRIVER", 6, 16, 4},
               {"NEXT", 9, 10},
               {"AT", 2, 19, 3},
               {"LAST RUN", 11, 22}},
              trigger_row};
    default:
      return {{{"NODE", 4, 24},
               {"STATE", 5, 12},
               {"RUNNING", 7, 11, 0, true},
               {"LOAD", 20, 20, 2},
               {"LEASE", 5, 24},
               {"", 12, 12, 1}},
              node_row};
  }
}

constexpr int gap = 2;

// A column that has no room gets the width 0.
std::vector<int> widths_for(const std::vector<Column>& columns, const std::vector<Row>& rows,
                            int room) {
  std::vector<int> widths;
  for (const auto& column : columns) {
    int width = column.least;
    for (const auto& row : rows) {
      width = std::max(width, row[widths.size()].width());
    }
    widths.push_back(std::min(width, column.most));
  }
  const auto left_over = [&] {
    return std::accumulate(widths.begin(), widths.end(), room + gap, [](int rest, int width) {
      return rest - (width > 0 ? width + gap : 0);
    });
  };
  // The last column gives way before any that tells what a row is.
  const int wanted = widths.back();
  for (int spare = static_cast<int>(columns.size()); spare > 0 && left_over() < 0; --spare) {
    widths.back() = spare > 3 ? wanted : std::min(widths.back(), columns.back().least);
    const auto column = std::ranges::find(columns, spare, &Column::spare);
    if (column != columns.end() && left_over() < 0) {
      widths[static_cast<std::size_t>(column - columns.begin())] = 0;
    }
  }
  widths.back() += widths.back() > 0 ? std::max(left_over(), 0) : 0;
  return widths;
}

Text joined(const Row& row, const std::vector<Column>& columns, const std::vector<int>& widths) {
  Text line;
  for (std::size_t at = 0; at < row.size(); ++at) {
    if (widths[at] > 0) {
      const auto cell = row[at].cut(widths[at]);
      const auto blank = spaces(widths[at] - cell.width());
      line += spaces(at > 0 ? gap : 0) + (columns[at].numeric ? blank + cell : cell + blank);
    }
  }
  return line;
}

std::string why_empty(const State& state) {
  if (state.page == Page::runs && state.runs.older()) {
    const auto searched = static_cast<std::int64_t>(state.runs.searched());
    return fmt::format("Searching… no match in the newest {} runs.", count_text(searched));
  }
  if (state.page == Page::runs && !state.runs.is_loaded()) {
    return "";
  }
  if (!state.place().filter.empty()) {
    return "Nothing matches the filter.";
  }
  if (state.page == Page::triggers && state.triggers) {
    return "No rules. They go under `triggers` in troupe.yaml.";
  }
  return state.page == Page::runs ? "No runs yet. Type a task below to start one." : "";
}

}  // namespace

Lines table_lines(const State& state, Viewport viewport, int width) {
  const auto [columns, row_of] = table_of(state.page);
  std::vector<Row> rows;
  for (int at = viewport.top; at < std::min(viewport.top + viewport.height, viewport.length);
       ++at) {
    rows.push_back(row_of(state, state.items[static_cast<std::size_t>(at)], width));
  }
  const auto widths = widths_for(columns, rows, width - 2);
  Row titles;
  for (const auto& column : columns) {
    titles.emplace_back(column.title, Tone::strong);
  }
  Lines lines{" " + joined(titles, columns, widths)};
  int at = viewport.top;
  for (const auto& row : rows) {
    const bool selected = at++ == state.place().row;
    const auto line = Text(selected ? "›" : " ", Tone::accent) + joined(row, columns, widths);
    const bool lit = selected && state.keyboard != Keyboard::input;
    lines.push_back(lit ? line.fitted(width).inverted(Tone::accent) : line);
  }
  if (rows.empty()) {
    lines.push_back(" " + faint(why_empty(state)));
  }
  return lines;
}

}  // namespace troupe::console
