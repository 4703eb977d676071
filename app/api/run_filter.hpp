#pragma once

#include <string>

#include "drivers/http/query.hpp"
#include "messages/deliveries.hpp"
#include "messages/store_requests.hpp"

// These functions check the filters of a list as a user wrote them, and write them for the API. A
// parameter that is empty counts as missing.
namespace troupe {

constexpr int max_list = 100'000;

Result<ListRuns> run_filter(Query query, int max_limit);
Query query_of(const ListRuns& filter);

Result<ListDeliveries> delivery_filter(Query query, int max_limit);
Query query_of(const ListDeliveries& filter);

}  // namespace troupe
