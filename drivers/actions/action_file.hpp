#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "messages/actions.hpp"

// The node judges a job's action files with these functions, and the job itself can do the same.
namespace troupe {

// An error says what is wrong in words that the job can act on.
tl::expected<Action, std::string> parse_action(std::string_view text);

// Says why the action is not allowed, if it is not.
std::optional<std::string> objection_to(const Action& action, const ActionRights& rights);

// Returns the question that an action's file asks, if it is one.
std::optional<std::string> question_in(std::string_view text);

std::string encode_rights(const ActionRights& rights);
std::optional<ActionRights> decode_rights(std::string_view text);

// The runner checks files when this is its first argument, and a file with the rights its second.
constexpr const char* check_action_option = "--check-action";

}  // namespace troupe
