#include "app/node/control/requested_runs.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "actors/outbox/chain_rules.hpp"
#include "actors/runs/new_run.hpp"
#include "config/flow.hpp"
#include "drivers/json.hpp"
#include "drivers/sandbox/layout.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_diff_bytes = 4UL << 20;

Result<NewRun> root_run(const Json& keys, Source source, std::optional<ReviewRequest> review,
                        const Config& config) {
  return requested_runs(to_text(keys), config).map([&](RunRequests requests) {
    auto& spec = requests.runs.front().spec;
    spec.review = std::move(review);
    if (spec.review) {  // A review does not run the default flow or command.
      spec.flow.reset();
      spec.command.reset();
    }
    return new_run(std::move(spec), {.source = source}, std::nullopt, config);
  });
}

// A missing folder gets the same refusal as a forbidden one, so that a caller learns nothing about
// what is outside the roots.
Result<fs::path> permitted_folder(const std::string& name, const Config& config) {
  std::error_code missing;
  auto folder = fs::canonical(config.root / name, missing);
  const auto holds_it = [&](const fs::path& root) {
    std::error_code gone;
    const auto real = fs::canonical(root, gone);
    return !gone && is_within(folder, real);
  };
  if (!missing && std::ranges::any_of(config.dispatch.roots, holds_it)) {
    return folder;
  }
  return fail(Fault::invalid,
              fmt::format("{} is no folder under `dispatch.roots`{}", name,
                          config.dispatch.roots.empty() ? ", which the config leaves empty" : ""));
}

Result<Done> check_flow(const std::string& name, const fs::path& folder, const Config& config) {
  if (name.starts_with('/')) {
    return fail(Fault::invalid,
                "a flow's name cannot start with \"/\": a dispatch runs a flow, never a command");
  }
  if (!is_flow_name(name)) {
    return fail(Fault::invalid,
                "a flow's name has 1 to 64 of a-z 0-9 _ - with a letter or a digit at each end");
  }
  const auto flow = find_flow(name, folder, config.defaults.skills_dir);
  if (!flow) {
    return fail(Fault::invalid, flow.error().message);
  }
  if (!flow->ai_trigger) {
    return fail(Fault::invalid, fmt::format("an agent may not start the flow \"{}\" ({}): {}", name,
                                            name_of(ChainCheck::gate_deny),
                                            flow->gate_problem.empty()
                                                ? "it needs `ai-trigger: allow` in its front matter"
                                                : flow->gate_problem));
  }
  return Done{};
}

Result<std::vector<Declaration>> declared_in(const Json& events) {
  if (!events.is_array() || events.empty() || events.size() > max_family_events) {
    return fail(Fault::invalid,
                fmt::format("`events` must list 1 to {} events", max_family_events));
  }
  std::vector<Declaration> declared;
  for (const auto& event : events) {
    const auto text = to_text(event);
    auto parsed = text.size() > max_event_bytes
                      ? tl::unexpected<std::string>("an event is at most 64 KiB")
                      : parse_declaration(text);
    if (!parsed) {
      return fail(Fault::invalid, parsed.error());
    }
    declared.push_back(std::move(*parsed));
  }
  return declared;
}

// Without a driver, the passes would wait for a person who was never asked.
bool lacks_a_driver(const Json& keys, const std::vector<Declaration>& declared,
                    const Config& config) {
  return !config.has_default_driver && !keys.contains("driver") &&
         std::ranges::any_of(declared, [&](const Declaration& event) {
           return std::ranges::any_of(config.loop.chain_for({event.kind}),
                                      [](const LoopPrompt& prompt) { return !prompt.driver; });
         });
}

}  // namespace

Result<RunRequests> requested_runs(const std::string& body, const Config& config) {
  return read_run_requests(body, config).map_error([](const Problems& problems) {
    return Failure{Fault::invalid, describe(problems)};
  });
}

Result<NewRun> dispatched_run(const std::string& body, const Config& config) {
  auto keys = parse_foreign(body);
  const auto is_text = [&](const char* key) { return keys.value(key, Json()).is_string(); };
  if (!keys.is_object() || keys.size() != 3 ||
      !std::ranges::all_of(std::array{"folder", "flow", "task"}, is_text)) {
    return fail(Fault::invalid,
                "a dispatch has the texts folder, flow and task, and nothing else; it cannot name "
                "a command");
  }
  return permitted_folder(keys["folder"], config)
      .and_then([&](const fs::path& folder) {
        keys["folder"] = folder;
        return check_flow(keys["flow"], folder, config);
      })
      .and_then([&](Done) { return root_run(keys, Source::dispatch, std::nullopt, config); });
}

Result<NewRun> review_run(const std::string& body, const Config& config) {
  auto keys = parse_foreign(body);
  if (!keys.is_object() || !keys.contains("folder") || !keys.value("diff", Json("")).is_string() ||
      !keys.value("gate", Json(false)).is_boolean()) {
    return fail(Fault::invalid,
                "a review has a folder and events, and may have the text diff and the flag gate");
  }
  ReviewRequest review{keys.value("diff", ""), keys.value("gate", false)};
  if (review.diff.size() > max_diff_bytes) {
    return fail(Fault::invalid, "the diff is over 4 MiB; review it in parts");
  }
  auto declared = declared_in(keys.value("events", Json()));
  if (!declared) {
    return failure_of(declared);
  }
  if (lacks_a_driver(keys, *declared, config)) {
    return fail(Fault::invalid, "a review needs an agent; set `defaults.driver`, or use --driver");
  }
  for (const char* own : {"diff", "gate", "events"}) {
    keys.erase(own);
  }
  return root_run(keys, Source::manual, std::move(review), config).map([&](NewRun run) {
    run.declared = std::move(*declared);
    return run;
  });
}

}  // namespace troupe
