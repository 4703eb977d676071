#pragma once

#include <optional>
#include <string>

#include "app/console/model/protocol.hpp"

// What the console says of a task.
namespace troupe::console {

// Where it stands, in one line.
std::string task_status(const RunDetail& detail);

// None until its family has ended, or waits for a person.
std::optional<Answer> task_answer(const RunDetail& detail);

}  // namespace troupe::console
