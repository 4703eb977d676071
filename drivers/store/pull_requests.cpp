#include "drivers/store/pull_requests.hpp"

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"

namespace troupe {
namespace {

template <class... Args>
std::vector<OwnPull> pulls_where(Transaction& tx, const std::string& condition,
                                 const Args&... args) {
  std::vector<OwnPull> pulls;
  for (const auto& row :
       tx.db.run("SELECT url, forge, repository, locator, number, branch, root_id, rule, fate, "
                 "changed_at, check_at, remarks, conflict_commit FROM pull_requests WHERE " +
                     condition,
                 args...)) {
    auto& pull = pulls.emplace_back();
    std::string remarks;
    row.read(pull.url, pull.forge, pull.repository.full_name, pull.repository.locator, pull.number,
             pull.branch, pull.opened_by, pull.rule, pull.fate, pull.changed_at, pull.check_at,
             remarks, pull.conflict_commit);
    pull.remarks = decode<std::vector<Comment>>(remarks).value_or(std::vector<Comment>());
  }
  return pulls;
}

std::optional<OwnPull> first_pull_of(std::vector<OwnPull> pulls) {
  return pulls.empty() ? std::nullopt : std::optional(std::move(pulls.front()));
}

}  // namespace

void save_new_pull(Transaction& tx, const OwnPull& pull,
                   const std::optional<std::string>& rule_key) {
  tx.db.run("DELETE FROM pull_requests WHERE url = $1", pull.url);
  tx.db.run(
      "INSERT INTO pull_requests (url, forge, repository, locator, number, branch, root_id, rule, "
      "rule_key, fate, opened_at, changed_at, check_at, thread_key, trigger_id) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11, $12, "
      "(SELECT thread_key FROM publications WHERE root_id = $7), "
      "(SELECT trigger_id FROM runs WHERE id = $7))",
      pull.url, pull.forge, pull.repository.full_name, pull.repository.locator, pull.number,
      pull.branch, pull.opened_by, pull.rule, rule_key, pull.fate, pull.changed_at, pull.check_at);
}

void save_pull(Transaction& tx, const OwnPull& pull) {
  tx.db.run(
      "UPDATE pull_requests SET fate = $2, changed_at = $3, check_at = $4, remarks = $5, "
      "conflict_commit = $6 "
      "WHERE url = $1",
      pull.url, pull.fate, pull.changed_at, pull.check_at, encode(pull.remarks),
      pull.conflict_commit);
}

std::optional<OwnPull> load_pull(Transaction& tx, const std::string& url) {
  return first_pull_of(pulls_where(tx, "url = $1", url));
}

std::optional<OwnPull> first_pull_to_check(Transaction& tx, const ForgeName& forge) {
  return first_pull_of(
      pulls_where(tx, "forge = $1 AND check_at IS NOT NULL ORDER BY check_at LIMIT 1", forge));
}

std::vector<OwnPull> open_pulls_in(Transaction& tx, const ForgeName& forge,
                                   const std::string& repository) {
  return pulls_where(
      tx, "forge = $1 AND check_at IS NOT NULL AND fate = $2 AND LOWER(repository) = LOWER($3)",
      forge, PullFate::open, repository);
}

std::optional<OwnPull> oldest_open_pull(Transaction& tx, const std::string& rule_key) {
  return first_pull_of(pulls_where(tx, "rule_key = $1 AND fate = $2 ORDER BY opened_at LIMIT 1",
                                   rule_key, PullFate::open));
}

std::vector<PullFate> load_fates(Transaction& tx, const std::string& rule_key, Instant after,
                                 int limit) {
  return all_values<PullFate>(tx,
                              "SELECT fate FROM pull_requests WHERE rule_key = $1 "
                              "AND opened_at > $2 ORDER BY opened_at DESC LIMIT $3",
                              rule_key, after, limit);
}

Result<std::vector<OwnPull>> perform(Transaction& tx, const ListRulePulls& request) {
  return pulls_where(tx, "forge = $1 AND rule = $2 AND check_at IS NOT NULL ORDER BY check_at",
                     request.forge, request.rule);
}

}  // namespace troupe
