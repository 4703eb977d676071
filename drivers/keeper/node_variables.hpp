#pragma once

#include <map>
#include <set>
#include <string>

#include "messages/run_spec.hpp"

// Picks the variables of the node's environment that a job or an exec may have. The names are
// listed rather than excluded, since any other variable may hold a secret.
namespace troupe {

using Variables = std::map<std::string, std::string>;

// Returns PATH, the locale, the time zone, and the variables in `also`.
Variables node_variables(const std::set<std::string>& also);

// Does the same, but a run in an image gets only the time zone, since the rest would name what the
// image lacks.
Variables node_variables_for(const RunSpec& spec, const std::set<std::string>& also);

}  // namespace troupe
