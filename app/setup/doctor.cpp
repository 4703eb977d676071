#include <algorithm>

#include <fmt/core.h>

#include "app/cli/output.hpp"
#include "app/cli/text/table.hpp"
#include "app/setup/checks.hpp"
#include "app/setup/setup.hpp"
#include "drivers/json.hpp"

namespace troupe::cli {
namespace {

using namespace setup;
using Findings = std::vector<Finding>;

Findings config_findings(const Loaded<Config>& config) {
  Findings findings;
  if (!config) {
    for (const auto& problem : config.error()) {
      findings.push_back({Health::failed, "config", describe({problem})});
    }
    return findings;
  }
  if (config->file) {
    findings.push_back({Health::ok, "config", config->file->string() + " is valid"});
  } else {
    findings.push_back({Health::note, "config", "there is no troupe.yaml, so the defaults apply",
                        "`troupe init` writes one"});
  }
  for (const auto& notice : notices(*config)) {
    findings.push_back({Health::note, "config", notice});
  }
  return findings;
}

// Many rules share a driver and a key, so their findings repeat.
Findings without_repeats(const Findings& all) {
  Findings distinct;
  for (const auto& finding : all) {
    if (std::ranges::find(distinct, finding) == distinct.end()) {
      distinct.push_back(finding);
    }
  }
  return distinct;
}

Findings examine(const Invocation& call) {
  const auto config = find_project(call.config_file).and_then(load_config);
  auto findings = config_findings(config);
  const auto host = this_host();
  if (!host) {
    findings.push_back({Health::failed, "install", host.error().message});
  } else if (config) {
    Checkup checkup{*config, *host, findings};
    check_machine(checkup);
    check_runs(checkup);
    check_forges(checkup);
    check_cluster(checkup);
  }
  return without_repeats(findings);
}

}  // namespace

Outcome doctor(const Invocation& call) {
  const auto findings = examine(call);
  const auto faults = std::ranges::count(findings, Health::failed, &Finding::health);
  View view{{"ok", faults == 0}, {"checks", View::array()}};
  Table table;
  for (const auto& [health, check, message, fix] : findings) {
    view["checks"].push_back({{"check", check},
                              {"status", name_of(health)},
                              {"message", message},
                              {"fix", fix.empty() ? View() : View(fix)}});
    table.push_back({std::string(name_of(health)), check, message});
    if (!fix.empty()) {
      table.push_back({"", "", "fix: " + fix});
    }
  }
  const auto summary = faults == 0
                           ? "No check failed."
                           : fmt::format("{} of {} checks failed.", faults, findings.size());
  present(call, view, render(table) + '\n' + summary);
  return faults == 0 ? Exit::success : Exit::unsuccessful;
}

}  // namespace troupe::cli
