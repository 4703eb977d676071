#include "app/console/layout/screen.hpp"

#include <algorithm>

#include "app/console/layout/parts.hpp"
#include "app/console/layout/wording.hpp"

namespace troupe::console {
namespace {

constexpr Size smallest{40, 12};
constexpr int max_input_rows = 4;
constexpr std::size_t max_output_lines = 10'000;

int count(const Lines& lines) { return static_cast<int>(lines.size()); }

void append(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

Lines slice(const Lines& lines, int from, int rows) {
  return {lines.begin() + from, lines.begin() + std::min(from + rows, count(lines))};
}

struct Field {
  Lines lines;
  std::optional<Cursor> cursor;
};

// A long line wraps, and shows the rows around its cursor.
Field editor_field(const Text& prompt, const Editor& editor, int width) {
  const int room = width - prompt.width();
  const auto rows = (Text(editor.text()) + " ").wrapped(room, Text::Break::anywhere);
  const auto before = (Text(editor.before_cursor()) + " ").wrapped(room, Text::Break::anywhere);
  const int top = std::max(std::min(count(before), count(rows)) - max_input_rows, 0);
  Field field{.cursor =
                  Cursor{prompt.width() + before.back().width() - 1, count(before) - 1 - top}};
  for (const auto& row : slice(rows, top, max_input_rows)) {
    field.lines.push_back((field.lines.empty() ? prompt : spaces(prompt.width())) + row);
  }
  return field;
}

Field question_field(Lines lines, std::string_view question, int width) {
  lines.push_back(Text(' ' + std::string(question), Tone::warning).cut(width - 8) + " [y/N] ");
  const Cursor cursor{lines.back().width(), count(lines) - 1};
  return {std::move(lines), cursor};
}

// The end of a long path tells more than its start.
Text folder_text(const std::string& folder, int width) {
  if (Text(folder).width() <= width) {
    return folder;
  }
  auto glyphs = widen(folder);
  while (Text(narrow(glyphs)).width() >= width) {
    glyphs.erase(0, 1);
  }
  return "…" + narrow(glyphs);
}

Field proposal_field(const State& state, const Proposal& proposal, int width) {
  Lines lines{prompt_for(proposal.input, state) + Text(proposal.input.line, Tone::strong)};
  if (!proposal.terms) {
    lines.emplace_back("   asking the node for the model and the cap…", Tone::faint);
    return {lines};
  }
  const auto& [folder, defaults] = *proposal.terms;
  const auto label = [](std::string_view word) {
    return "   " + Text(word, Tone::faint).fitted(8);
  };
  const auto cap = defaults.max_cost_usd ? Text(money_text(*defaults.max_cost_usd))
                                         : Text("no limit on cost", Tone::warning);
  lines.push_back(label("folder") + folder_text(folder, width - label("").width()));
  lines.push_back(label("model") + defaults.model.value_or("none") +
                  Text(", with the driver " + defaults.driver, Tone::faint));
  lines.push_back(label("cap") + cap +
                  (defaults.max_turns ? ", " + count_text(*defaults.max_turns) + " turns" : ""));
  return question_field(
      std::move(lines),
      state.is_remote ? "Start this task " + state.place_name + '?' : "Start this task?", width);
}

Field input_field(const State& state, int width) {
  if (state.proposal) {
    return proposal_field(state, *state.proposal, width);
  }
  if (state.question) {
    return question_field({}, state.question->text, width);
  }
  if (state.keyboard == Keyboard::filter) {
    return editor_field({" filter › ", Tone::warning}, state.place().filter, width);
  }
  auto input = classify(state.input.text());
  input.node = state.target;
  input.kind = state.read_only && input.line.empty() ? InputKind::command : input.kind;
  const auto prompt = prompt_for(input, state);
  if (state.keyboard == Keyboard::view) {
    const auto typed = state.input.empty() ? "press Tab to type here" : state.input.text();
    return {{Text(prompt.str() + typed, Tone::faint)}};
  }
  auto field = editor_field(prompt, state.input, width);
  if (state.input.empty()) {
    const auto* ghost = state.read_only ? "/runs, /show RUN, /help …"
                                        : "type a task, !local command, !!remote command or /help";
    field.lines = {prompt + Text(ghost, Tone::faint)};
  }
  return field;
}

Text rule(std::string_view remark, int width) {
  std::string dashes;
  for (int column = 0; column < width; ++column) {
    dashes += "─";
  }
  const Text end(remark.empty() ? "" : ' ' + std::string(remark) + " ─", Tone::faint);
  return Text(dashes, Tone::faint).wrapped(width - end.width()).front() + end;
}

// Returns a warning if the view may be out of date.
Lines warning_lines(const State& state, int width) {
  Lines lines;
  if (state.page != Page::output || state.sheet() != nullptr) {
    add_paragraph(lines, " ", state.down ? state.down->cause : state.poll_error, Tone::warning,
                  width);
  }
  return slice(lines, 0, 2);
}

Viewport viewport_for(const State& state, int height, int length) {
  const auto scroll = state.scroll();
  int top = scroll.follows ? length : scroll.top;
  if (state.shows_table()) {
    top = std::clamp(top, state.place().row - height + 1, state.place().row);
  }
  return {std::max(std::min(top, length - height), 0), height, length};
}

// The output borrows rows from the view: those that it leaves empty, and more while one is typing.
Lines pane_lines(const State& state, int rows, int wanted_by_view, int width) {
  const bool on_output = state.page == Page::output && state.sheet() == nullptr;
  const bool in_help = state.sheet() != nullptr && state.sheet()->kind == Sheet::Kind::help;
  const int share = state.keyboard == Keyboard::input && !in_help ? rows * 2 / 5 : 1;
  const int room = on_output ? 0 : std::max(share, rows - wanted_by_view - 2);
  const auto tail = transcript_lines(state, static_cast<std::size_t>(room) + 1, width);
  const bool more = count(tail) > room;
  const auto* remark =
      state.keyboard == Keyboard::input && state.shows_table() ? "PgUp: more" : "F5: more";
  Lines lines{rule(more && !on_output ? remark : "", width)};
  append(lines, slice(tail, more ? 1 : 0, room));
  return lines;
}

Lines document_of(const State& state, int width) {
  if (const auto* sheet = state.sheet()) {
    return sheet_lines(state, *sheet, width);
  }
  if (state.page != Page::output) {
    return {};
  }
  const auto lines = transcript_lines(state, max_output_lines, width);
  return lines.empty() ? Lines{{" Answers and output collect here.", Tone::faint}} : lines;
}

}  // namespace

Screen lay_out(const State& state, Size size) {
  const int width = size.columns;
  Screen screen{.viewport = state.viewport};
  auto& lines = screen.lines;
  if (width < smallest.columns || size.rows < smallest.rows) {
    lines = Text("The console needs 40 columns and 12 rows.").wrapped(width);
  } else {
    const auto warning = warning_lines(state, width);
    const auto field = input_field(state, width);
    int rows = size.rows - 3 - count(warning) - count(field.lines);
    const auto pending = slice(pending_lines(state, width), 0, std::max(rows - 4, 0));
    rows -= count(pending);

    const auto document = document_of(state, width);
    const int titles = state.shows_table() ? title_rows(state) : 0;
    const int length = state.shows_table() ? static_cast<int>(state.items.size()) : count(document);
    const auto pane = pane_lines(state, rows, titles + std::max(length, 1), width);
    rows = std::max(rows - count(pane), 0);
    const auto view = screen.viewport = viewport_for(state, std::max(rows - titles, 1), length);
    auto body = state.shows_table() ? table_lines(state, view, width)
                                    : slice(document, view.top, view.height);
    body.resize(static_cast<std::size_t>(rows));

    lines = {status_line(state, width), tab_line(state, view, width)};
    for (const auto& part : {warning, body, pane, pending}) {
      append(lines, part);
    }
    if (field.cursor) {
      screen.cursor = {field.cursor->column, field.cursor->row + count(lines)};
    }
    append(lines, field.lines);
    lines.push_back(hint_line(state, width));
  }
  lines.resize(static_cast<std::size_t>(size.rows));
  for (auto& line : lines) {
    line = line.cut(width);
  }
  return screen;
}

}  // namespace troupe::console
