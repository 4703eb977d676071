#pragma once

#include <optional>
#include <string>

#include "app/console/model/protocol.hpp"

// What the console says of a task.
namespace troupe::console {

// Where it stands, in one line.
std::string task_status(const OpenedRun& detail);

// None until its family has ended, or waits for a person.
std::optional<Answer> task_answer(const OpenedRun& detail);

}  // namespace troupe::console
