#pragma once

#include <string>
#include <vector>

#include "app/views/view.hpp"
#include "messages/deliveries.hpp"

namespace troupe {

View delivery_view(const Delivery& delivery);
View deliveries_view(const std::vector<Delivery>& deliveries);

std::string deliveries_text(const std::vector<Delivery>& deliveries);

// The decision, and what each rule made of the event.
std::string explanation_text(const Delivery& delivery);

}  // namespace troupe
