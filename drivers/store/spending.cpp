// The ledger of starts and model use, which outlives the runs that it counts.

#include "drivers/store/counters.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/transaction.hpp"

namespace troupe {
namespace {

void tally_usage(Transaction& tx, const RunId& run, const Usage& usage) {
  const auto model =
      sole_value<std::string>(tx, "SELECT COALESCE(model, 'unknown') FROM runs WHERE id = $1", run);
  if (usage.cost_usd) {
    tally(tx, dollars_spent, model, "", *usage.cost_usd);
  }
  for (const auto& [type, tokens] :
       {std::pair("input", usage.input_tokens), std::pair("output", usage.output_tokens),
        std::pair("cache_read", usage.cache_read_tokens),
        std::pair("cache_write", usage.cache_write_tokens)}) {
    tally(tx, tokens_used, model, type, static_cast<double>(tokens));
  }
}

}  // namespace

void book_admission(Transaction& tx, const RunId& run) {
  tx.db.run("UPDATE runs SET reserved_usd = cost_cap WHERE id = $1 AND cost_cap > 0", run);
  tx.db.run("INSERT INTO starts SELECT id, $2 FROM runs WHERE id = $1 AND counts_as_start = 1", run,
            tx.now);
}

void book_usage(Transaction& tx, const FinishAttempt& finish) {
  const auto& run = finish.attempt.run;
  const auto& usage = finish.usage;
  if (usage.turns == 0) {
    return;
  }
  tally_usage(tx, run, usage);
  tx.db.run(
      "INSERT INTO spending SELECT $2, id, trigger_id, "
      "CASE WHEN source = 'loop' THEN 'loop:' || COALESCE(prompt, role) ELSE flow END, "
      "model, COALESCE(repository, folder), $3, $4, $5, $6, $7, $8, $9 FROM runs WHERE id = $1",
      run, finish.ended_at, usage.turns, usage.input_tokens, usage.output_tokens,
      usage.cache_read_tokens, usage.cache_write_tokens, usage.cost_usd, usage.estimated);
}

void book_attempt(Transaction& tx, const FinishAttempt& finish) {
  const auto& run = finish.attempt.run;
  const auto& usage = finish.usage;
  if (finish.verdict.state == RunState::refused && finish.attempt.number == 1 && !finish.is_void) {
    tx.db.run("DELETE FROM starts WHERE run_id = $1", run);
  }
  if (usage.turns == 0) {
    return;
  }
  book_usage(tx, finish);
  tx.db.run(
      "UPDATE runs SET reserved_usd = CASE WHEN reserved_usd > $2 THEN reserved_usd - $2 ELSE 0 "
      "END WHERE id = (SELECT root_id FROM runs WHERE id = $1)",
      run, usage.cost_usd.value_or(0));
}

// Without what the root used before it was last retried by hand.
Usage family_usage(Transaction& tx, const RunId& root) {
  Usage total;
  const int first = first_attempt(tx, root).number;
  for (const auto& attempt : load_attempts(tx, root)) {
    total = attempt.number < first ? total : total + attempt.usage;
  }
  for (const auto& member : members_of(tx, root)) {
    for (const auto& attempt : load_attempts(tx, member)) {
      total = total + attempt.usage;
    }
  }
  return total;
}

BudgetCharge spent_since(Transaction& tx, Instant start) {
  BudgetCharge spent;
  tx.db
      .run(
          "SELECT (SELECT COUNT(*) FROM starts WHERE at >= $1), "
          "(SELECT COALESCE(SUM(cost_usd), 0.0) FROM spending WHERE at >= $1)",
          start)
      .at(0)
      .read(spent.starts, spent.usd);
  return spent;
}

// A reservation counts in whichever window is the present one, and that of a lost attempt in the
// window of its loss.
BudgetCharge charged_since(Transaction& tx, Instant start) {
  auto charged = spent_since(tx, start);
  charged.usd += sole_value<double>(
      tx,
      "SELECT (SELECT COALESCE(SUM(reserved_usd), 0.0) FROM runs WHERE reserved_usd > 0) + "
      "(SELECT COALESCE(SUM(kept_usd), 0.0) FROM attempts "
      "WHERE loss_state IS NOT NULL AND ended_at >= $1)",
      start);
  return charged;
}

Result<std::vector<Spent>> perform(Transaction& tx, const ListSpending& request) {
  std::vector<Spent> list;
  for (
      const auto& row : tx.db.run(
          "SELECT at, run_id, trigger_id, flow, model, folder, turns, input_tokens, output_tokens, "
          "cache_read_tokens, cache_write_tokens, cost_usd, estimated FROM spending WHERE at >= $1",
          request.since)) {
    auto& [at, run, trigger, flow, model, folder, usage] = list.emplace_back();
    row.read(at, run, trigger, flow, model, folder, usage.turns, usage.input_tokens,
             usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens, usage.cost_usd,
             usage.estimated);
  }
  return list;
}

}  // namespace troupe
