#include "drivers/store/rule_history.hpp"

#include "drivers/store/pull_requests.hpp"
#include "drivers/store/reads.hpp"

namespace troupe {

RuleStanding load_standing(Transaction& tx, const std::string& rule_key, int fates) {
  RuleStanding standing{.open_pull = oldest_open_pull(tx, rule_key)};
  Instant resumed_at;
  for (const auto& row :
       tx.db.run("SELECT pause_cause, failures, resumed_at FROM rule_standings WHERE rule_key = $1",
                 rule_key)) {
    row.read(standing.pause_cause, standing.failures, resumed_at);
  }
  standing.fates = load_fates(tx, rule_key, resumed_at, fates);
  return standing;
}

void save_failures(Transaction& tx, const std::string& rule_key, const std::string& rule,
                   const std::string& repository, int failures) {
  tx.db.run(
      "INSERT INTO rule_standings (rule_key, rule, repository, failures, at) "
      "VALUES ($1, $2, $3, $4, $5) ON CONFLICT (rule_key) DO UPDATE SET failures = $4, at = $5",
      rule_key, rule, repository, failures, tx.now);
}

void save_pause(Transaction& tx, const std::string& rule_key, const RulePause& pause) {
  tx.db.run(
      "INSERT INTO rule_standings (rule_key, rule, repository, pause_cause, paused_at, at) "
      "VALUES ($1, $2, $3, $4, $5, $5) "
      "ON CONFLICT (rule_key) DO UPDATE SET pause_cause = $4, paused_at = $5, at = $5",
      rule_key, pause.rule, pause.repository, pause.cause, pause.since);
}

void delete_pause(Transaction& tx, const RulePause& pause) {
  tx.db.run(
      "UPDATE rule_standings SET pause_cause = NULL, paused_at = NULL, failures = 0, "
      "resumed_at = $2, at = $2 WHERE rule = $1 AND repository = $3 AND pause_cause IS NOT NULL",
      pause.rule, tx.now, pause.repository);
}

Result<std::vector<RulePause>> perform(Transaction& tx, const ListRulePauses& /*request*/) {
  std::vector<RulePause> pauses;
  for (const auto& row :
       tx.db.run("SELECT rule, repository, pause_cause, paused_at FROM rule_standings "
                 "WHERE pause_cause IS NOT NULL ORDER BY rule_key")) {
    auto& [rule, repository, cause, since] = pauses.emplace_back();
    row.read(rule, repository, cause, since);
  }
  return pauses;
}

void save_rule_run(Transaction& tx, const std::string& rule_key, const PreviousRun& run, int kept) {
  tx.db.run("DELETE FROM rule_runs WHERE root_id = $1", run.id);
  tx.db.run("INSERT INTO rule_runs VALUES ($1, $2, $3, $4, $5, $6, $7)", run.id, rule_key,
            run.ended_at, run.verdict.state, run.verdict.reason, run.report, run.pull_request);
  tx.db.run(
      "DELETE FROM rule_runs WHERE rule_key = $1 AND root_id NOT IN "
      "(SELECT root_id FROM rule_runs WHERE rule_key = $1 ORDER BY ended_at DESC LIMIT $2)",
      rule_key, kept);
}

std::vector<PreviousRun> load_previous_runs(Transaction& tx, const std::string& rule_key) {
  std::vector<PreviousRun> previous;
  for (const auto& row : tx.db.run("SELECT root_id, ended_at, state, reason, report, pull_url "
                                   "FROM rule_runs WHERE rule_key = $1 ORDER BY ended_at DESC",
                                   rule_key)) {
    auto& run = previous.emplace_back();
    row.read(run.id, run.ended_at, run.verdict.state, run.verdict.reason, run.report,
             run.pull_request);
    if (auto pull = run.pull_request ? load_pull(tx, *run.pull_request) : std::nullopt) {
      run.fate = pull->fate;
      run.remarks = std::move(pull->remarks);
    }
  }
  return previous;
}

}  // namespace troupe
