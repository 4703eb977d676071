// This file says what each key does, depending on which part has the keyboard.

#include <fmt/core.h>

#include "app/console/model/commands.hpp"
#include "app/console/model/state.hpp"

namespace troupe::console {
namespace {

constexpr int far = 1'000'000;
constexpr std::wstring_view view_letters = L"123456jkgGf?/!pqldcrauxo>";
constexpr auto reading_time = std::chrono::milliseconds(400);
constexpr auto typing_pause = std::chrono::seconds(1);
constexpr auto quit_delay = std::chrono::milliseconds(600);

Effects ask_to_pause(State& state) {
  if (state.status && may_change(state)) {
    state.question = state.status->census.paused
                         ? Question{"Resume the node?", Control{Verb::resume}}
                         : Question{"Pause the node?", Control{Verb::pause}};
  }
  return {};
}

Effects leave(State& state) {
  if (!state.conversation.is_busy()) {
    return {Quit{}};
  }
  state.question = {"Leave? A task goes on, and a shell command is stopped.", Quit{}};
  return {};
}

void turn_page(State& state, int step) {
  go_to(state, static_cast<Page>((static_cast<int>(state.page) + step + page_count) % page_count));
}

void go_back(State& state) {
  if (!state.sheets.empty()) {
    close_sheet(state);
  } else if (!state.place().filter.empty()) {
    state.place().filter.set("");
    apply_filter(state);
  } else if (!state.conversation.is_busy()) {
    // In the input line, one Esc too many would cancel paid work.
    state.keyboard = Keyboard::input;
  }
}

void toggle_help(State& state) {
  if (state.sheet() != nullptr && state.sheet()->kind == Sheet::Kind::help) {
    close_sheet(state);
  } else {
    const auto keyboard = state.keyboard;
    open(state, {Sheet::Kind::help});
    state.keyboard = keyboard;
  }
}

void edit(State& state, Editor& editor, const Key& key) {
  if (!editor.press(key)) {
    state.conversation.note(fmt::format("refused: a line holds at most {} characters; "
                                        "`troupe run --task-file` takes more",
                                        max_input),
                            false);
  }
}

void type_on(State& state, const Key& key) {
  state.keyboard = Keyboard::input;
  state.history.end_walk();
  edit(state, state.input, key);
}

// Words that were meant for the input line must not act as keys: "every" would retry a run.
void ignore_typing(State& state) { state.ignores_letters_until = state.now + typing_pause; }

Effects view_letter(State& state, const Key& key) {
  const wchar_t letter = key.text.front();
  if (state.ignores_letters() || view_letters.find(letter) == std::wstring_view::npos) {
    ignore_typing(state);
    return {};
  }
  if (letter >= L'1' && letter < L'1' + page_count) {
    go_to(state, static_cast<Page>(letter - L'1'));
    return {};
  }
  switch (letter) {
    case L'j': move_by(state, 1); break;
    case L'k': move_by(state, -1); break;
    case L'g': move_by(state, -far); break;
    case L'G': move_by(state, far); break;
    case L'f': state.keyboard = state.shows_table() ? Keyboard::filter : Keyboard::view; break;
    case L'?': toggle_help(state); break;
    case L'/':
    case L'!': type_on(state, key); break;
    case L'p': return ask_to_pause(state);
    case L'q':
      if (!state.sheets.empty()) {
        close_sheet(state);
      } else if (state.has_only_had_letters) {
        state.quits_at = state.now + quit_delay;
      } else {
        return leave(state);
      }
      break;
    default: press_on_subject(state, key);
  }
  return {};
}

Effects view_key(State& state, const Key& key) {
  switch (key.code) {
    case Code::glyph: return view_letter(state, key);
    case Code::enter: press_on_subject(state, key); break;
    case Code::interrupt:
    case Code::end_of_input: return leave(state);
    case Code::paste: type_on(state, key); break;
    case Code::tab:
    case Code::back_tab: state.keyboard = Keyboard::input; break;
    case Code::escape: go_back(state); break;
    case Code::up: move_by(state, -1); break;
    case Code::down: move_by(state, 1); break;
    case Code::page_up: move_by(state, -state.viewport.height); break;
    case Code::page_down: move_by(state, state.viewport.height); break;
    case Code::home: move_by(state, -far); break;
    case Code::end: move_by(state, far); break;
    case Code::left: turn_page(state, -1); break;
    case Code::right: turn_page(state, 1); break;
    default: break;
  }
  return {};
}

Effects filter_key(State& state, const Key& key) {
  auto& filter = state.place().filter;
  const auto before = filter.text();
  switch (key.code) {
    case Code::escape:
    case Code::interrupt: filter.set(""); [[fallthrough]];
    case Code::enter:
    case Code::tab:
    case Code::up:
    case Code::down: state.keyboard = Keyboard::view; break;
    default: edit(state, filter, key);
  }
  if (filter.text() != before) {
    apply_filter(state);
  }
  return {};
}

// An empty line has no use for these keys, so they go to the view. Returns nothing for other keys.
std::optional<Effects> empty_line_key(State& state, const Key& key) {
  if (key.is(L'?')) {
    toggle_help(state);
    return Effects{};
  }
  switch (key.code) {
    case Code::tab: state.keyboard = Keyboard::view; return Effects{};
    case Code::down: state.keyboard = Keyboard::view; [[fallthrough]];
    case Code::enter:
    case Code::left:
    case Code::right:
    case Code::home:
    case Code::end:
    case Code::end_of_input: return view_key(state, key);
    case Code::interrupt:
      return state.conversation.is_busy() ? state.conversation.cancel(state.now) : leave(state);
    default: return std::nullopt;
  }
}

Effects escape_from_input(State& state) {
  // While a sheet is open, Esc closes it and cancels nothing.
  if (state.conversation.is_busy() && state.sheets.empty()) {
    return state.conversation.cancel(state.now);
  }
  go_back(state);
  return {};
}

// Someone who starts the console and types "pytest fails" has not asked for a pause.
Effects answer(State& state, const Question& question, const Key& key, Duration since_question) {
  const bool is_typing = state.has_only_had_letters && since_question < reading_time;
  if (!is_typing && (key.is(L'y') || key.is(L'Y'))) {
    return {question.if_yes};
  }
  if (key.code == Code::glyph && !key.is(L'n')) {
    ignore_typing(state);
  }
  return {};
}

void recall(State& state) {
  if (state.input.empty() && !state.conversation.waiting().empty()) {
    state.input.set(state.conversation.take_back());
  } else {
    state.history.older(state.input);
  }
}

Effects input_key(State& state, const Key& key) {
  if (auto effects = state.input.empty() ? empty_line_key(state, key) : std::nullopt) {
    return *effects;
  }
  switch (key.code) {
    case Code::enter: return enter_line(state);
    case Code::tab: return complete(state);
    case Code::escape: return escape_from_input(state);
    case Code::back_tab: state.keyboard = Keyboard::view; break;
    case Code::up: recall(state); break;
    case Code::down: state.history.newer(state.input); break;
    case Code::interrupt:
      state.history.end_walk();
      state.input.set("");
      break;
    case Code::page_up:
      if (state.shows_table() && !state.conversation.entries().empty()) {
        go_to(state, Page::output);
        break;
      }
      [[fallthrough]];
    case Code::page_down: return view_key(state, key);
    default: type_on(state, key);
  }
  return {};
}

}  // namespace

Effects pass_time(State& state) {
  if (!state.quits_at || state.now < *state.quits_at) {
    return {};
  }
  state.quits_at.reset();
  return leave(state);
}

Effects press(State& state, const Key& key) {
  // The rest of "query the cache" would reach the user's shell if its first letter quit.
  if (std::exchange(state.quits_at, std::nullopt)) {
    if (key.code != Code::glyph) {
      return leave(state);
    }
    ignore_typing(state);
  }
  state.candidates.clear();
  if (key.code != Code::glyph) {
    state.ignores_letters_until = {};
    state.has_only_had_letters = false;
  }
  const auto since_last_key = state.now - std::exchange(state.last_key_at, state.now);
  if (state.proposal) {
    return answer_proposal(state, key);
  }
  if (auto question = std::exchange(state.question, std::nullopt)) {
    return answer(state, *question, key, since_last_key);
  }
  if (key.code == Code::clear) {
    state.conversation.clear();
    return {};
  }
  if (key.code >= Code::f1) {
    go_to(state, static_cast<Page>(static_cast<int>(key.code) - static_cast<int>(Code::f1)));
    state.keyboard = state.keyboard == Keyboard::filter ? Keyboard::view : state.keyboard;
    return {};
  }
  switch (state.keyboard) {
    case Keyboard::view: return view_key(state, key);
    case Keyboard::filter: return filter_key(state, key);
    case Keyboard::input: break;
  }
  return input_key(state, key);
}

}  // namespace troupe::console
