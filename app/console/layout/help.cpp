// This file lays out the list of keys, and the bottom line that names the keys which apply now.

#include <algorithm>

#include "app/console/layout/parts.hpp"
#include "app/console/layout/wording.hpp"
#include "app/console/model/commands.hpp"

namespace troupe::console {
namespace {

struct Hint {
  std::string_view keys;
  std::string_view does;  // If this is empty, `keys` is a heading.
};

using Hints = std::vector<Hint>;

constexpr auto input_help = std::to_array<Hint>({
    {"Input line"},
    {"TEXT", "a task; it asks first"},
    {"!CMD", "run it on this machine"},
    {"!!CMD", "run it on the node"},
    {"/NAME", "a command, listed below"},
    {"Tab", "complete; if empty, to view"},
    {"↑ ↓", "take back queued; history"},
    {"Esc", "cancel what is under way"},
    {"PgUp", "all the output"},
    {"^A ^E", "to the start, the end"},
    {"^W ^U ^K", "erase word, before, after"},
    {"^L", "clear the output"},
    {"^C", "clear the line, cancel, quit"},
    {""},
    {"Anywhere"},
    {"F1 … F6", "switch view"},
    {"?", "this help, on an empty line"},
    {""},
});

constexpr auto view_help = std::to_array<Hint>({
    {"Views"},
    {"Tab", "to the input line"},
    {"← → 1…6", "switch view"},
    {"↑ ↓ j k", "move; also PgUp PgDn g G"},
    {"Enter", "open the row"},
    {"Esc", "go back"},
    {"f", "filter by words or a state"},
    {"p", "pause or resume"},
    {"q", "quit"},
    {""},
    {"On a row"},
    {"l d", "a run's activity, its diff"},
    {"c r", "cancel, retry a run"},
    {"a u", "apply, undo its changes"},
    {">", "continue it, or answer"},
    {"x", "kill an actor; dismiss"},
    {"o", "open the run behind it"},
    {"r", "fire a cron rule now"},
});

Text help_entry(const Hint& hint) {
  return " " + (hint.does.empty() ? Text(hint.keys, Tone::special)
                                  : Text(hint.keys, Tone::accent).fitted(10) + hint.does);
}

// Adds the keys that make sense for the run as it stands.
Hints run_hints(const State& state, Hints hints) {
  const auto* run = known_run(state, subject_of(state));
  if (run == nullptr || state.read_only) {
    return hints;
  }
  if (run->awaits_answer || is_left_unfinished(*run)) {
    hints.push_back({">", run->awaits_answer ? "answer" : "continue"});
  }
  if (is_live(*run)) {
    hints.push_back({"c", "cancel"});
  } else if (run->state != RunState::completed) {
    hints.push_back({"r", "retry"});
  }
  if (run->changes.state == ChangeState::kept) {
    hints.push_back({"a", "apply"});
  } else if (run->changes.state == ChangeState::applied) {
    hints.push_back({"u", "undo"});
  }
  return hints;
}

Hints actor_hints(const State& state, Hints hints) {
  if (!state.read_only) {
    hints.push_back({"x", "kill"});
  }
  if (const auto* actor = state.actor(subject_of(state)); actor != nullptr && actor->is_session()) {
    hints.push_back({"o", "its run"});
  }
  return hints;
}

Hints trigger_hints(const State& state) {
  const auto subject = subject_of(state);
  const auto* rule = state.trigger(subject);
  const auto* delivery = state.delivery(subject);
  Hints hints;
  if (state.shows_table()) {
    hints.push_back({"Enter", delivery != nullptr ? "explain" : "its runs"});
  }
  if (delivery != nullptr && delivery->run) {
    hints.push_back({"o", "its run"});
  } else if (rule != nullptr && rule->type == "cron" && !state.read_only) {
    hints.push_back({"r", "fire now"});
  }
  return hints;
}

std::optional<Hint> hint_for(RunAction action) {
  switch (action) {
    case RunAction::cancel: return Hint{"c", "cancel"};
    case RunAction::go_on: return Hint{">", "continue"};
    case RunAction::answer: return Hint{">", "answer"};
    case RunAction::retry: return Hint{"r", "retry"};
    case RunAction::apply: return Hint{"a", "apply"};
    case RunAction::undo: return Hint{"u", "undo"};
    case RunAction::collect: return Hint{"a", "mark completed"};
    case RunAction::dismiss: return Hint{"x", "dismiss"};
    case RunAction::say: break;
  }
  return std::nullopt;
}

// The node says which actions fit a run, and which of them this user may take.
Hints inbox_hints(const State& state, Hints hints) {
  const auto* item = selected_inbox_item(state);
  if (item == nullptr || state.read_only) {
    return hints;
  }
  for (const auto action : item->actions) {
    if (const auto hint = hint_for(action)) {
      hints.push_back(*hint);
    }
  }
  if (item->exec) {
    hints.insert(hints.end(), {{"a", "approve"}, {"x", "deny"}});
  } else {
    hints.push_back(item->run ? Hint{"d", "diff"} : Hint{"r", "resume"});
  }
  return hints;
}

Hints subject_hints(const State& state) {
  if (const auto* sheet = state.sheet()) {
    switch (sheet->kind) {
      case Sheet::Kind::actor: return actor_hints(state, {});
      case Sheet::Kind::run: return run_hints(state, {{"l", "activity"}, {"d", "diff"}});
      case Sheet::Kind::diff: return run_hints(state, {});
      case Sheet::Kind::inbox_item: return inbox_hints(state, {});
      case Sheet::Kind::activity: return run_hints(state, {{"G", "follow"}});
      case Sheet::Kind::delivery: return trigger_hints(state);
      case Sheet::Kind::help: return {};
    }
  }
  switch (state.page) {
    case Page::actors: return actor_hints(state, {{"Enter", "trace"}});
    case Page::runs: return run_hints(state, {{"Enter", "open"}, {"l", "activity"}, {"d", "diff"}});
    case Page::inbox: return inbox_hints(state, {{"Enter", "open"}});
    case Page::triggers: return trigger_hints(state);
    case Page::nodes: return {{"Enter", "select for !!"}};
    case Page::output: break;
  }
  return {{"↑↓", "scroll"}, {"^L", "clear"}};
}

Hints view_hints(const State& state) {
  auto hints = subject_hints(state);
  if (state.sheet() != nullptr) {
    hints.insert(hints.begin(), {{"Esc", "back"}, {"↑↓", "scroll"}});
  } else if (state.shows_table()) {
    hints.insert(hints.begin() + 1, {"f", "filter"});
  }
  hints.insert(hints.begin(), {"Tab", "input"});
  hints.push_back({"←→", "view"});
  if (state.sheet() == nullptr) {
    hints.push_back({"q", "quit"});
  }
  return hints;
}

Hints input_hints(const State& state) {
  Hints hints;
  if (state.sheet() != nullptr) {
    hints = {{"Esc", "back"}, {"PgUp PgDn", "scroll"}};
  } else if (state.conversation.is_busy()) {
    hints.push_back({"Esc", "cancel"});
  }
  if (!state.input.empty()) {
    hints.insert(hints.end(), {{"Enter", "send"}, {"Tab", "complete"}, {"^C", "clear"}});
    return hints;
  }
  hints.insert(hints.end(), {{"Tab", "into the view"},
                             {"←→", "switch view"},
                             {"↑", state.conversation.waiting().empty() ? "history" : "take back"},
                             {"^D", "quit"}});
  return hints;
}

Text hints_text(const Hints& hints, int width) {
  Text line;
  for (const auto& [keys, does] : hints) {
    const auto hint = " " + Text(keys, Tone::accent) + " " + Text(does, Tone::faint) + " ";
    if (line.width() + hint.width() <= width) {
      line += hint;
    }
  }
  return line;
}

// Describes the command that the line names, or else lists the commands that start with it.
Text command_hint(const std::string& line) {
  if (const auto* command = command_in(line)) {
    return " " + Text(command->usage(), Tone::accent) + "  " + Text(command->help, Tone::faint);
  }
  Text names;
  for (const auto& command : slash_commands()) {
    if (command.name.starts_with(line.substr(1))) {
      names += " /" + Text(command.name, Tone::accent);
    }
  }
  return names;
}

}  // namespace

Lines help_lines(int width) {
  static_assert(input_help.size() == view_help.size());
  Lines lines;
  for (std::size_t row = 0; row < input_help.size(); ++row) {
    lines.push_back(help_entry(input_help.at(row)).fitted(std::min(width / 2, 46)) +
                    help_entry(view_help.at(row)));
  }
  lines.insert(lines.end(), {Text(), help_entry({"Commands"})});
  for (const auto& command : slash_commands()) {
    lines.push_back(" " + Text(command.usage(), Tone::accent).fitted(20) + command.help);
  }
  return lines;
}

Text hint_line(const State& state, int width) {
  if (state.proposal && !state.proposal->terms) {
    return hints_text({{"Esc", "back"}}, width);
  }
  if (state.question || state.proposal) {
    return hints_text({{"y", "yes"}, {"any other key", "no"}}, width);
  }
  if (state.keyboard == Keyboard::filter) {
    return hints_text({{"Enter", "keep"}, {"Esc", "clear"}}, width);
  }
  if (state.keyboard == Keyboard::view && state.ignores_letters()) {
    return {" The view has the keyboard. Tab goes to the input line.", Tone::warning};
  }
  if (!state.candidates.empty()) {
    Text line;
    for (std::size_t at = 0; at < state.candidates.size() && line.width() < width; ++at) {
      line += " " + Text(state.candidates[at], Tone::accent) + " ";
    }
    return line;
  }
  const bool typing = state.keyboard == Keyboard::input;
  if (const auto input = classify(state.input.text()); typing && input.kind == InputKind::command) {
    return command_hint(input.line);
  }
  const auto help = typing && !state.input.empty() ? Text() : hints_text({{"?", "help"}}, width);
  const auto hints = typing ? input_hints(state) : view_hints(state);
  return spread(hints_text(hints, width - help.width()), help, width);
}

}  // namespace troupe::console
