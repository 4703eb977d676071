#pragma once

#include <optional>
#include <string>

#include "app/console/model/protocol.hpp"

// These functions word a task's progress and its answer.
namespace troupe::console {

// Says in one line where the task stands.
std::string task_status(const OpenedRun& detail);

// Returns nothing until the run's family has ended or waits for a person.
std::optional<Answer> task_answer(const OpenedRun& detail);

}  // namespace troupe::console
