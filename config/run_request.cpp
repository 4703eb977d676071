#include "config/run_request.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "config/blocks/repositories.hpp"
#include "config/blocks/rule_run.hpp"
#include "config/blocks/run.hpp"
#include "config/document/document.hpp"
#include "config/document/request_body.hpp"
#include "config/document/scalars.hpp"
#include "config/document/text.hpp"
#include "config/setup_request.hpp"

namespace troupe {
namespace {

using namespace reading;

constexpr std::size_t max_runs = 10'000;
constexpr std::size_t max_key_bytes = 512;

Trigger cron_rule_named(const Value& value, const std::string& id, const Config& config) {
  Names ids;
  for (const auto& trigger : config.triggers) {
    if (!std::holds_alternative<CronRule>(trigger.on)) {
      continue;
    }
    if (trigger.id == id) {
      return trigger;
    }
    ids.push_back(trigger.id);
  }
  value.reject("is " + quote(id) +
               ", which is not a cron rule of the config as the node last loaded it (see `troupe "
               "reload`); " +
               (ids.empty() ? "the config has none" : suggest(id, ids)));
  return {};
}

void read_from_rule(Fields& fields, const Config& config, RunRequest& request) {
  const auto trigger = fields["trigger"];
  request.trigger = as_name(trigger);
  if (request.trigger) {
    auto rule = cron_rule_named(trigger, *request.trigger, config);
    request.spec = std::move(rule.run);
    request.repositories = std::move(rule.repositories);
  }
  fields.explain_others("cannot be set beside trigger, whose rule says all about the run");
}

// Such a command would run outside the sandbox, and past the policy for `troupe exec`.
void forbid_new_commands(const Value& block, const NamedValues& values, const Config& config) {
  for (const auto& [name, secret] : secrets_among(values)) {
    if (secret.source == SecretRef::Source::command &&
        std::ranges::count(config.secrets, secret) == 0) {
      block.member(name).reject(
          "has a command that the config does not name; only the config can add one");
    }
  }
}

void read_request(Fields& fields, const Config& config, RunRequest& request) {
  request.key = as_name(fields["key"]);
  if (request.key && request.key->size() > max_key_bytes) {
    fields["key"].reject("is longer than 512 bytes; use a hash of it");
  }
  if (fields["trigger"]) {
    read_from_rule(fields, config, request);
    return;
  }
  request.spec = read_run(fields, config);
  forbid_new_commands(fields["env"], request.spec.env, config);
  for (const auto& [name, server] : request.spec.mcp) {
    const auto written = fields["mcp"].member(name);
    forbid_new_commands(written.member("env"), server.env, config);
    forbid_new_commands(written.member("headers"), server.headers, config);
  }
  if (const auto& setup = request.spec.setup) {
    forbid_new_commands(fields["setup"].member("env"), setup->env, config);
  }
  fields.forbid("whileOpen", "applies only to a cron rule; remove it");
  request.repositories = read_repository_choice(fields, config, request.spec);
  forbid_event_keys(fields, request.spec);
  read_setup_only(fields["setupOnly"], config, request);
}

RunRequests read_body(const Value& body, const Config& config) {
  RunRequests requests{.is_list = body.is(Node::Kind::list)};
  if (requests.is_list && body.node().children.size() > max_runs) {
    body.reject("holds more than 10,000 runs; send them in several requests");
    return requests;
  }
  std::size_t runs = 0;
  const auto items = requests.is_list ? body.items() : std::vector{body};
  for (const auto& item : items) {
    auto& request = requests.runs.emplace_back();
    read_fields(item.required("send an object that describes a run"),
                [&](Fields& fields) { read_request(fields, config, request); });
    if (needs_survey(request) && items.size() > 1) {
      item.reject("names a glob, or a rule for repositories; send it in a request of its own");
    }
    runs += request.repositories ? request.repositories->patterns.size() : 1;
    if (runs > max_runs) {
      body.reject("holds more than 10,000 runs; send them in several requests");
      break;
    }
    requests.is_list =
        requests.is_list || needs_survey(request) || item.member("repository").is(Node::Kind::list);
  }
  return requests;
}

std::string as_message(const Value& value) {
  const auto text = as_text(value).value_or("");
  if (text.size() > max_message_bytes) {
    value.reject("is longer than 64 KiB; put the text into a file, and name that");
  }
  return is_blank(text) ? "" : text;
}

}  // namespace

bool needs_survey(const RunRequest& request) {
  return request.repositories &&
         (request.trigger || std::ranges::any_of(request.repositories->patterns, is_glob));
}

Loaded<RunRequests> read_run_requests(std::string_view json, const Config& config) {
  Report report("");
  const auto text = decode_text(json, report);
  const auto document = text ? parse_json(*text, report) : nullptr;
  return report.result(document ? read_body(Value(*document, report), config) : RunRequests{});
}

Loaded<ContinueRequest> read_continue_request(std::string_view json, const Budgets& budgets) {
  Report report("");
  ContinueRequest request;
  read_optional_body(json, report, [&](Fields& fields) {
    request = {as_message(fields["task"]),
               {.turns = as_integer(fields["turns"], 1), .usd = as_dollars(fields["usd"])}};
    for (const auto& [window, budget] : budgets) {
      if (budget.usd && request.limits.usd > budget.usd) {
        fields["usd"].reject(
            fmt::format("is over the {} budget of {}", name_of(window), *budget.usd));
      }
    }
  });
  return report.result(std::move(request));
}

Loaded<std::string> read_say_request(std::string_view json) {
  Report report("");
  std::string message;
  read_optional_body(json, report, [&](Fields& fields) {
    const auto text = fields["text"].required("give the words for the agent");
    message = as_message(text);
    if (text.is(Node::Kind::quoted) && is_blank(text.node().text)) {
      text.reject("is empty; give the words for the agent");
    }
  });
  return report.result(std::move(message));
}

Loaded<std::optional<std::string>> read_resume_request(std::string_view json,
                                                       const Config& config) {
  Report report("");
  std::optional<std::string> rule;
  read_optional_body(json, report, [&](Fields& fields) {
    const auto id = as_name(fields["trigger"]);
    rule = id ? std::optional(cron_rule_named(fields["trigger"], *id, config).id) : std::nullopt;
  });
  return report.result(std::move(rule));
}

}  // namespace troupe
