#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "config/config.hpp"

// A project's settings are written for people at a terminal. These rules keep them from choosing
// how Claude Code calls its model.
namespace troupe::claude_code {

using Variables = std::map<std::string, std::string>;

// Returns the variables that tell Claude Code what the config says of its model.
Variables model_variables(const Model& model);

// Returns the names in the `env` of a settings file that would steer Claude Code itself.
std::set<std::string> steering_variables(std::string_view settings_text);

// Returns the PATH in the `env` of a settings file, or the empty text.
std::string path_in(std::string_view settings_text);

}  // namespace troupe::claude_code
