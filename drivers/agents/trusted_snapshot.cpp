#include "drivers/agents/trusted_snapshot.hpp"

#include <cerrno>

#include "config/document/text.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/files.hpp"
#include "drivers/sandbox/layout.hpp"
#include "drivers/workspace/contents.hpp"

namespace troupe {
namespace fs = std::filesystem;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Flow, folder, body, ai_trigger)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrustedSnapshot, open_flows, flow_problems, decisions,
                                   decisions_problem)

namespace {

void read_decisions(const fs::path& folder, TrustedSnapshot& snapshot) {
  const auto file = folder / "DECISIONS.md";
  if (!reading::is_present(file)) {
    return;
  }
  reading::Report report(file);
  // The ledger goes to a model, and a branch under review may have made it a link to anything.
  if (std::error_code dangling; is_within(fs::canonical(file, dangling), folder) || dangling) {
    snapshot.decisions = reading::load_text(file, report).value_or("");
  } else {
    report.add(0, "it links to a file outside the workspace; keep the ledger inside");
  }
  if (const auto problems = report.problems(); !problems.empty()) {
    snapshot.decisions_problem = describe(problems);
  }
}

}  // namespace

TrustedSnapshot take_snapshot(const std::optional<fs::path>& folder,
                              const std::optional<fs::path>& skills_dir) {
  TrustedSnapshot snapshot;
  for (auto& [name, flow] : all_flows(folder, skills_dir)) {
    if (flow.ai_trigger) {
      snapshot.open_flows.emplace(name, std::move(flow));
    } else if (!flow.gate_problem.empty()) {
      snapshot.flow_problems.emplace(name, flow.gate_problem);
    }
  }
  if (folder) {
    read_decisions(*folder, snapshot);
  }
  return snapshot;
}

Result<Done> store_snapshot(const fs::path& file, const TrustedSnapshot& snapshot) {
  const auto text = to_text(Json(snapshot));
  // An empty snapshot needs no sync, since it reads the same if a reboot loses it. Most are empty.
  if (snapshot.open_flows.empty() && snapshot.decisions.empty() && !snapshot.decisions_problem) {
    return write_file(file, text);
  }
  return layers::write_whole(file, [&](int fd) { return write_all(fd, text); }).and_then([&](Done) {
    return layers::sync_path(file.parent_path());
  });
}

Result<std::optional<TrustedSnapshot>> load_snapshot(const fs::path& file) {
  const auto text = read_regular_file(file, std::string::npos);
  if (!text && errno != ENOENT) {
    return system_failure("read " + file.string());
  }
  return text ? from_text<TrustedSnapshot>(*text) : std::nullopt;
}

}  // namespace troupe
