#include "actors/runs/new_run.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "config/worker_kind.hpp"

namespace troupe {
namespace {

NewRun identified(RunSpec spec, const DriverRegistry& drivers) {
  NewRun run{.id = RunId::generate()};
  // A run with an unknown driver is stored too, and then refused.
  const auto driver = drivers.resolve(spec.driver);
  run.kind = driver && !spec.review && !spec.checks ? worker_kind(**driver) : WorkerKind::plain;
  run.max_attempts = spec.attempts.value_or(1 + (driver ? (*driver)->max_retries : 0));
  run.spec = std::move(spec);
  return run;
}

bool family_can_spend(const NewRun& root, const LoopConfig& loop) {
  const auto& model = root.spec.model;
  return (root.kind != WorkerKind::manual && model) ||
         std::ranges::any_of(loop.prompts, [&](const auto& entry) {
           return entry.second.model || (entry.second.driver && model);
         });
}

// A folder that someone named on this node means the one that is here, not its namesake elsewhere.
std::string placement_of(const NewRun& root, const Cluster& cluster) {
  const auto& wanted = root.spec.node;
  const bool by_hand =
      root.origin.source == Source::manual || root.origin.source == Source::dispatch;
  std::error_code missing;
  const bool is_here = root.spec.folder && (!root.origin.trigger ||
                                            std::filesystem::exists(*root.spec.folder, missing));
  const bool may_stay = !wanted || std::ranges::count(cluster.labels, *wanted) > 0;
  return by_hand && is_here && may_stay ? cluster.name : wanted.value_or("");
}

}  // namespace

NewRun new_run(RunSpec spec, Origin origin, std::optional<std::string> key, const Config& config) {
  auto run = identified(std::move(spec), config.drivers);
  run.key = std::move(key);
  run.origin = std::move(origin);
  run.lineage.root = run.id;
  // A manual run holds no folder, since one that is forgotten would block it for good.
  if (const auto& folder = run.spec.folder; folder && run.kind != WorkerKind::manual) {
    std::error_code missing;
    run.workspace = std::filesystem::canonical(*folder, missing);
    if (missing) {
      run.workspace = *folder;
    }
  }
  run.placement = config.cluster ? placement_of(run, *config.cluster) : "";
  run.charge.starts = run.kind == WorkerKind::agent && run.origin.source != Source::manual ? 1 : 0;
  run.charge.usd = family_can_spend(run, config.loop) ? run.spec.max_cost_usd.value_or(0) : 0;
  for (const auto& kind : run.spec.loop) {
    run.declared.push_back({.kind = kind});
  }
  return run;
}

RunSpec inherited_spec(const ParentRun& parent) {
  auto spec = parent.spec;
  spec.flow.reset();
  spec.task.clear();
  spec.command.reset();
  spec.loop.clear();
  spec.review.reset();
  spec.when.reset();
  spec.payload.reset();
  return spec;
}

// A member has no workspace and no charge, since its root has those for the whole family.
NewRun new_member(const ParentRun& parent, Role role, RunSpec spec, const std::string& name,
                  const Config& config) {
  auto run = identified(std::move(spec), config.drivers);
  run.key = parent.attempt.run.text + '/' + name;
  run.origin = parent.origin;
  run.origin.source = role == Role::child ? Source::chain : Source::loop;
  run.lineage = {role, parent.lineage.root, parent.attempt.run, parent.lineage.depth + 1};
  run.on_demand = parent.on_demand;
  return run;
}

}  // namespace troupe
