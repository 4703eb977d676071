#pragma once

#include <map>
#include <set>
#include <string>

#include "messages/run_spec.hpp"

// What a job or an exec may have of the node's environment. The names are listed rather than
// excluded, since any other variable may hold a secret.
namespace troupe {

using Variables = std::map<std::string, std::string>;

// PATH, the locale and the time zone, and those in `also`.
Variables node_variables(const std::set<std::string>& also);

// The same, but a run in an image gets only the time zone: the rest would name what it lacks.
Variables node_variables_for(const RunSpec& spec, const std::set<std::string>& also);

}  // namespace troupe
