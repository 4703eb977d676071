#include "drivers/store/deliveries.hpp"

#include <fmt/core.h>

#include "drivers/store/codecs.hpp"
#include "drivers/store/conditions.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"
#include "drivers/store/runs.hpp"

namespace troupe {
namespace {

// The statement is written with the state in it, since only then is the partial index used.
const std::string first_pending = fmt::format(
    "SELECT seq, tries, due_at FROM deliveries WHERE forge = $1 AND node = $2 AND decision = {} "
    "ORDER BY due_at, seq LIMIT $3",
    literal(DeliveryDecision::pending));

}  // namespace

// A receipt stays out of the journal, whose readers rely on its rows being committed in order.
void save_new_delivery(Transaction& tx, const StoreDelivery& received) {
  const auto stored = tx.db.run_without_turn(
      "INSERT INTO deliveries (id, forge, event, received_at, due_at, node) "
      "VALUES ($1, $2, $3, $4, $4, $5) RETURNING seq",
      received.id, received.forge, received.event, tx.now, tx.node);
  tx.db.run_without_turn("INSERT INTO payloads VALUES ($1, $2)", stored.at(0).first<std::int64_t>(),
                         received.payload);
  tx.events.push_back(
      {.kind = EventKind::delivery_stored,
       .message = fmt::format("{} {} {}", received.forge.text, received.event, received.id),
       .at = tx.now});
}

void save_found_event(Transaction& tx, const ForgeName& forge, const ForgeEvent& event) {
  const auto name = std::string(event.polled ? polled_prefix : found_prefix);
  const StoreDelivery found{forge, RunId::generate().text, name + std::string(name_of(event.type)),
                            encode(event)};
  save_new_delivery(tx, found);
}

std::vector<PendingDelivery> load_pending_deliveries(Transaction& tx, const ForgeName& forge,
                                                     std::size_t limit) {
  std::vector<PendingDelivery> pending;
  for (const auto& row : tx.db.run(first_pending, forge, tx.node, limit)) {
    auto& next = pending.emplace_back();
    row.read(next.seq, next.tries, next.due_at);
  }
  return pending;
}

std::optional<Delivery> load_delivery(Transaction& tx, std::int64_t seq) {
  const auto rows = tx.db.run(
      "SELECT id, forge, event, received_at, tries, decision, reason, message, subject, "
      "trigger_id, run_id, trials, repository FROM deliveries WHERE seq = $1",
      seq);
  if (rows.empty()) {
    return std::nullopt;
  }
  Delivery delivery{.seq = seq};
  std::string trials;
  rows[0].read(delivery.id, delivery.forge, delivery.event, delivery.received_at, delivery.tries,
               delivery.decision, delivery.reason, delivery.message, delivery.subject,
               delivery.trigger, delivery.run, trials, delivery.repository);
  delivery.trials = decode<std::vector<RuleResult>>(trials).value_or(delivery.trials);
  return delivery;
}

std::string load_payload(Transaction& tx, std::int64_t seq) {
  return sole_value<std::string>(tx, "SELECT payload FROM payloads WHERE seq = $1", seq);
}

void save_postponement(Transaction& tx, const PostponeDelivery& postponement) {
  tx.db.run(
      "UPDATE deliveries SET due_at = $2, message = $3, tries = tries + 1 "
      "WHERE seq = $1 AND decision = $4",
      postponement.seq, postponement.until, postponement.cause, DeliveryDecision::pending);
}

void save_decision(Transaction& tx, const Delivery& decided) {
  tx.db.run(
      "UPDATE deliveries SET decision = $2, reason = $3, message = $4, subject = $5, "
      "trigger_id = $6, run_id = $7, trials = $8, repository = $9 WHERE seq = $1",
      decided.seq, decided.decision, decided.reason, decided.message, decided.subject,
      decided.trigger, decided.run, encode(decided.trials), decided.repository);
  if (decided.repository) {
    save_repository(tx, {decided.forge, *decided.repository});
  }
  tx.db.run("DELETE FROM payloads WHERE seq = $1", decided.seq);
}

Result<std::vector<Delivery>> perform(Transaction& tx, const ListDeliveries& request) {
  std::vector<Delivery> list;
  Conditions where;
  where.add("decision = {}", request.decision)
      .add("LOWER(repository) = LOWER({})", request.repository)
      .add("trigger_id = {}", request.trigger)
      .add("received_at >= {}", request.since)
      .within(request.scope, "received_at");
  const auto newest = "ORDER BY seq DESC LIMIT " + where.bind(request.limit);
  for (const auto& row : where.run(tx, "SELECT seq FROM deliveries", newest)) {
    list.push_back(load_delivery(tx, row.first<std::int64_t>()).value());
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
      tx, "SELECT seq FROM deliveries WHERE id = $1 ORDER BY decision = $2 DESC, seq DESC LIMIT 1",
      id, DeliveryDecision::fired);
  return load_delivery(tx, seq).value();
}

}  // namespace troupe
