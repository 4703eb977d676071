#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/deliveries.hpp"

namespace troupe {

std::string deliveries_text(const std::vector<Delivery>& deliveries, std::optional<int> width);

// Describes the decision, and why each rule did or did not match.
std::string explanation_text(const Delivery& delivery);

}  // namespace troupe
