#pragma once

#include <vector>

#include "app/api/view.hpp"
#include "messages/deliveries.hpp"

namespace troupe {

View delivery_view(const Delivery& delivery);
View deliveries_view(const std::vector<Delivery>& deliveries);
std::vector<Delivery> read_deliveries(const View& view);

}  // namespace troupe
