#pragma once

#include <optional>

#include "drivers/store/transaction.hpp"
#include "messages/deliveries.hpp"

// These steps let a comment on a forge continue or steer a run.
namespace troupe {

// Returns the continuation, which has the comment as its message.
Result<RunId> continue_on_request(Transaction& tx, const DecideDelivery& request);

// Gives the comment to the subject's open run, if that has the same work. Returns that run.
std::optional<RunId> steer_on_request(Transaction& tx, const DecideDelivery& request);

}  // namespace troupe
