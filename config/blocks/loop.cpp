#include <initializer_list>

#include "config/blocks/blocks.hpp"
#include "config/blocks/run.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/scalars.hpp"
#include "config/document/text.hpp"

namespace troupe::reading {
namespace {

constexpr int max_repairs = 10;
constexpr int max_passes = 20;
constexpr std::size_t max_prompt_bytes = 256UL << 10;

LoopConfig default_loop() {
  const std::initializer_list<std::pair<std::string, std::string>> texts{
#include "builtin_prompts.inc"
  };
  LoopConfig loop{.rules = {{.on = {"major-change"}, .run = {"review", "code-quality", "security"}},
                            {.on = {"ui-flow"}, .run = {"qa", "ux"}}}};
  for (const auto& [id, text] : texts) {
    loop.prompts[id] = {.id = id, .text = text};
  }
  loop.prompts.at("review").passes = 2;
  return loop;
}

std::optional<std::string> read_prompt_file(const Value& value, Config& config, Report& report) {
  const auto file = as_included_file(value, config.root);
  if (!file) {
    return std::nullopt;
  }
  config.named_paths.insert(*file);
  Report own(*file);
  auto text = load_text(*file, own);
  report.include(own.problems());
  return text;
}

void read_prompt_text(Fields& fields, LoopPrompt& prompt, Config& config, Report& report) {
  const auto file = fields["file"];
  if (file) {
    fields.forbid("text", "cannot be set beside file; keep only one of them");
  }
  const auto source = file ? file : fields["text"];
  const auto text = file ? read_prompt_file(file, config, report) : as_text(source);
  if (!source && prompt.text.empty()) {
    fields.whole().reject("is not built in, so it needs its instructions; give it file or text");
  } else if (text && is_blank(*text)) {
    source.reject("is empty; write what the reviewer is to do");
  } else if (text && text->size() > max_prompt_bytes) {
    source.reject("is longer than 256 KiB; let the prompt point to files in the workspace");
  }
  assign(prompt.text, text);
}

void read_prompt(Fields& fields, LoopPrompt& prompt, Config& config, Report& report) {
  read_prompt_text(fields, prompt, config, report);
  assign(prompt.passes, as_int(fields["passes"], 1, max_passes));
  prompt.driver = as_name(fields["driver"]);
  if (prompt.driver) {
    check_driver(fields["driver"], *prompt.driver, config);
  }
  prompt.executable = as_executable(fields["executable"], config.root);
  if (const auto model = fields["model"]; as_name(model)) {
    prompt.model = as_model(model, config);
  }
  if (prompt.model) {
    check_model_price(fields["model"], *prompt.model, config);
  }
}

void read_prompts(const Value& block, Config& config, Report& report) {
  for (const auto& [id, value] : block.entries()) {
    if (!is_id(id)) {
      value.reject("cannot be a prompt's id, which has " + std::string(id_form));
    }
    auto& prompt = config.loop.prompts[id];
    prompt.id = id;
    read_fields(value.required("write its settings, as in {file: PATH}"),
                [&](Fields& fields) { read_prompt(fields, prompt, config, report); });
  }
}

// A rule with an empty `on` or `run` would look like a review, and never be one.
Value filled(const Value& value, const std::string& advice) {
  if (value.is(Node::Kind::list) && value.is_empty()) {
    value.reject("is empty; " + advice);
  }
  return value.required(advice);
}

LoopRule read_rule(Fields& fields, const Names& prompts) {
  LoopRule rule;
  if (const auto on = filled(fields["on"], "name a kind of change"); on.is(Node::Kind::list)) {
    rule.on = as_ids(on);
  } else {
    assign(rule.on.emplace_back(), as_id(on));
  }
  for (const auto& item : filled(fields["run"], "list the prompts to run").items()) {
    assign(rule.run.emplace_back(), as_one_of(item.required("name a prompt"), prompts));
  }
  return rule;
}

void read_rules(const Value& list, LoopConfig& loop) {
  if (!list) {
    return;
  }
  Names prompts;
  for (const auto& [id, prompt] : loop.prompts) {
    prompts.push_back(id);
  }
  loop.rules.clear();
  for (const auto& item : list.items()) {
    read_fields(item.required("write a rule with on and run"),
                [&](Fields& fields) { loop.rules.push_back(read_rule(fields, prompts)); });
  }
}

}  // namespace

void check_declared_kinds(const Value& where, const RunSpec& spec, const Config& config) {
  for (const auto& kind : spec.loop) {
    if (const auto objection = config.loop.objection_to(kind); objection && config.loop.gate) {
      where.reject("would let a run's declared change past the gate, since " + *objection);
    }
  }
}

void read_loop(const Value& block, Config& config, Report& report) {
  config.loop = default_loop();
  read_fields(block, [&](Fields& fields) {
    config.loop.gate = !as_flag(fields["continueOnError"]).value_or(true);
    assign(config.loop.repairs, as_int(fields["repairs"], 0, max_repairs));
    read_prompts(fields["prompts"], config, report);
    read_rules(fields["rules"], config.loop);
  });
}

}  // namespace troupe::reading
