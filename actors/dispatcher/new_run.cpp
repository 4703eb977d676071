#include "actors/dispatcher/new_run.hpp"

#include <system_error>
#include <utility>

#include "drivers/runtime/worker_kind.hpp"

namespace troupe {

NewRun new_run(RunSpec spec, Origin origin, std::optional<std::string> key,
               const DriverRegistry& drivers) {
  NewRun run{.id = RunId::generate(), .key = std::move(key), .origin = std::move(origin)};
  // A run with an unknown driver is stored too, and then refused.
  const auto driver = drivers.resolve(spec.driver);
  run.kind = driver ? worker_kind(**driver) : WorkerKind::plain;
  run.max_attempts = spec.attempts.value_or(1 + (driver ? (*driver)->max_retries : 0));
  // A manual run holds no folder, since one that is forgotten would block it for good.
  if (spec.folder && run.kind != WorkerKind::manual) {
    std::error_code missing;
    run.workspace = std::filesystem::canonical(*spec.folder, missing);
    if (missing) {
      run.workspace = *spec.folder;
    }
  }
  run.draw.starts = run.kind == WorkerKind::agent && run.origin.source != Source::manual ? 1 : 0;
  run.draw.usd = run.kind == WorkerKind::manual || !spec.model ? 0 : spec.max_cost_usd.value_or(0);
  run.spec = std::move(spec);
  return run;
}

}  // namespace troupe
