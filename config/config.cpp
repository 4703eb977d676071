#include "config/config.hpp"

#include <algorithm>

#include "config/blocks/blocks.hpp"
#include "config/blocks/forges.hpp"
#include "config/blocks/settings.hpp"
#include "config/blocks/user_folders.hpp"
#include "config/document/document.hpp"
#include "config/document/scalars.hpp"
#include "config/document/text.hpp"
#include "config/named_paths.hpp"

namespace troupe {
namespace {

using namespace reading;

// A project without a file reads like one whose file is empty.
NodePtr or_empty_mapping(NodePtr document) {
  const bool is_empty = document && document->kind == Node::Kind::null;
  return is_empty ? std::make_shared<const Node>(Node{.kind = Node::Kind::mapping}) : document;
}

std::optional<std::string> text_of(const Project& project, Report& report) {
  return project.file ? load_text(*project.file, report) : "";
}

void read_drivers(Config& config, Report& report) {
  auto registry = load_registry(config.root);
  if (!registry) {
    report.include(registry.error());
    return;
  }
  config.drivers = std::move(*registry);
  for (const auto& [id, driver] : config.drivers.drivers) {
    if (!driver.disabled && !driver.manifest) {
      report.include(driver.manifest.error());
    }
  }
}

void read_top(Fields& top, Config& config, Report& report) {
  config.state = read_state(top["state"], config.root);
  assign(config.concurrency, as_int(top["concurrency"], 1, 10'000));
  assign(config.sandbox, as_enum<Sandbox>(top["sandbox"]));
  assign(config.retention, as_duration(top["retention"]));
  config.timezone = as_zone(top["timezone"]).value_or(cctz::local_time_zone());
  read_providers(top["providers"], config);
  read_budgets(top["budgets"], config);
  read_forges(top["forges"], config);
  read_exec(top["exec"], config);
  read_monitoring(top, config);
  read_web(top, config);
  read_cluster(top["cluster"], config);
  for (const auto* key : {"timezone", "budgets", "defaults", "chain", "loop"}) {
    note_rules(top[key], config);
  }
  read_triggers(top, config, report);
  require_event_sources(top["forges"], config);
  if (!config.listen && std::ranges::any_of(config.triggers, [](const Trigger& rule) {
        return std::holds_alternative<WebhookRule>(rule.on);
      })) {
    config.listen.emplace();
  }
  read_chain(top["chain"], config);
  read_dispatch(top["dispatch"], config);
  read_loop(top["loop"], config, report);
  check_declared_kinds(top["loop"], config.defaults, config);
  for (const auto& trigger : config.triggers) {
    if (trigger.run.loop != config.defaults.loop) {
      check_declared_kinds(top["loop"], trigger.run, config);
    }
  }
}

// Returns the `state` line of a text that has a syntax error, if that can be told for certain.
std::optional<std::string_view> state_line(std::string_view text) {
  const auto lines = split(text, '\n');
  const auto found = std::ranges::find_if(lines, [](std::string_view line) {
    return line.starts_with("state:") && !is_blank(line.substr(6, line.find('#') - 6));
  });
  if (found != lines.end()) {
    return *found;
  }
  const bool is_named = std::ranges::any_of(lines, [](std::string_view line) {
    return line.substr(0, line.find('#')).find("state") != std::string_view::npos;
  });
  return is_named ? std::nullopt : std::optional<std::string_view>("");
}

}  // namespace

Loaded<Config> load_config(const Project& project) {
  const auto file = project.file.value_or("");
  Report report(file);
  Config config{.file = project.file, .root = project.root};
  read_drivers(config, report);
  const auto text = text_of(project, report);
  if (const auto document =
          text ? or_empty_mapping(parse_document(*text, file, report)) : nullptr) {
    read_fields(Value(*document, report), [&](Fields& top) { read_top(top, config, report); });
  }
  note_named_paths(config);
  return report.result(std::move(config));
}

Loaded<std::filesystem::path> find_state(const Project& project) {
  const auto file = project.file.value_or("");
  Report elsewhere(file);
  const auto text = text_of(project, elsewhere);
  auto document = text ? parse_document(*text, file, elsewhere) : nullptr;
  if (const auto line = text && !document ? state_line(*text) : std::nullopt) {
    Report repeated(file);
    document = parse_yaml(*line, repeated);
  }
  if (!document) {
    return tl::make_unexpected(elsewhere.problems());
  }
  Report report(file);
  return report.result(read_state(Value(*document, report).member("state"), project.root));
}

LogFormat find_log_format(const Project& project) {
  const auto file = project.file.value_or("");
  Report ignored(file);
  const auto text = text_of(project, ignored);
  const auto document = text ? parse_document(*text, file, ignored) : nullptr;
  const auto named =
      document ? as_enum<LogFormat>(Value(*document, ignored).member("logFormat")) : std::nullopt;
  return named.value_or(LogFormat::text);
}

}  // namespace troupe
