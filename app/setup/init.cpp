#include <algorithm>
#include <array>

#include <fcntl.h>
#include <fmt/format.h>

#include "app/cli/output.hpp"
#include "app/setup/advice.hpp"
#include "app/setup/package_hosts.hpp"
#include "app/setup/setup.hpp"
#include "config/flow.hpp"
#include "drivers/json.hpp"
#include "drivers/posix/environment.hpp"
#include "drivers/posix/fd.hpp"
#include "drivers/posix/host.hpp"

namespace troupe::cli {
namespace {

namespace fs = std::filesystem;
using namespace setup;

struct StarterModel {
  ModelApi api;
  const char* key_variable;
  const char* model;
};

constexpr auto starter_models = std::to_array<StarterModel>(
    {{ModelApi::anthropic_messages, "ANTHROPIC_API_KEY", "anthropic/claude-sonnet-5"},
     {ModelApi::openai_responses, "OPENAI_API_KEY", "openai/gpt-6-sol"}});

constexpr const char* flow_name = "tidy";
constexpr const char* example_task = "Fix the typos in the README.";

// The schedule spends money and an allowed host is a way out, so both wait for the user's choice.
constexpr std::string_view config_template =
    R"(# Jobs run in a sandbox, on a private copy of their folder, with no key and no network.
# After a change here, run `troupe doctor`.
defaults:
  driver: {driver}  # The agents are {agents}.
  model: {model}  # The key comes from {key_variable}.
  maxCostUsd: 2  # For each run, with its retries.
{network}
budgets:
  daily: {{usd: 10}}

# To run the flow every night, uncomment this and keep `troupe node` running.
# triggers:
#   - on: {{type: cron, id: nightly, pattern: "0 3 * * *"}}
#     run: {{folder: ., flow: {flow}, task: {task}}}
)";

constexpr std::string_view network_template =
    R"(  # To let jobs download packages, uncomment this. They can then also send data there.
  # network: [{}]
)";

constexpr std::string_view flow_text = R"(---
name: tidy
description: Makes one small, safe improvement to the project.
---
Do the task below with the smallest change that is enough, in the style of the files around it.
If the project has tests that can run without a network, run them.
End by saying what you changed and how you checked it.
)";

// What `init` found to be installed and set on this machine.
struct Detected {
  KnownAgent known;
  StarterModel starter;
  bool has_agent = false;
  bool has_key = false;
  std::set<std::string> hosts;
};

// Chooses the first pair of an agent and a model for which the least is missing.
Detected survey(const Host& host, const fs::path& root) {
  std::vector<Detected> pairs;
  for (const auto& known : known_agents()) {
    const auto driver = load_driver(root, std::string(known.name));
    const bool installed = driver && host.find_executable(driver->executable, root);
    for (const auto& starter : starter_models) {
      if (known.agent->api.value_or(starter.api) == starter.api) {
        pairs.push_back({known, starter, installed, env_value(starter.key_variable).has_value()});
      }
    }
  }
  auto best = std::ranges::max(
      pairs, {}, [](const Detected& pair) { return std::pair(pair.has_agent, pair.has_key); });
  best.hosts = package_hosts(root);
  return best;
}

std::string agent_names() {
  std::vector<std::string_view> names;
  std::ranges::transform(known_agents(), std::back_inserter(names), &KnownAgent::name);
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string config_text(const Detected& found) {
  const auto network =
      found.hosts.empty() ? "" : fmt::format(network_template, fmt::join(found.hosts, ", "));
  return fmt::format(
      config_template, fmt::arg("driver", found.known.name), fmt::arg("agents", agent_names()),
      fmt::arg("model", found.starter.model), fmt::arg("key_variable", found.starter.key_variable),
      fmt::arg("network", network), fmt::arg("flow", flow_name), fmt::arg("task", example_task));
}

std::vector<std::string> next_commands(const Detected& found) {
  std::vector<std::string> commands;
  if (!found.has_agent) {
    commands.push_back(install_command(*found.known.agent));
  }
  if (!found.has_key) {
    commands.push_back(fmt::format("export {}=...", found.starter.key_variable));
  }
  commands.emplace_back("troupe doctor");
  commands.push_back(fmt::format("troupe run --flow {} --task '{}'", flow_name, example_task));
  return commands;
}

// Returns the path at which every other command looks for the config first. As with `git init`, a
// folder inside a project becomes a project of its own.
Result<fs::path> config_file(const Invocation& call) {
  const auto named = call.config_file.value_or(env_value("TROUPE_CONFIG").value_or(""));
  if (std::error_code ignored; !named.empty()) {
    return fs::absolute(named, ignored);
  }
  const auto here = fs::current_path();
  if (const auto outer = call.project(); outer && outer->root != here) {
    tell(fmt::format("note: this folder is inside the project {}, and becomes one of its own",
                     outer->root.string()));
  }
  return config_in(here).value_or(here / "troupe.yaml");
}

Result<Done> write_new(const fs::path& file, std::string_view text) {
  std::error_code ignored;  // Creating the file fails too, and says why.
  fs::create_directories(file.parent_path(), ignored);
  const Fd out(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!out && errno == EEXIST) {
    return fail(Fault::invalid,
                file.string() + " exists already, and stays as it is; `troupe doctor` checks it");
  }
  if (!out || !write_all(out.get(), text)) {
    return system_failure("write " + file.string());
  }
  return Done{};
}

// Returns the files that it wrote. A flow of the same name is the user's, and takes the example's
// place.
Result<std::vector<std::string>> write_project(const fs::path& config, const Detected& found) {
  const auto root = config.parent_path();
  std::vector<std::pair<fs::path, std::string>> files{{config, config_text(found)}};
  if (const auto flow = find_flow(flow_name, root, std::nullopt);
      !flow && flow.error().reason == Reason::flow_not_found) {
    files.emplace_back(root / ".agents/skills" / flow_name / "SKILL.md", flow_text);
  }
  std::vector<std::string> written;
  for (const auto& [file, text] : files) {
    if (const auto done = write_new(file, text); !done) {
      return failure_of(done);
    }
    written.push_back(file);
  }
  return written;
}

}  // namespace

Outcome init(const Invocation& call) {
  const auto config = config_file(call);
  if (!config) {
    return failure_of(config);
  }
  const auto host = this_host();
  if (!host) {
    return failure_of(host);
  }
  const auto found = survey(*host, config->parent_path());
  return write_project(*config, found).map([&](const std::vector<std::string>& written) {
    const auto next = next_commands(found);
    const View view{{"written", written},
                    {"driver", found.known.name},
                    {"model", found.starter.model},
                    {"proposedHosts", found.hosts},
                    {"next", next}};
    return present(call, view,
                   fmt::format("Wrote {}\nRuns use {} with {} ({}).\n\nNext:\n  {}",
                               fmt::join(written, "\nWrote "), found.known.agent->title,
                               found.starter.model, no_subscriptions, fmt::join(next, "\n  ")));
  });
}

}  // namespace troupe::cli
