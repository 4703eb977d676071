// Webhooks as they were received.

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

Delivery load_delivery(Transaction& tx, std::int64_t seq) {
  Delivery delivery{.seq = seq};
  std::string trials;
  tx.db
      .run(
          "SELECT id, forge, event, received_at, tries, decision, reason, message, subject, "
          "trigger_id, run_id, trials FROM deliveries WHERE seq = $1",
          seq)
      .at(0)
      .read(delivery.id, delivery.forge, delivery.event, delivery.received_at, delivery.tries,
            delivery.decision, delivery.reason, delivery.message, delivery.subject,
            delivery.trigger, delivery.run, trials);
  delivery.trials = decode<std::vector<RuleTrial>>(trials).value_or(delivery.trials);
  return delivery;
}

}  // namespace

Result<Done> perform(Transaction& tx, const StoreDelivery& request) {
  const auto seq = sole_value<std::int64_t>(
      tx,
      "INSERT INTO deliveries (id, forge, event, received_at, due_at, node) "
      "VALUES ($1, $2, $3, $4, $4, $5) RETURNING seq",
      request.id, request.forge, request.event, tx.now, tx.node);
  tx.db.run("INSERT INTO payloads VALUES ($1, $2)", seq, request.payload);
  tx.journal({.kind = EventKind::delivery_stored,
              .message = fmt::format("{} {} {}", request.forge.text, request.event, request.id)});
  return Done{};
}

Result<DueDelivery> perform(Transaction& tx, const NextDelivery& request) {
  DueDelivery due;
  for (const auto& row :
       tx.db.run("SELECT seq, due_at, tries FROM deliveries WHERE forge = $1 "
                 "AND node = $2 AND decision = 'pending' ORDER BY due_at, seq LIMIT 1",
                 request.forge, tx.node)) {
    std::int64_t seq = 0;
    Instant due_at;
    int tries = 0;
    row.read(seq, due_at, tries);
    if (tries > 0 && due_at > tx.now) {  // A new one is due even if the clock was set back.
      due.next_due = due_at;
    } else {
      due.delivery = load_delivery(tx, seq);
      tx.db.run("SELECT payload FROM payloads WHERE seq = $1", seq).at(0).read(due.payload);
    }
  }
  return due;
}

Result<Done> perform(Transaction& tx, const PostponeDelivery& request) {
  tx.db.run(
      "UPDATE deliveries SET due_at = $2, message = $3, tries = tries + 1 "
      "WHERE seq = $1 AND decision = 'pending'",
      request.seq, request.until, request.cause);
  return Done{};
}

Result<std::vector<Delivery>> perform(Transaction& tx, const ListDeliveries& request) {
  std::vector<Delivery> list;
  for (const auto& row :
       tx.db.run("SELECT seq FROM deliveries ORDER BY seq DESC LIMIT $1", request.limit)) {
    list.push_back(load_delivery(tx, row.first<std::int64_t>()));
  }
  return list;
}

Result<Delivery> perform(Transaction& tx, const FindDelivery& request) {
  const auto ids =
      tx.db.run("SELECT DISTINCT id FROM deliveries WHERE id >= $1 AND id < $2 ORDER BY id LIMIT 2",
                request.id, request.id + "\U0010FFFF");
  if (ids.empty() || request.id.empty()) {
    return fail(Fault::not_found,
                fmt::format("no delivery's id starts with \"{}\"; `troupe deliveries` lists them",
                            request.id));
  }
  const auto id = ids[0].first<std::string>();
  if (ids.size() > 1 && id != request.id) {
    return fail(Fault::invalid,
                fmt::format("\"{}\" is ambiguous; give more of the id", request.id));
  }
  const auto seq = sole_value<std::int64_t>(
      tx,
      "SELECT seq FROM deliveries WHERE id = $1 ORDER BY decision = 'fired' DESC, seq DESC LIMIT 1",
      id);
  return load_delivery(tx, seq);
}

}  // namespace troupe
