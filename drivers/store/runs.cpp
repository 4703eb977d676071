#include "drivers/store/runs.hpp"

#include "drivers/store/codecs.hpp"
#include "drivers/store/queries.hpp"
#include "drivers/store/queue_heads.hpp"
#include "drivers/store/reads.hpp"

namespace troupe {

std::optional<RunId> find_duplicate(Transaction& tx, const NewRun& run) {
  return first_value<RunId>(tx,
                            "SELECT id FROM runs WHERE id = $1 "
                            "UNION ALL SELECT id FROM runs WHERE source = $2 AND dedup_key = $3",
                            run.id, run.origin.source, run.key);
}

bool is_run_stored(Transaction& tx, const RunId& run) {
  return any_row(tx, "SELECT 1 FROM runs WHERE id = $1", run);
}

void save_new_run(Transaction& tx, const NewRun& run) {
  const auto& [source, trigger, pattern, scheduled_for] = run.origin;
  const auto& [role, root, parent, depth, prompt] = run.lineage;
  const auto& spec = run.spec;
  const auto& hosted = spec.hosted;
  const auto& about = spec.about;
  tx.db.run(
      "INSERT INTO runs (id, source, dedup_key, trigger_id, pattern, scheduled_for, role, root_id, "
      "parent_id, depth, prompt, driver, flow, command, folder, model, worker_kind, workspace, "
      "max_attempts, counts_as_start, cost_cap, on_demand, state, ready_at, created_at, "
      "placement, home_node, forge, repository, subject_kind, subject_number, continues, title) "
      "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, "
      "$19, $20, $21, $22, $23, $24, $24, $25, $26, $27, $28, $29, $30, $31, $32)",
      run.id, source, run.key, trigger, pattern, scheduled_for, role, parent ? root : run.id,
      parent, depth, prompt, spec.driver, spec.flow,
      spec.command ? std::optional(spec.command->text()) : std::nullopt,
      hosted ? std::nullopt : spec.folder,
      spec.model ? std::optional(spec.model->provider + '/' + spec.model->name) : std::nullopt,
      run.kind, run.workspace, run.max_attempts, run.charge.starts, run.charge.usd, run.on_demand,
      RunState::queued, tx.now, run.placement, tx.node,
      hosted ? std::optional(hosted->forge) : std::nullopt,
      hosted ? std::optional(hosted->repository.full_name) : std::nullopt,
      about ? std::optional(about->subject.kind) : std::nullopt,
      about ? std::optional(about->subject.number) : std::nullopt, run.continues,
      source == Source::loop ? "" : title_of(spec));
  if (hosted) {
    save_repository(tx, {hosted->forge, hosted->repository.full_name});
  }
  tx.db.run("INSERT INTO run_specs VALUES ($1, $2)", run.id, encode(spec));
  if (!run.declared.empty()) {
    tx.db.run("INSERT INTO families (root_id, declared) VALUES ($1, $2)", run.id,
              encode(run.declared));
  }
  if (!run.workspace.empty()) {
    enter_queue(tx, run.id);
  }
  adjust_run_count(tx, RunState::queued, 1);
}

Result<RunSpec> load_spec(Transaction& tx, const RunId& run) {
  const auto stored =
      sole_value<std::string>(tx, "SELECT spec FROM run_specs WHERE run_id = $1", run);
  if (auto spec = decode<RunSpec>(stored)) {
    return std::move(*spec);
  }
  return fail(Fault::internal, "the run's stored settings cannot be read");
}

void save_spec(Transaction& tx, const RunId& run, const RunSpec& spec) {
  tx.db.run("UPDATE run_specs SET spec = $2 WHERE run_id = $1", run, encode(spec));
}

int count_roots_after(Transaction& tx, const std::string& trigger, Instant start, int limit) {
  return sole_value<int>(
      tx,
      "SELECT COUNT(*) FROM (SELECT created_at FROM runs WHERE trigger_id = $1 "
      "AND parent_id IS NULL ORDER BY seq DESC LIMIT $3) AS latest WHERE created_at > $2",
      trigger, start, limit);
}

void save_changes(Transaction& tx, const RunId& run, const std::optional<Changes>& changes) {
  tx.db.run("UPDATE runs SET changes = $2 WHERE id = $1", run,
            changes ? std::optional(encode(*changes)) : std::nullopt);
}

bool save_setup(Transaction& tx, const RunId& run, const SetupRecord& setup) {
  return any_row(
      tx, "UPDATE runs SET setup = $2 WHERE id = $1 AND COALESCE(setup, '') <> $2 RETURNING 1", run,
      encode(setup));
}

void save_refusals(Transaction& tx, const RunId& run, const std::vector<ChainRefusal>& refusals) {
  tx.db.run("UPDATE runs SET refusals = $2 WHERE id = $1", run, encode(refusals));
}

void save_dismissal(Transaction& tx, const RunId& run) {
  tx.db.run("UPDATE runs SET dismissed_at = ended_at WHERE id = $1", run);
}

void save_repository(Transaction& tx, const RepositoryName& name) {
  tx.db.run("INSERT INTO repositories VALUES ($1, $2) ON CONFLICT DO NOTHING", name.forge,
            name.repository);
}

Result<std::vector<RepositoryName>> perform(Transaction& tx, const ListRepositories& /*request*/) {
  std::vector<RepositoryName> known;
  for (const auto& row : tx.db.run("SELECT forge, name FROM repositories ORDER BY name, forge")) {
    auto& [forge, repository] = known.emplace_back();
    row.read(forge, repository);
  }
  return known;
}

void adjust_run_count(Transaction& tx, RunState state, int change) {
  tx.db.run(
      "INSERT INTO run_counts VALUES ($1, $2) "
      "ON CONFLICT (state) DO UPDATE SET total = run_counts.total + excluded.total",
      state, change);
}

}  // namespace troupe
