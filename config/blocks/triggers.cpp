#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

#include "config/blocks/blocks.hpp"
#include "config/blocks/event_rule.hpp"
#include "config/blocks/rule_run.hpp"
#include "config/blocks/settings.hpp"
#include "config/document/document.hpp"
#include "config/document/scalars.hpp"
#include "config/forge_terms.hpp"
#include "config/triggers/kind.hpp"
#include "messages/text/strings.hpp"

namespace troupe::reading {
namespace {

CronRule read_cron_rule(Fields& on, const cctz::time_zone& default_zone) {
  CronRule rule{.zone = as_zone(on["timezone"]).value_or(default_zone)};
  assign(rule.catch_up, as_flag(on["catchUp"]));
  const auto value = on["pattern"].required(R"(say when to run, as in "0 3 * * *")");
  if (const auto text = as_text(value)) {
    if (auto pattern = CronPattern::parse(*text)) {
      rule.pattern = std::move(*pattern);
    } else {
      value.reject("cannot be " + quote(*text) + ": " + pattern.error());
    }
  }
  return rule;
}

WebhookRule read_webhook_rule(Fields& on, const std::filesystem::path& root) {
  WebhookRule rule{.key = as_text(on["key"])};
  assign(rule.token, as_secret(on["token"].required("say where the rule's own token is"), root));
  try {
    static_cast<void>(nlohmann::json::json_pointer(rule.key.value_or("")));
  } catch (const nlohmann::json::exception&) {
    on["key"].reject("must be a JSON pointer, as in /alert/id");
  }
  return rule;
}

class RuleReader {
 public:
  explicit RuleReader(Config& config) : config_(&config) {}

  std::vector<Trigger> read(const Value& list) {
    note_rules(list, *config_);
    std::vector<Trigger> triggers;
    for (const auto& item : list.items()) {
      const auto index = triggers.size();
      auto& trigger = triggers.emplace_back();
      read_fields(item.required("write a rule with on and run"),
                  [&](Fields& rule) { read_rule(rule, index, trigger); });
    }
    return triggers;
  }

 private:
  void read_rule(Fields& rule, std::size_t index, Trigger& trigger) {
    const auto on = rule["on"].required("say what starts a run");
    const auto run = rule["run"].required("say what to run");
    const auto type = read_type(on);
    if (!type) {
      return;  // Which other keys are valid depends on the type.
    }
    if (type == "cron") {
      read_cron(on, run, trigger);
    } else if (type == "webhook") {
      read_webhook(on, run, trigger);
    } else {
      trigger.id = *type + '-' + std::to_string(index);
      read_for_forge(*std::ranges::find(trigger_kinds(), *type, &TriggerKind::name), on, run,
                     trigger);
    }
    claim_id(on.member("id"), trigger.id);
  }

  static std::optional<std::string> read_type(const Value& on) {
    Names types{"cron"};
    for (const auto& kind : trigger_kinds()) {
      types.push_back(kind.name);
    }
    types.emplace_back("webhook");
    if (on.is(Node::Kind::mapping)) {
      return as_one_of(on.member("type").required(offer(types)), types);
    }
    if (on) {
      on.reject("must be a mapping, as in {type: cron, ...}");
    }
    return std::nullopt;
  }

  void read_cron(const Value& on, const Value& run, Trigger& trigger) const {
    read_fields(on, [&](Fields& fields) {
      fields.allow("type");
      assign(trigger.id, as_id(fields["id"].required("give the cron rule a name")));
      trigger.on = read_cron_rule(fields, config_->timezone);
    });
    read_fields(run, [&](Fields& fields) { read_cron_run(fields, *config_, trigger); });
  }

  void read_webhook(const Value& on, const Value& run, Trigger& trigger) const {
    read_fields(on, [&](Fields& fields) {
      fields.allow("type");
      assign(trigger.id,
             as_id(fields["id"].required("give the rule a name, which ends its address")));
      trigger.on = read_webhook_rule(fields, config_->root);
    });
    read_fields(run, [&](Fields& fields) { read_webhook_run(fields, *config_, trigger); });
  }

  void read_for_forge(const TriggerKind& kind, const Value& on, const Value& run,
                      Trigger& trigger) const {
    read_fields(run, [&](Fields& fields) { read_forge_run(fields, *config_, trigger); });
    const auto forge =
        trigger.forge ? std::optional(config_->forges.at(trigger.forge->forge).type) : std::nullopt;
    read_fields(on, [&](Fields& fields) {
      fields.allow("type");
      assign(trigger.id, as_id(fields["id"]));
      if (auto repos = as_names(fields["repos"]); forge) {
        trigger.forge->repos = std::move(repos);
      }
      read_event_gates(fields,
                       trigger.on.emplace<EventRule>(EventRule{&kind, kind.read(fields, forge)}));
    });
    if (!forge) {
      return;
    }
    if (std::get<EventRule>(trigger.on).admits_strangers) {
      restrict_to_strangers(run, trigger);
    }
    using enum EventType;
    if (trigger.forge->status && (kind.event == label || kind.event == issue)) {
      run.member("status").reject(
          "is set on a pull request, and this rule is for issues; remove it");
    }
    if (terms_of(*forge).issues_in_projects && !trigger.forge->repository &&
        (kind.event == label || kind.event == comment || kind.event == issue)) {
      run.reject("needs a repository, since on this forge a work item belongs to none");
    }
  }

  void claim_id(const Value& where, const std::string& id) {
    const auto [first, is_new] = id_lines_.emplace(id, where.line());
    if (!is_new && !id.empty()) {
      where.reject("is " + quote(id) + ", a duplicate of the rule on line " +
                   std::to_string(first->second) + "; make each id unique");
    }
  }

  Config* config_;
  std::map<std::string, int> id_lines_;
};

Loaded<std::vector<Trigger>> load_rules(const std::filesystem::path& file, RuleReader& reader) {
  Report report(file);
  std::vector<Trigger> triggers;
  if (const auto document = load_document(file, report)) {
    read_fields(Value(*document, report).required(R"(write {"triggers": [...]})"),
                [&](Fields& top) {
                  triggers = reader.read(top["triggers"].required("list the rules under it"));
                });
  }
  return report.result(std::move(triggers));
}

}  // namespace

void read_triggers(Fields& top, Config& config, Report& report) {
  read_defaults(top["defaults"], config);
  RuleReader reader(config);
  const auto value = top["triggers"];
  if (value.is(Node::Kind::list) || value.is(Node::Kind::mapping)) {
    config.triggers = reader.read(value);
    return;
  }
  const auto file = as_included_file(value, config.root);
  if (!file) {
    return;
  }
  config.named_paths.insert(*file);
  if (auto triggers = load_rules(*file, reader)) {
    config.triggers = std::move(*triggers);
  } else {
    report.include(triggers.error());
  }
}

}  // namespace troupe::reading
