#include "drivers/store/spending.hpp"

#include "drivers/store/counters.hpp"
#include "drivers/store/queries.hpp"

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

void save_start(Transaction& tx, const RunId& run) {
  tx.db.run("INSERT INTO starts VALUES ($1, $2)", run, tx.now);
}

void delete_start(Transaction& tx, const RunId& run) {
  tx.db.run("DELETE FROM starts WHERE run_id = $1", run);
}

void save_usage(Transaction& tx, const RunId& run, const Usage& usage, Instant at) {
  tally_usage(tx, run, usage);
  tx.db.run(
      "INSERT INTO spending SELECT $2, id, trigger_id, "
      "CASE WHEN source = 'loop' THEN 'loop:' || COALESCE(prompt, role) ELSE flow END, "
      "model, COALESCE(repository, folder), $3, $4, $5, $6, $7, $8, $9, root_id, forge "
      "FROM runs WHERE id = $1",
      run, at, usage.turns, usage.input_tokens, usage.output_tokens, usage.cache_read_tokens,
      usage.cache_write_tokens, usage.cost_usd, usage.estimated);
}

void save_cost_mark(Transaction& tx, const AttemptId& attempt, double usd) {
  tx.db.run(
      "INSERT INTO cost_marks SELECT id, $2, $3, $4 FROM runs WHERE id = $1 ON CONFLICT DO NOTHING",
      attempt.run, attempt.number, usd, tx.now);
}

std::vector<CostMark> load_cost_marks(Transaction& tx, const AttemptId& attempt) {
  std::vector<CostMark> marks;
  for (const auto& row : tx.db.run(
           "SELECT at, cost_usd FROM cost_marks WHERE run_id = $1 AND attempt = $2 ORDER BY at",
           attempt.run, attempt.number)) {
    auto& [at, usd] = marks.emplace_back();
    row.read(at, usd);
  }
  return marks;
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

void save_stranger_run(Transaction& tx, const NewRun& run, const std::string& person) {
  tx.db.run("INSERT INTO stranger_runs VALUES ($1, $2, $3, $4, $5)", run.id, person,
            run.charge.starts, run.charge.usd, tx.now);
}

int count_stranger_runs(Transaction& tx, Instant start, const std::optional<std::string>& person) {
  return sole_value<int>(
      tx, "SELECT COUNT(*) FROM stranger_runs WHERE at > $1 AND person = COALESCE($2, person)",
      start, person);
}

BudgetCharge charged_to_strangers(Transaction& tx, Instant start) {
  BudgetCharge charged;
  tx.db
      .run(R"(
WITH unended AS (SELECT stranger_runs.* FROM stranger_runs JOIN runs ON id = stranger_runs.root_id
                 WHERE ended_at IS NULL OR reserved_usd > 0)
SELECT (SELECT COUNT(*) FROM stranger_runs WHERE starts > 0
        AND (at >= $1 OR root_id IN (SELECT root_id FROM unended)
             OR root_id IN (SELECT run_id FROM starts WHERE starts.at >= $1))),
       (SELECT COALESCE(SUM(cap_usd), 0.0) FROM unended) +
       (SELECT COALESCE(SUM(cost_usd), 0.0) FROM spending WHERE at >= $1
        AND root_id IN (SELECT root_id FROM stranger_runs EXCEPT SELECT root_id FROM unended)))",
           start)
      .at(0)
      .read(charged.starts, charged.usd);
  return charged;
}

int count_dispatches_after(Transaction& tx, Instant start) {
  return sole_value<int>(tx, "SELECT COUNT(*) FROM dispatches WHERE at > $1", start);
}

void save_dispatch(Transaction& tx, Instant forget_until) {
  tx.db.run("DELETE FROM dispatches WHERE at <= $1", forget_until);
  tx.db.run("INSERT INTO dispatches VALUES ($1)", tx.now);
}

// The rows have no key, so all with that time are deleted, and all but one are put back.
void delete_dispatch(Transaction& tx, Instant at) {
  const auto deleted = tx.db.run("DELETE FROM dispatches WHERE at = $1 RETURNING 1", at).size();
  for (std::size_t restored = 1; restored < deleted; ++restored) {
    tx.db.run("INSERT INTO dispatches VALUES ($1)", at);
  }
}

}  // namespace troupe
