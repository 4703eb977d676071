#include "app/api/delivery_json.hpp"

#include "app/api/shape.hpp"

namespace troupe {
namespace {

constexpr auto trial_shape = [](auto& json, auto& trial) {
  json("trigger", trial.trigger);
  json("matches", trial.matches);
  json("why", trial.why);
};

constexpr auto delivery_shape = [](auto& json, auto& delivery) {
  json.null_if_empty("id", delivery.id);
  json("forge", delivery.forge);
  json("event", delivery.event);
  json("decision", delivery.decision);
  json("reason", delivery.reason);
  json("run", delivery.run);
  json.null_if_empty("message", delivery.message);
  json.null_if_empty("subject", delivery.subject);
  json("repository", delivery.repository);
  json("trigger", delivery.trigger);
  // A saved payload that `troupe explain` tries has no id, and was never received.
  delivery.id.empty() ? json.derived("receivedAt", nullptr)
                      : json("receivedAt", delivery.received_at);
  json("rules", delivery.trials, trial_shape);
};

}  // namespace

View delivery_view(const Delivery& delivery) { return shapes::write(delivery, delivery_shape); }

View deliveries_view(const std::vector<Delivery>& deliveries) {
  return shapes::write(deliveries, delivery_shape);
}

std::vector<Delivery> read_deliveries(const View& view) {
  return shapes::read<std::vector<Delivery>>(view, delivery_shape);
}

}  // namespace troupe
