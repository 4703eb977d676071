#include "app/cli/text/space_text.hpp"

#include <fmt/core.h>

#include "app/cli/text/table.hpp"
#include "drivers/json.hpp"
#include "messages/resources.hpp"

namespace troupe {
namespace {

std::int64_t bytes_of(const Amounts& amounts) {
  std::int64_t bytes = 0;
  for (const auto& [kind, amount] : amounts) {
    bytes += amount.bytes;
  }
  return bytes;
}

const char* explanation(SpaceCategory kind) {
  switch (kind) {
    case SpaceCategory::open_runs: return "runs that are still at work";
    case SpaceCategory::ended_runs: return "logs, reports and diffs; freed with --older-than";
    case SpaceCategory::kept_work: return "work that is nowhere else; also needs --include-kept";
    case SpaceCategory::temporary: return "the HOME and /tmp of jobs that have ended";
    case SpaceCategory::copies: return "cached copies of folders";
    case SpaceCategory::spares: return "cached work trees of hosted repositories";
    case SpaceCategory::setups: return "cached set-up layers";
    case SpaceCategory::mirrors: return "cached clones of hosted repositories";
    case SpaceCategory::execs: return "the output of `troupe exec`";
    case SpaceCategory::database: break;
  }
  return "records of runs, costs and deliveries";
}

}  // namespace

View space_view(SpaceReport report) {
  View kinds = View::array();
  for (const auto& [kind, name] : names(SpaceCategory{})) {
    kinds.push_back({{"kind", name},
                     {"count", report.before[kind].count},
                     {"bytes", report.before[kind].bytes},
                     {"freedCount", report.freed[kind].count},
                     {"freedBytes", report.freed[kind].bytes}});
  }
  return {{"state", report.state.string()},
          {"dryRun", report.dry_run},
          {"bytes", bytes_of(report.before)},
          {"freedBytes", bytes_of(report.freed)},
          {"kinds", kinds}};
}

std::string space_text(SpaceReport report) {
  Table table{{"KIND", "COUNT", "SIZE", report.dry_run ? "TO FREE" : "FREED", "HOLDS"}};
  for (const auto& [kind, name] : names(SpaceCategory{})) {
    const auto& [count, bytes] = report.before[kind];
    const auto& freed = report.freed[kind];
    table.push_back({std::string(name), std::to_string(count), format_size(bytes),
                     freed.count > 0 ? format_size(freed.bytes) : "-", explanation(kind)});
  }
  return render(table) + fmt::format("\n{} {} of {} in {}.",
                                     report.dry_run ? "Would free" : "Freed",
                                     format_size(bytes_of(report.freed)),
                                     format_size(bytes_of(report.before)), report.state.string());
}

}  // namespace troupe
