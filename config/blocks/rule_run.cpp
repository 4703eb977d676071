#include "config/blocks/rule_run.hpp"

#include <algorithm>

#include "config/blocks/forges.hpp"
#include "config/blocks/repositories.hpp"
#include "config/blocks/run.hpp"
#include "config/document/scalars.hpp"
#include "config/forge_terms.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

RunSpec read_rule_run(Fields& run, const Config& config) {
  auto spec = read_run(run, config);
  if (!spec.flow && !spec.command && !run["flow"] && !run["command"]) {
    run.whole().reject("has neither flow nor command; set exactly one of them");
  }
  if (!run["driver"] && !config.has_default_driver) {
    run.whole().reject(
        "names no driver, so its runs would wait for a person; set driver here or in defaults, "
        "to pi for example, or to manual if that is what you want");
  }
  check_driver(run["driver"], spec.driver, config);
  return spec;
}

void read_conversation(Fields& run, ForgeOptions& options) {
  const auto instructions = run["instructions"];
  assign(options.instructions, as_text(instructions));
  if (instructions && count_characters(options.instructions) > 2000) {
    instructions.reject("is longer than 2,000 characters; move the text into the flow");
  }
  assign(options.resume, as_flag(run["resume"]));
}

void forbid_beside_command(Fields& run) {
  for (const auto* key : {"instructions", "resume"}) {
    run.forbid(key, "cannot be set beside command, which is all that the agent is sent; remove it");
  }
}

ForgeOptions read_forge_options(Fields& run, bool is_command, ForgeOptions options) {
  if (is_command) {
    forbid_beside_command(run);
    options.instructions.clear();
    options.resume = false;
  } else {
    read_conversation(run, options);
  }
  assign(options.publish, as_enum<Publish>(run["publish"]));
  assign(options.repository, as_name(run["repository"]));
  return options;
}

void require_place_for_flow(Fields& run, const Trigger& trigger) {
  const auto& spec = trigger.run;
  if (spec.flow && !spec.folder && !spec.skills_dir && !run["folder"] && !trigger.repositories) {
    run["folder"].reject(
        "is missing; give the folder to work in, which holds the flow, or a repository");
  }
}

}  // namespace

void read_defaults(const Value& block, Config& config) {
  auto& defaults = config.forge_defaults;
  read_fields(block, [&](Fields& fields) {
    read_run_defaults(fields, config);
    check_driver(fields["driver"], config.defaults.driver, config);
    defaults.forge = read_default_forge(fields["kind"], config);
    defaults.options = read_forge_options(fields, config.defaults.command.has_value(), {});
  });
}

void forbid_event_keys(Fields& run, const RunSpec& spec) {
  if (spec.command) {
    forbid_beside_command(run);
  }
  for (const auto* key : {"instructions", "resume", "status"}) {
    run.forbid(key, "applies only to a rule for a forge's events; remove it");
  }
}

void read_cron_run(Fields& run, const Config& config, Trigger& trigger) {
  auto& spec = trigger.run = read_rule_run(run, config);
  trigger.repositories = read_repository_choice(run, config, spec);
  if (spec.flow && is_blank(spec.task)) {
    run["task"].reject("is missing; on a cron rule, a flow needs a task");
  }
  require_place_for_flow(run, trigger);
  forbid_event_keys(run, spec);
}

void read_webhook_run(Fields& run, const Config& config, Trigger& trigger) {
  run.forbid("whileOpen", "does not apply, since each alert has a branch of its own; remove it");
  auto& spec = trigger.run = read_rule_run(run, config);
  trigger.repositories = read_repository_choice(run, config, spec);
  constexpr std::size_t runs_an_hour = 10;
  if (const auto& chosen = trigger.repositories;
      chosen &&
      (std::ranges::any_of(chosen->patterns, is_glob) || chosen->patterns.size() > runs_an_hour)) {
    run["repository"].reject("must name up to 10 repositories on a webhook rule, with no glob");
  }
  require_place_for_flow(run, trigger);
  forbid_event_keys(run, spec);
}

void read_forge_run(Fields& run, const Config& config, Trigger& trigger) {
  const auto& defaults = config.forge_defaults;
  for (const auto* key : {"branch", "whileOpen"}) {
    run.forbid(key, "applies only to a cron rule with a repository; remove it");
  }
  const auto forge = read_forge_kind(run, config, defaults.forge);
  trigger.run = read_rule_run(run, config);
  trigger.run.folder.reset();
  run.forbid("folder", "does not apply to a forge's job, which gets its own checkout; remove it");
  auto options = read_forge_options(run, trigger.run.command.has_value(), defaults.options);
  options.actions = read_action_limits(run, options.publish);
  options.context = read_context(run["context"]);
  options.status = as_name(run["status"]);
  if (options.status && options.publish == Publish::none) {
    run["status"].reject("cannot be set beside `publish: none`, which tells the forge nothing");
  }
  if (!forge) {
    return;
  }
  options.forge = *forge;
  if (!terms_of(config.forges.at(*forge).type).issues_in_projects) {
    run.forbid("repository",
               "does not apply to " + forge->text +
                   ", whose issues belong to a repository; use on.repos to pick those");
    options.repository.reset();
  }
  trigger.forge = std::move(options);
}

}  // namespace troupe::reading
