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
    {"TEXT", "a task in this folder"},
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
    {"F1 … F5", "switch view"},
    {"?", "this help, on an empty line"},
});

constexpr auto view_help = std::to_array<Hint>({
    {"Views"},
    {"Tab", "back to the input line"},
    {"← → 1…5", "switch view"},
    {"↑ ↓ j k", "move; also PgUp PgDn g G"},
    {"Enter", "open the row"},
    {"Esc", "go back"},
    {"f", "filter by words or a state"},
    {"p", "pause or resume"},
    {"q", "quit"},
    {""},
    {"On a row"},
    {"l", "follow a run's activity"},
    {"c r", "cancel, retry a run"},
    {"a u", "apply, undo its changes"},
    {"x", "kill an actor"},
    {"o", "open the run behind it"},
    {"r", "fire a cron rule now"},
});

Text help_entry(const Hint& hint) {
  return " " + (hint.does.empty() ? Text(hint.keys, Tone::special)
                                  : Text(hint.keys, Tone::accent).fitted(10) + hint.does);
}

const RunRecord* run_in_view(const State& state) {
  const auto id = subject_of(state);
  if (state.sheet() != nullptr) {
    return state.detail && state.detail->run.id.text.starts_with(id) ? &state.detail->run : nullptr;
  }
  const auto found = state.runs.known().find(id);
  return found == state.runs.known().end() ? nullptr : &found->second;
}

// Adds the keys that make sense for the run as it stands.
Hints run_hints(const State& state, Hints hints) {
  const auto* run = run_in_view(state);
  if (run == nullptr || state.read_only) {
    return hints;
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

Hints subject_hints(const State& state) {
  if (const auto* sheet = state.sheet()) {
    switch (sheet->kind) {
      case Sheet::Kind::actor: return actor_hints(state, {});
      case Sheet::Kind::run: return run_hints(state, {{"l", "activity"}});
      case Sheet::Kind::activity: return run_hints(state, {{"G", "follow"}});
      case Sheet::Kind::delivery: return trigger_hints(state);
      case Sheet::Kind::help: return {};
    }
  }
  switch (state.page) {
    case Page::actors: return actor_hints(state, {{"Enter", "trace"}});
    case Page::runs: return run_hints(state, {{"Enter", "open"}, {"l", "activity"}});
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
  if (state.question) {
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
