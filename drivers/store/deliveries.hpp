#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "drivers/store/transaction.hpp"
#include "messages/deliveries.hpp"

// Webhooks as they were received. A payload is kept until its delivery has been decided.
namespace troupe {

void save_new_delivery(Transaction& tx, const StoreDelivery& received);

struct PendingDelivery {
  std::int64_t seq = 0;
  int tries = 0;
  Instant due_at;
};

// Returns the pending delivery of this node that is due first, which may be in the future.
std::vector<PendingDelivery> load_pending_deliveries(Transaction& tx, const ForgeName& forge,
                                                     std::size_t limit);

std::optional<Delivery> load_delivery(Transaction& tx, std::int64_t seq);
std::string load_payload(Transaction& tx, std::int64_t seq);

// Does nothing to a delivery that has been decided.
void save_postponement(Transaction& tx, const PostponeDelivery& postponement);

// Saves the decision, and deletes the payload.
void save_decision(Transaction& tx, const Delivery& decided);

// Stores an event that no webhook has brought as a pending delivery.
void save_found_event(Transaction& tx, const ForgeName& forge, const ForgeEvent& event);

}  // namespace troupe
