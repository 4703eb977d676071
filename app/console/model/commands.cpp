#include "app/console/model/commands.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "app/text/text.hpp"

namespace troupe::console {
namespace {

template <Page page>
Effects show_page(State& state, const std::string& filter) {
  go_to(state, page);
  if (filter != state.place().filter.text()) {
    state.place().filter.set(filter);
    apply_filter(state);
  }
  return {};
}

template <Sheet::Kind kind>
Effects show_sheet(State& state, const std::string& subject) {
  open(state, {kind, subject});
  state.keyboard = Keyboard::input;
  return {};
}

template <Verb verb>
Effects control(State& state, const std::string& subject) {
  return may_change(state) ? Effects{Control{verb, subject}} : Effects{};
}

std::string_view first_word(std::string_view text) {
  return text.substr(0, text.find_first_of(" \t\n"));
}

template <Verb verb>
Effects speak(State& state, const std::string& argument) {
  const std::string run(first_word(argument));
  const std::string text(trimmed(std::string_view(argument).substr(run.size())));
  return may_change(state) ? Effects{Control{verb, run, text}} : Effects{};
}

Effects clear(State& state, const std::string& /*argument*/) {
  state.conversation.clear();
  return {};
}

Effects quit(State& /*state*/, const std::string& /*argument*/) { return {Quit{}}; }

constexpr auto table = std::to_array<SlashCommand>({
    {"actors", Argument::filter, "Show the supervision tree", show_page<Page::actors>},
    {"runs", Argument::filter, "Show runs", show_page<Page::runs>},
    {"triggers", Argument::filter, "Show the rules, and recent deliveries",
     show_page<Page::triggers>},
    {"nodes", Argument::filter, "Show the nodes", show_page<Page::nodes>},
    {"inbox", Argument::filter, "Show what needs a person", show_page<Page::inbox>},
    {"output", Argument::none, "Show all answers and output", show_page<Page::output>},
    {"show", Argument::run, "Open a run", show_sheet<Sheet::Kind::run>},
    {"logs", Argument::run, "Follow a run's activity", show_sheet<Sheet::Kind::activity>},
    {"diff", Argument::run, "Show what a run has changed", show_sheet<Sheet::Kind::diff>},
    {"trace", Argument::actor, "Open an actor and its trace", show_sheet<Sheet::Kind::actor>},
    {"cancel", Argument::run, "Stop a run, or a root with its family", control<Verb::cancel>},
    {"retry", Argument::run, "Queue a run that did not succeed again", control<Verb::retry>},
    {"continue", Argument::run, "Go on with a run; words after it are the answer",
     speak<Verb::go_on>},
    {"say", Argument::run, "Send the words after it to the run's agent", speak<Verb::say>},
    {"apply", Argument::run, "Apply changes that were kept back", control<Verb::apply>},
    {"undo", Argument::run, "Take applied changes back", control<Verb::undo>},
    {"dismiss", Argument::run, "Take a run out of the inbox", control<Verb::dismiss>},
    {"fire", Argument::trigger, "Run a cron rule now", control<Verb::fire>},
    {"kill", Argument::actor, "Crash an actor, to see it restored", control<Verb::kill>},
    {"pause", Argument::none, "Start no more attempts", control<Verb::pause>},
    {"resume", Argument::optional_trigger, "End the pause of the node, or of a rule",
     control<Verb::resume>},
    {"reload", Argument::none, "Make the node read its config again", control<Verb::reload>},
    {"clear", Argument::none, "Forget the output", clear},
    {"help", Argument::none, "List keys and commands", show_sheet<Sheet::Kind::help>},
    {"quit", Argument::none, "Leave the console", quit},
});

Effects refuse(State& state, std::string why) {
  state.conversation.note(std::move(why), false);
  return {};
}

Effects run_command(State& state, const Input& input) {
  const auto name = first_word(input.line);
  const auto* command = command_in(input.line);
  if (command == nullptr) {
    return refuse(state, fmt::format("there is no command {}; /help lists them", name));
  }
  const std::string argument(trimmed(std::string_view(input.line).substr(name.size())));
  const bool is_optional =
      command->argument == Argument::filter || command->argument == Argument::optional_trigger;
  if (!is_optional && argument.empty() != (command->argument == Argument::none)) {
    return refuse(state, "write it as " + command->usage());
  }
  return command->act(state, argument);
}

Effects run_input(State& state, Input input, bool is_private) {
  if (input.kind == InputKind::command) {
    return run_command(state, input);
  }
  if (!may_change(state)) {
    return {};
  }
  if (input.text.empty()) {
    return refuse(state, fmt::format("write a command after {}", input.line));
  }
  if (input.kind == InputKind::task) {
    return propose(state, std::move(input), is_private);
  }
  input.node = state.target;
  return state.conversation.submit(std::move(input), state.now);
}

}  // namespace

std::string SlashCommand::usage() const {
  constexpr auto words = std::to_array({"", " [FILTER]", " RUN", " ACTOR", " RULE", " [RULE]"});
  return fmt::format("/{}{}", name, words.at(static_cast<std::size_t>(argument)));
}

std::span<const SlashCommand> slash_commands() { return table; }

const SlashCommand* command_in(std::string_view line) {
  if (!line.starts_with('/')) {
    return nullptr;
  }
  const auto* found = std::ranges::find(table, first_word(line.substr(1)), &SlashCommand::name);
  return found == table.end() ? nullptr : found;
}

Effects enter_line(State& state) {
  const auto typed = state.input.text();
  const auto input = classify(typed);
  if (input.kind != InputKind::command &&
      state.conversation.waiting().size() >= Conversation::max_waiting) {
    return refuse(state, "the queue is full; Enter sends this line once there is room");
  }
  state.input.set("");
  if (input.line.empty()) {
    return {};
  }
  // As in a shell, a leading space keeps a line off the disk.
  const bool is_private = typed.starts_with(' ');
  auto effects = run_input(state, input, is_private);
  if (state.history.add(input.line) && !is_private && !state.read_only) {
    effects.insert(effects.begin(), Remember{input.line});
  }
  return effects;
}

bool may_change(State& state) {
  if (state.read_only) {
    state.conversation.note("refused: this console is read-only", false);
  }
  return !state.read_only;
}

}  // namespace troupe::console
