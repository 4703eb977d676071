#include "drivers/store/run_lists.hpp"

#include <map>

#include "drivers/store/conditions.hpp"
#include "drivers/store/history.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/reads.hpp"

namespace troupe {
namespace {

constexpr std::string_view has_word = R"((
LOWER(id || ' ' || title || ' ' || driver || ' ' || state || ' ' || COALESCE(reason, '') || ' ' ||
      COALESCE(flow, '') || ' /' || COALESCE(command, '') || ' ' || COALESCE(trigger_id, '') || ' ' ||
      CASE WHEN role = 'check' THEN role ELSE source END || ':' || COALESCE(prompt, role) || ' ' ||
      COALESCE(message, '') || ' ' || COALESCE(repository, folder, '') ||
      COALESCE('#' || CAST(subject_number AS TEXT), '')) LIKE {0} ESCAPE '!'
OR id IN (SELECT root_id FROM pull_requests WHERE LOWER(url) LIKE {0} ESCAPE '!')
OR id IN (SELECT root_id FROM families WHERE loop LIKE '%"state":"' || {0} || '",%' ESCAPE '!')))";

// Merges the results of several statements. Each is sure to be read in the order of its index only
// if it names a single state.
class NewestRuns {
 public:
  NewestRuns(Transaction& tx, int limit) : tx_(tx), limit_(limit) {}

  void add(Conditions where, std::string_view tables = "runs") {
    const auto rest = "ORDER BY seq DESC LIMIT " + where.bind(limit_);
    for (const auto& row : where.run(tx_, "SELECT seq, id FROM " + std::string(tables), rest)) {
      std::int64_t seq = 0;
      RunId id;
      row.read(seq, id);
      found_.emplace(seq, std::move(id));
    }
  }

  [[nodiscard]] std::vector<RunId> ids() const {
    std::vector<RunId> ids;
    ids.reserve(found_.size());
    for (const auto& [seq, id] : found_) {
      ids.push_back(id);
    }
    return ids;
  }

 private:
  Transaction& tx_;
  int limit_;
  std::map<std::int64_t, RunId, std::greater<>> found_;
};

}  // namespace

std::vector<RunId> runs_that_wait_for_people(Transaction& tx, const Scope& scope) {
  NewestRuns runs(tx, 500);
  runs.add(Conditions().add("id IN (SELECT id FROM runs WHERE awaits_answer = 1)").within(scope));
  runs.add(Conditions().add("state = {}", RunState::manual_required).within(scope));
  return runs.ids();
}

std::vector<RunId> roots_that_fell_short(Transaction& tx, const Scope& scope, Instant failed_since,
                                         int limit) {
  using enum RunState;
  const auto open = Conditions()
                        .add("parent_id IS NULL AND continued_by IS NULL")
                        .add("COALESCE(dismissed_at, 0) < ended_at")
                        .within(scope);
  NewestRuns runs(tx, limit);
  for (const auto state : {failed, refused, timed_out, unknown_exit}) {
    runs.add(Conditions(open).add("state = {}", state).add("ended_at >= {}", failed_since));
  }
  // The concatenation keeps SQLite from reading all completed runs by the index of states.
  runs.add(Conditions(open)
               .add(R"(changes LIKE '%"state":"kept"%')")
               .add("state || '' = {}", completed));
  runs.add(Conditions(open)
               .add("runs.id = families.root_id")
               .add(R"((loop LIKE '%"state":"blocked"%' OR loop LIKE '%"state":"incomplete"%'))"),
           "families CROSS JOIN runs");
  return runs.ids();
}

Result<std::vector<RunRecord>> perform(Transaction& tx, const ListRuns& request) {
  Conditions where;
  if (const auto& before = request.before) {
    const bool is_visible =
        !request.scope || perform(tx, FindRunInScope{{before->text}, request.scope});
    const auto last = is_visible ? find_run(tx, *before) : no_such_run(*before);
    if (!last) {
      return failure_of(last);
    }
    where.add("seq < {}",
              sole_value<std::int64_t>(tx, "SELECT seq FROM runs WHERE id = $1", last->id));
  }
  where.add("LOWER(repository) = LOWER({})", request.repository)
      .add("trigger_id = {}", request.trigger)
      .add("created_at >= {}", request.since)
      .within(request.scope)
      .containing(request.words, has_word);
  if (request.only_roots) {
    where.add("parent_id IS NULL");
  }
  NewestRuns runs(tx, request.limit);
  if (!request.state && !request.only_open) {
    runs.add(where);
  }
  for (const auto& [state, name] : names(RunState{})) {
    if (request.only_open ? !has_ended(state) : state == request.state) {
      runs.add(Conditions(where).add("state = {}", state));
    }
  }
  auto ids = runs.ids();
  ids.resize(std::min(ids.size(), static_cast<std::size_t>(request.limit)));
  return load_runs(tx, ids);
}

Result<std::optional<RepositoryName>> perform(Transaction& tx, const FindRunInScope& request) {
  const auto where = Conditions().add("id = {}", request.run).within(request.scope);
  if (where.run(tx, "SELECT 1 FROM runs").empty()) {
    return no_such_run({request.run.text});
  }
  return load_run(tx, request.run).hosted;
}

}  // namespace troupe
