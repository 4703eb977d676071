#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "app/console/model/state.hpp"

namespace troupe::console {

enum class Argument : std::uint8_t { none, filter, run, actor, trigger, optional_trigger };

struct SlashCommand {
  std::string_view name;
  Argument argument = Argument::none;
  std::string_view help;
  Effects (*act)(State& state, const std::string& argument);

  [[nodiscard]] std::string usage() const;
};

std::span<const SlashCommand> slash_commands();

// Returns null if the line names no command.
const SlashCommand* command_in(std::string_view line);

// Carries out the input line. A line that finds the queue full stays in the editor.
[[nodiscard]] Effects enter_line(State& state);

// Every action that changes or runs something must pass this check, which shows any refusal.
bool may_change(State& state);

// proposal.cpp: a task's way from the input line to its start.
[[nodiscard]] Effects propose(State& state, Input input, bool is_private);
void take_terms(State& state, TermsAnswer answer);
[[nodiscard]] Effects answer_proposal(State& state, const Key& key);

// completion.cpp
[[nodiscard]] Effects complete(State& state);
void complete_path(State& state, const Paths& found);

}  // namespace troupe::console
