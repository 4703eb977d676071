#pragma once

#include <map>
#include <string>

#include "config/config.hpp"
#include "messages/monitoring.hpp"

namespace troupe {

// Returns the metrics in Prometheus's text format.
std::string metrics_text(const Measurements& stored, const Config& config,
                         const std::map<std::string, int>& restarts);

}  // namespace troupe
