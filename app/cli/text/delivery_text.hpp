#pragma once

#include <string>
#include <vector>

#include "messages/deliveries.hpp"

namespace troupe {

std::string deliveries_text(const std::vector<Delivery>& deliveries);

// The decision, and what each rule made of the event.
std::string explanation_text(const Delivery& delivery);

}  // namespace troupe
