#pragma once

#include <string>

#include "messages/run.hpp"

// These texts tell of a run's set-up and its check. Each is empty if there was none.
namespace troupe {

std::string setup_text(const RunRecord& run);
std::string checks_text(const RunRecord& run);

}  // namespace troupe
